"""Makes a corpus, or the homes that one lacks."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path

import dwellsim
from dwellsim.core.errors import RunError
from dwellsim.core.options import Option, mark
from dwellsim.core.result_files import CORPUS_FILE
from dwellsim.core.specs import format_duration, parse_duration
from dwellsim.homes import check_options
from dwellsim.options.corpus import CorpusOptions
from dwellsim.options.model import takes
from dwellsim.study.batch.run_set import read_jobs
from dwellsim.study.batch.scheduling import executor_for, finish
from dwellsim.study.batch.writer import claimed_folder
from dwellsim.study.checks import check_vacant
from dwellsim.study.corpus.folder import Corpus, open_corpus
from dwellsim.study.corpus.records import TIMEZONE, CorpusManifest
from dwellsim.study.corpus.worker import generator_fingerprint
from dwellsim.study.findings import CHECKING, OnProgress


@takes(CorpusOptions)
def make_homes(options: CorpusOptions) -> Corpus:
    """Generate `count` different homes, and simulate each of them.

    If `out` holds this corpus already, the homes that it lacks are made, so a larger `count`
    extends it. A home that fails raises nothing: it is in the result's `failures`.
    """
    out = Path(options.out)
    if options.on_progress:
        options.on_progress(None, CHECKING)
    check_options(options)
    manifest = _planned(options)
    needs_manifest = partial(_check_folder, out, manifest)
    needs_manifest()
    with ExitStack() as stack:
        executor = executor_for(options.workers, options.scheduler, stack)
        scratch = stack.enter_context(claimed_folder(out, manifest, needs_manifest))
        opened = partial(open_corpus, out)
        return finish(opened, manifest.recipe, executor, scratch, options.on_progress)


def resume_corpus(out: Path, count: int | None, on_progress: OnProgress | None) -> Corpus:
    """Make the homes that a corpus lacks, on this machine. A `count` replaces its own."""
    there = read_jobs(CorpusManifest, out)
    asked = there.model_dump(include={"seed", "duration"}) | there.options
    return make_homes(**asked, count=count or there.count, out=out, on_progress=on_progress)


def _planned(options: CorpusOptions) -> CorpusManifest:
    return CorpusManifest(
        name="homes",
        version=dwellsim.__version__,
        timezone=TIMEZONE,
        count=options.count,
        seed=options.seed,
        duration=format_duration(parse_duration(options.duration)),
        options=options.given_for_homes(),
        fingerprint=generator_fingerprint(),
    )


def _check_folder(out: Path, manifest: CorpusManifest) -> bool:
    """Refuse a folder unless it is free or holds this corpus. True if its manifest is to change."""
    if not (out / CORPUS_FILE).exists():
        check_vacant(out)
        return True
    there = read_jobs(CorpusManifest, out)
    then, now = (
        {"seed": each.seed, "duration": each.duration, **each.options} for each in (there, manifest)
    )
    elsewhere = f"start a new corpus (with another {Option.OUT})"
    if differing := [name for name in then | now if then.get(name) != now.get(name)]:
        was = ", ".join(
            f"{mark(name)} is {then[name]}" if name in then else f"{mark(name)} is not given"
            for name in differing
        )
        raise RunError(
            f"{out}: this holds a corpus with other options: there, {was}. "
            f"To resume or extend it, give its own options. Or {elsewhere}."
        )
    if (there.version, there.fingerprint) != (manifest.version, manifest.fingerprint):
        raise RunError(
            f"{out}: this corpus was begun with another dwellsim ({there.version}), which makes "
            f"other homes. Go on with that one, or {elsewhere}."
        )
    finished = open_corpus(out).finished if manifest.count < there.count else ()
    if (last := max(finished, default=0)) >= manifest.count:
        raise RunError(
            f"{out}: this corpus has homes up to number {last:,} already, and none is ever "
            f"removed. Make {Option.COUNT} at least {last + 1:,}, or {elsewhere}."
        )
    return manifest.count != there.count
