"""Compares the outcomes of two runs: their metrics, totals and incidents."""

from collections.abc import Mapping, Sequence

from pydantic import BaseModel, Field

from dwellsim.runs import Run
from dwellsim.runs.figures import figures
from dwellsim.runs.metrics import Kind, measure
from dwellsim.scenario.metrics import MetricSpec, metric_label
from dwellsim.server.schemas import ResponseModel

_MOST_KINDS = 100
_INCIDENTS = f"""
SELECT kind, count(*) AS count, min(epoch(start_time)) AS first_s,
    sum(epoch_us(end_time) - epoch_us(start_time)) / 1e6 AS total_s,
    list(DISTINCT subject ORDER BY subject)[:3] AS subjects,
    count(DISTINCT subject) AS subject_count
FROM incidents GROUP BY kind ORDER BY count, kind LIMIT {_MOST_KINDS}
"""


class Figure(ResponseModel):
    """A metric or a total, with its value in each of two runs."""

    name: str
    label: str = Field(description="What a sentence calls it.")
    kind: Kind = Field("number", description="An interval is in seconds, and a truth 0 or 1.")
    values: list[float | None] = Field(description="Of each run; null where it has none.")
    notes: list[str] = Field([], description="What it means, and what limits the comparison.")


class Tally(BaseModel):
    """A run's incidents of one kind."""

    count: int
    first_s: float = Field(description="When the first began, in seconds of the run.")
    total_s: float = Field(description="How long they lasted together.")
    subjects: list[str] = Field(description="The first few.")
    subject_count: int


class IncidentCounts(BaseModel):
    """The incidents of one kind, in each of two runs."""

    kind: str
    tallies: list[Tally | None]


class RunOutcomes(BaseModel):
    """The outcomes of two runs, side by side."""

    metrics: list[Figure]
    totals: list[Figure]
    incidents: list[IncidentCounts]


def outcomes(runs: Sequence[Run], metrics: Sequence[Mapping[str, MetricSpec]]) -> RunOutcomes:
    """`metrics` are those of each run's scenario."""
    totals, tallies = [figures(run) for run in runs], [_tallies(run) for run in runs]
    return RunOutcomes(
        metrics=_metrics(runs, metrics),
        totals=[
            Figure(name=name, label=name, values=[each.get(name) for each in totals])
            for name in totals[0] | totals[1]
        ],
        incidents=[
            IncidentCounts(kind=kind, tallies=[each.get(kind) for each in tallies])
            for kind in tallies[0] | tallies[1]
        ],
    )


def _metrics(runs: Sequence[Run], metrics: Sequence[Mapping[str, MetricSpec]]) -> list[Figure]:
    """A metric that only one scenario has is worked out for both runs, as for a real log."""
    known = {**metrics[0], **metrics[1]}
    measured = [measure(run, {**known, **own}) for run, own in zip(runs, metrics, strict=True)]
    found = []
    for name, metric in known.items():
        notes = [metric.about] if metric.about else []
        queries = {" ".join(own[name].sql.split()) for own in metrics if name in own}
        if len(queries) > 1:
            notes.append("The two scenarios define it differently, and each run is given its own.")
        for which, own, each in zip(("first", "second"), metrics, measured, strict=True):
            if name in each.faults:
                notes.append(f"Its query fails on the {which} run. Try it under that run's SQL.")
            elif name not in own:
                notes.append(f"For the {which} run, it is taken from the other's scenario.")
        values = [each.values[name] for each in measured]
        kinds = {each.kinds[name] for each in measured if name in each.kinds}
        kind, label = kinds.pop() if len(kinds) == 1 else "number", metric_label(name, metric.about)
        found.append(Figure(name=name, label=label, kind=kind, values=values, notes=notes))
    return found


def _tallies(run: Run) -> dict[str, Tally]:
    start = run.start.timestamp()
    return {
        row.pop("kind"): Tally(**row | {"first_s": round(row["first_s"] - start, 6)})
        for row in run.sql(_INCIDENTS).to_pylist()
    }
