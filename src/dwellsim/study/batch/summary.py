"""What a batch found: each metric's means, and its differences paired by seed."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from dwellsim.core.blocks import TableBlock, cell, table
from dwellsim.core.errors import counted
from dwellsim.study.batch.estimates import LEVEL, MeanEstimate, estimate
from dwellsim.study.batch.plots import Grid, pictures
from dwellsim.study.batch.records import Manifest
from dwellsim.study.batch.results import BatchResults
from dwellsim.study.batch.tables import renamed
from dwellsim.study.batch.verdict import verdict_on
from dwellsim.study.findings import Findings

_MOST_FIGURES, _MOST_POINTS = 12, 500
_INTERVAL = f"{LEVEL:.0%} interval"


def summarise(batch: BatchResults) -> Findings:
    manifest, shape = batch.manifest, (len(batch.manifest.seeds), len(batch.manifest.points))
    names = list(batch.metrics)[: None if manifest.metrics else _MOST_FIGURES]
    grids = {name: np.array(batch.metrics[name], float).reshape(shape) for name in names}
    known = {name: grid for name, grid in grids.items() if not np.isnan(grid).all()}
    if len(manifest.points) > 1:
        found = [_comparison(manifest, name, grid) for name, grid in known.items()]
    else:
        found = [_means(known)] if known else []
    return Findings(
        kind="batch",
        name=batch.name,
        verdict=verdict_on(batch, known),
        notes=list(_notes(batch, grids)),
        failures=batch.problems("The table `runs` has each error."),
        tables=found,
        pictures=pictures(manifest, known),
    )


def _notes(batch: BatchResults, grids: Mapping[str, Grid]) -> Iterator[str]:
    manifest, seeds = batch.manifest, len(batch.manifest.seeds)
    size = f"{batch.done:,} of {manifest.size:,} runs are done: {counted(seeds, 'seed')}"
    if len(manifest.points) > 1:
        kind = "sampled combinations" if manifest.sampled else "combinations"
        kind = kind.replace("combinations", "values") if len(manifest.varied) == 1 else kind
        size += f" for each of {len(manifest.points):,} {kind} of {', '.join(manifest.varied)}"
    yield f"{size}."
    if seeds == 1:
        yield "An interval needs at least two seeds."
    if not manifest.metrics and grids:
        yield "The scenario names no metrics, so these are the standard figures."
    if len(grids) < len(batch.metrics) or len(manifest.points) > _MOST_POINTS:
        yield "Not all results are shown here. The table `runs` has them all."
    for name, grid in grids.items():
        if missing := batch.done - int((~np.isnan(grid)).sum()):
            yield f"{name} has no value in {missing:,} of them, which its means leave out."
    yield from _notes_on_empty_intervals(grids)
    for key, where, name in renamed(manifest):
        yield f"The table {where} has a column {key} of its own, so there the varied one is {name}."


def _notes_on_empty_intervals(grids: Mapping[str, Grid]) -> Iterator[str]:
    """Student's interval has no width where all seeds agree, however few they are."""
    found = (estimate(column) for grid in grids.values() for column in grid.T)
    if seeds := min((each.seeds for each in found if each.margin == 0), default=0):
        unseen = 1 - (1 - LEVEL) ** (1 / seeds)  # the exact binomial bound for no case among them
        yield (
            f"An interval with no width says only that all seeds agreed. {seeds:,} seeds can "
            f"miss what happens in up to {cell(float(f'{100 * unseen:.2g}'))}% of runs."
        )


def _means(grids: Mapping[str, Grid]) -> TableBlock:
    rows = []
    for name, grid in grids.items():
        found, extremes = estimate(grid[:, 0]), (float(np.nanmin(grid)), float(np.nanmax(grid)))
        rows.append([name, found.seeds, *_cells(found), *extremes])
    return table("Means over seeds", ["Metric", "Seeds", "Mean", _INTERVAL, "Least", "Most"], rows)


def _comparison(manifest: Manifest, name: str, grid: Grid) -> TableBlock:
    rows = []
    for index, point in enumerate(manifest.points[:_MOST_POINTS]):
        own, paired = estimate(grid[:, index]), estimate(grid[:, index] - grid[:, 0])
        difference = _cells(paired, "+") if index else ["", ""]
        rows.append([*point.values(), own.seeds, *_cells(own), *difference])
    columns = [*manifest.varied, "Seeds", "Mean", _INTERVAL, "Against the first", _INTERVAL]
    meaning = f"{meant.rstrip('.')}. " if (meant := manifest.metrics.get(name)) else ""
    about = (
        f"{meaning}Each row is compared with the first seed by seed, over the seeds that both have."
    )
    return table(name, columns, rows, about)


def _cells(found: MeanEstimate, sign: str = "") -> list[str]:
    """The mean and its interval, with as many figures as it takes to tell its ends apart."""
    mean, margin = found.mean, found.margin
    decimals = max(0, 1 - math.floor(math.log10(margin))) if margin > 0 else None

    def shown(value: float) -> str:
        if decimals is None or decimals > 9:
            return (sign if value > 0 else "") + cell(value)
        return f"{value:{sign},.{decimals}f}"

    interval = "" if math.isnan(margin) else f"{shown(mean - margin)} to {shown(mean + margin)}"
    return [shown(mean), interval]
