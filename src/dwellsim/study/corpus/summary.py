"""A corpus's report: its plans, and how its homes and households differ."""

from collections.abc import Iterator
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
from matplotlib.figure import Figure

from dwellsim.core.blocks import PictureBlock, TableBlock, cell, table
from dwellsim.core.charts import BLUE, figure_of
from dwellsim.core.errors import counted
from dwellsim.core.specs import parse_duration
from dwellsim.core.units import DAY
from dwellsim.scenario.loading import load_plan
from dwellsim.study.batch.run_set import RunSet, run_folder
from dwellsim.study.corpus.habits import HABITS, habits_of
from dwellsim.study.corpus.plan_sheet import plan_sheet
from dwellsim.study.corpus.records import CorpusManifest
from dwellsim.study.findings import Findings

_PLANS_SHOWN = 50
_PERCENTILES = (5, 50, 95)
_GROUPS = """
SELECT {column}, count(*) AS homes, avg(residents), median(area_m2), median(rooms), median(sensors)
FROM homes LEFT JOIN (SELECT home, count(*) AS sensors FROM sensors GROUP BY home) USING (home)
GROUP BY ALL ORDER BY homes DESC, {column}
"""
_GROUPED_BY = {"household": "Households", "dwelling": "Dwellings", "kit": "Kits of sensors"}


def summarise(corpus: RunSet[CorpusManifest], homes: pa.Table) -> Findings:
    findings = Findings(
        kind="corpus",
        name=corpus.name,
        notes=list(_notes(corpus.manifest, homes)),
        failures=corpus.problems("The folder `failures` has each error."),
    )
    if not corpus.done:
        return findings
    days = parse_duration(corpus.manifest.duration) / DAY
    with corpus.connected() as database:
        findings.tables = [_groups(database, *each) for each in _GROUPED_BY.items()]
        habits = habits_of(database, days, 1 + max(corpus.finished)) if days >= 1 else None
    findings.pictures = [_plans(corpus.path, homes)]
    if habits is None:
        findings.notes.append("Habits are shown only if the homes run for a day or more.")
    else:
        findings.tables.append(_spread(habits))
        about = "How many residents have each habit, and how many homes each size."
        findings.pictures.append(
            PictureBlock.drawn("How they differ", about, lambda: _histograms(homes, habits))
        )
    return findings


def _notes(manifest: CorpusManifest, homes: pa.Table) -> Iterator[str]:
    residents = counted(sum(homes["residents"].to_pylist()), "resident")
    days = len(homes) * parse_duration(manifest.duration) / DAY
    yield (
        f"{counted(len(homes), 'home')} with {residents}, "
        f"each simulated for {manifest.duration}: {cell(days)} home-days in all."
    )
    fixed = "".join(f", {name} {value}" for name, value in manifest.options.items())
    yield f"Made with seed {manifest.seed}{fixed}."
    splits = homes["split"].to_pylist()
    yield (
        f"{splits.count('train'):,} for training, {splits.count('validation'):,} for validation "
        f"and {splits.count('test'):,} for testing."
    )


def _groups(database: duckdb.DuckDBPyConnection, column: str, title: str) -> TableBlock:
    rows = database.sql(_GROUPS.format(column=column)).fetchall()
    columns = [column.capitalize(), "Homes", "Residents", "Area (m²)", "Rooms", "Sensors"]
    rounded = ([name, *(round(value or 0, 1) for value in values)] for name, *values in rows)
    return table(title, columns, rounded, "The mean number of residents, and medians of the rest.")


def _known(rows: pa.Table, column: str) -> np.ndarray:
    return np.asarray(rows[column].drop_null().to_numpy(), float)


def _spread(habits: pa.Table) -> TableBlock:
    rows = [
        [f"{habit.title}, {habit.about}", *np.percentile(values, _PERCENTILES).round(1).tolist()]
        for habit in HABITS
        if len(values := _known(habits, habit.column))
    ]
    about = f"Over {counted(len(habits), 'resident')}. Nine in ten lie between the outer figures."
    return table("Habits", ["Habit", "5th percentile", "Median", "95th percentile"], rows, about)


def _histograms(homes: pa.Table, habits: pa.Table) -> Figure:
    panels = {habit.title: _known(habits, habit.column) for habit in HABITS}
    panels |= {"Area (m²)": _known(homes, "area_m2"), "Rooms": _known(homes, "rooms")}
    figure = figure_of(4.4)
    for axes, (title, values) in zip(figure.subplots(2, 4).flat, panels.items(), strict=True):
        is_count = title == "Rooms"
        bins = np.arange(values.min() - 0.5, values.max() + 1) if is_count else 20
        axes.hist(values, bins=bins, color=BLUE, rwidth=0.9)
        axes.set(title=title, ylabel="homes" if is_count or "Area" in title else "residents")
        axes.locator_params(axis="both" if is_count else "y", integer=True)
    return figure


def _plans(folder: Path, homes: pa.Table) -> PictureBlock:
    caption = "{home}: {dwelling}, {area_m2:.0f} m²\n{household}, {kit}"
    plans = {
        caption.format(**home): load_plan(run_folder(folder, home["home"]))
        for home in homes.slice(0, _PLANS_SHOWN).to_pylist()
    }
    which = f"The first {len(plans)} homes" if len(homes) > len(plans) else "Each home"
    about = f"{which}, to one scale, with its number. The floors of a house stand side by side."
    return PictureBlock.drawn("Plans", about, lambda: plan_sheet(plans))
