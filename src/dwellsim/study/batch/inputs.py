"""A batch's own copy of its scenario and scripts, from which it is resumed."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

from dwellsim.core.errors import InputError, RunError
from dwellsim.core.textfiles import read_text
from dwellsim.engine.arguments import length_of
from dwellsim.runs.writing import create_folder
from dwellsim.scenario import load
from dwellsim.scenario.loading import load_draft
from dwellsim.study.batch.folder import open_batch, read_manifest
from dwellsim.study.batch.records import INPUTS, BatchFiles, Manifest, digest_of
from dwellsim.study.batch.run_set import run_folder
from dwellsim.study.batch.same_scenario import meaning_of

#: A worker writes each file under its name, so none from batch.json may lead out of its folder.
_PLUGIN = re.compile(r"plugin-[0-9]+/[^/]+")


def store_inputs(out: Path, batch_files: BatchFiles) -> None:
    """Copy the scenario into the batch's folder.

    Plug-ins are left out, since code is never run from a folder of results.
    """
    is_first = read_manifest(out).fingerprint == digest_of(batch_files.files)
    if is_first and not (out / INPUTS).exists():
        files = {
            name: content
            for name, content in batch_files.files.items()
            if name not in batch_files.plugins
        }
        create_folder(out / INPUTS, "", files)


def stored_files(out: Path, manifest: Manifest, plugins: Sequence[Path]) -> BatchFiles:
    """Read the batch's own copy. `plugins` must include those that it was started with."""
    assert manifest.inputs is not None
    by_digest = {hashlib.sha256(code).hexdigest(): code for code in map(Path.read_bytes, plugins)}
    for name, digest in manifest.inputs.plugins.items():
        if digest not in by_digest:
            raise RunError(f"This batch needs the plug-in {Path(name).name}, as it was then.")
    own = {name: by_digest[digest] for name, digest in manifest.inputs.plugins.items()}
    folder = out / INPUTS
    there = {file.relative_to(folder).as_posix(): file for file in folder.rglob("*")}
    found = {name: file.read_bytes() for name, file in there.items() if file.is_file()}
    found |= {name: code for name, code in own.items() if _PLUGIN.fullmatch(name)}
    files = {name: found[name] for name in manifest.inputs.files if name in found}
    named = {manifest.inputs.scenario, manifest.inputs.script} - {None}
    if digest_of(files) != manifest.fingerprint or not named <= files.keys():
        raise RunError(
            f"This batch's copy of its scenario, in its folder {INPUTS}, has been changed. "
            "Put it back as it was, or start a new batch."
        )
    return BatchFiles(
        version=manifest.version,
        files=files,
        scenario=manifest.inputs.scenario,
        script=manifest.inputs.script,
        plugins=[name for name in own if name in files],
        settings=manifest.settings,
        duration=manifest.duration,
    )


def matches_its_runs(out: Path, file: Path, script: str | Path | None) -> bool:
    """Whether this scenario means the same as those that the batch's finished runs hold.

    This is the only evidence in an older folder, which has no copy of its scenario.
    """
    batch = open_batch(out)
    manifest = batch.manifest
    for number in {n % len(manifest.points): n for n in batch.finished}.values():
        settings = manifest.settings | manifest.job(number).point
        try:
            then = load(run_folder(out, number))
            now, _ = load_draft(file, read_text(file), script, settings, strict=False)
            lengths = length_of(then, None), length_of(now, manifest.duration)
        except InputError:
            return False
        if meaning_of(then, lengths[0]) != meaning_of(now, lengths[1]):
            return False
    return True
