"""A batch's answer in plain words, how far to trust it, and what to do next."""

import math
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.core import limits
from dwellsim.core.blocks import cell
from dwellsim.core.errors import counted, quoted, some
from dwellsim.scenario.metrics import metric_label
from dwellsim.study.batch.estimates import LEVEL, estimate
from dwellsim.study.batch.plots import Grid
from dwellsim.study.batch.records import Manifest
from dwellsim.study.batch.results import BatchResults
from dwellsim.study.findings import NextStep, Verdict

_METRICS_SAID, _FEWEST_SEEDS = 3, 5
#: A difference below this share of the mean is called small.
_SMALL = 0.02


class _Spread(NamedTuple):
    """The combinations at which a metric's mean is lowest and highest."""

    name: str
    low: int
    high: int
    least: float
    most: float
    #: Whether chance is unlikely to explain the gap between them.
    clear: bool
    #: Whether that gap was the same with every seed.
    steady: bool
    #: Whether more than one combination has a mean.
    comparable: bool

    @property
    def size(self) -> float:
        """The gap, as a share of the larger mean."""
        return (self.most - self.least) / (max(abs(self.most), abs(self.least)) or 1)


def verdict_on(batch: BatchResults, grids: Mapping[str, Grid]) -> Verdict:
    """`grids` has each metric that has a value, with a row for each seed."""
    manifest = batch.manifest
    if not grids:
        return Verdict(
            answer=_no_answer(batch), trust="It shows nothing yet.", step=_step(batch, [], 0)
        )
    spreads = [_spread(name, grid) for name, grid in grids.items()]
    spreads.sort(key=lambda each: (not each.clear, -each.size))
    done = np.zeros((len(manifest.seeds), len(manifest.points)), np.bool_)
    done.flat[[number for number, outcome in batch.outcomes.items() if outcome.complete]] = True
    counts = done.sum(axis=0)
    seeds, compared = int(counts[counts > 0].min()), bool(np.count_nonzero(counts) > 1)
    answer = _differences(manifest, spreads, seeds) if compared else _means(manifest, spreads)
    return Verdict(
        answer=" ".join([answer, *islice(_gaps(manifest, grids, done), _METRICS_SAID)]),
        trust=_trust(batch, spreads, seeds, compared),
        step=_step(batch, spreads, seeds),
    )


def _no_answer(batch: BatchResults) -> str:
    if batch.done:
        return f"{counted(batch.done, 'run')} finished, but no metric has a value in any."
    return "Every run that was made failed." if batch.outcomes else "No run has finished."


def _gaps(manifest: Manifest, grids: Mapping[str, Grid], done: NDArray[np.bool_]) -> Iterator[str]:
    """A sentence for each metric that some runs lack, since its mean may hide the worst runs."""
    for name, grid in grids.items():
        missing = (np.isnan(grid) & done).sum(axis=0)
        if not missing.any():
            continue
        words = f"{_named(manifest, name)} has no value in {missing.sum():,} of "
        words += counted(int(done.sum()), "run")
        if len(manifest.points) > 1 and np.count_nonzero(missing) == 1:
            which = "all of them " * bool(missing.sum() > 1)
            words += f", {which}with {_words(manifest.points[int(missing.argmax())])}"
        yield f"{words}, which its means leave out."


def _spread(name: str, grid: Grid) -> _Spread:
    means = np.array([estimate(column).mean for column in grid.T])
    low, high = int(np.nanargmin(means)), int(np.nanargmax(means))
    # These two were picked from all pairs, so the level has a Bonferroni correction.
    pairs = math.comb(int((~np.isnan(means)).sum()), 2)
    gap = estimate(grid[:, high] - grid[:, low], 1 - (1 - LEVEL) / max(pairs, 1))
    least, most = float(means[low]), float(means[high])
    return _Spread(name, low, high, least, most, gap.mean > gap.margin, gap.margin == 0, pairs > 0)


def _means(manifest: Manifest, spreads: list[_Spread]) -> str:
    said = [f"{_named(manifest, s.name)} is {cell(s.most)}" for s in spreads[:_METRICS_SAID]]
    point = manifest.points[spreads[0].high]
    return f"On average{f', with {_words(point)}' * bool(point)}, {'; '.join(said)}."


def _differences(manifest: Manifest, spreads: list[_Spread], seeds: int) -> str:
    differing = [each for each in spreads if each.least != each.most]
    clear = [each for each in differing if each.clear]
    keys = [key for key in manifest.varied if len({p[key] for p in manifest.points}) > 1]
    # Of several keys, one is named only if it alone changes in every clear difference.
    keys = [key for key in keys if any(key in _changed(manifest, s) for s in clear)] or keys
    changing = f"Changing {keys[0]}" if len(keys) == 1 else "The choice of values"
    if not any(each.comparable for each in spreads):
        return _means(manifest, spreads)
    if not differing:
        names = [_named(manifest, each.name) for each in spreads if each.comparable]
        return f"{changing} made no difference to {some(names, _METRICS_SAID)}."
    if clear:
        kind = "clear " if seeds >= _FEWEST_SEEDS else ""
        sentences = [
            f"{changing} makes a {'small ' if clear[0].size < _SMALL else kind}difference."
        ]
    else:
        sentences = [f"{changing} makes no clear difference{' so far' * (seeds < _FEWEST_SEEDS)}."]
    for each in (clear or differing[:1])[:_METRICS_SAID]:
        sentences.append(
            f"{_change_sentence(manifest, each)}{', which may be chance' * (not clear)}."
        )
    return " ".join(sentences)


def _changed(manifest: Manifest, spread: _Spread) -> list[str]:
    """The keys in which its two combinations differ."""
    low, high = manifest.points[spread.low], manifest.points[spread.high]
    return [key for key in low if low[key] != high[key]]


def _change_sentence(manifest: Manifest, spread: _Spread) -> str:
    """A sentence on how the mean changes, which names the earlier combination first."""
    keys = _changed(manifest, spread)
    first, second = (
        f"{cell(mean)} with {_words({key: manifest.points[n][key] for key in keys})}"
        for n, mean in sorted([(spread.low, spread.least), (spread.high, spread.most)])
    )
    held = {
        key: value
        for key, value in manifest.points[spread.low].items()
        if key not in keys and any(point[key] != value for point in manifest.points)
    }
    both = f" (both with {_words(held)})" * bool(held)
    return f"On average, {_named(manifest, spread.name)} goes from {first} to {second}{both}"


def _named(manifest: Manifest, name: str) -> str:
    """A metric's label, and its name in the tables, which may hold its unit."""
    label = metric_label(name, manifest.metrics.get(name))
    return quoted(label) + f" ({name})" * (label != name)


def _trust(batch: BatchResults, spreads: list[_Spread], seeds: int, compared: bool) -> str:
    size, words = batch.manifest.size, []
    if not batch.complete:
        verb = "is" if batch.done == 1 else "are"
        words.append(f"Only {batch.done:,} of the {size:,} runs {verb} done.")
    each = " or more" * (compared and not batch.complete) + " for each value" * compared
    basis = f"It rests on {counted(seeds, 'seed')}{each}"
    if seeds < _FEWEST_SEEDS:
        words.append(f"{basis}, which is too few to judge by.")
    elif not compared:
        words.append(f"{basis}. The table gives the range in which each true mean is likely to be.")
    elif spreads[0].clear and all(s.steady for s in spreads[:_METRICS_SAID] if s.clear):
        words.append(f"{basis}, and each gave the very same difference.")
    elif spreads[0].clear:
        odds = round(1 / (1 - LEVEL))
        words.append(f"{basis}. Chance alone gives such a difference less than once in {odds}.")
    else:
        words.append(f"{basis}, and more seeds might show a small or rare difference.")
    return " ".join(words)


def _step(batch: BatchResults, spreads: list[_Spread], seeds: int) -> NextStep:
    manifest = batch.manifest
    if waiting := manifest.size - len(batch.outcomes):
        words = f"Resume it, to make the other {counted(waiting, 'run')}."
        return NextStep(do="resume", label="Resume", words=words)
    if not batch.complete or not spreads:
        words = f"Mend {'the metrics' if batch.complete else 'what failed'}, and run a new batch."
        return NextStep(do="repeat", label="Set up a new batch", words=words)
    first, varied = spreads[0], len(manifest.points) > 1
    more = min(max(4 * seeds, 10), limits.BATCH_RUNS // len(manifest.points))
    unsure = seeds < _FEWEST_SEEDS or (varied and first.least != first.most and not first.clear)
    if unsure and more > seeds:
        words = f"Run a new batch with {more:,} seeds."
        return NextStep(
            do="repeat", label="Try more seeds", words=words, changes={"seeds": str(more)}
        )
    if varied and not first.clear:
        words = "Try values that are further apart, or a metric that they should affect."
        return NextStep(do="repeat", label="Try other values", words=words)
    changed = max(first.low, first.high)  # the earlier is nearer to the baseline
    which = f" with {_words(manifest.points[changed])}" * varied
    words = f"Look at a run{which}, to see what lies behind the figures."
    return NextStep(do="watch", label="Watch that run", words=words, run=changed)


def _words(point: Mapping[str, str]) -> str:
    return ", ".join(f"{key}={value}" for key, value in point.items())
