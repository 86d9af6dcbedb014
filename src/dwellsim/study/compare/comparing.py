"""Compares two runs, whole or for one episode."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dwellsim.core import limits
from dwellsim.core.blocks import PictureBlock, TableBlock, table
from dwellsim.core.errors import InputError, counted
from dwellsim.core.options import Option
from dwellsim.core.specs import format_duration
from dwellsim.core.textfiles.drafts import check_new_folder
from dwellsim.core.units import SECOND
from dwellsim.options.logs import CompareOptions
from dwellsim.options.model import takes
from dwellsim.runs import Run
from dwellsim.runs.logs.opening import as_runs, is_log
from dwellsim.runs.writing import create_folder
from dwellsim.study.compare.episode_spans import EpisodeChoice, EpisodeSpan, whole
from dwellsim.study.compare.measures import RUN, aligned, events_a_day, measures
from dwellsim.study.compare.minutes import by_minute, correlation, correlations
from dwellsim.study.evidence.motion import TWO_STATES, MotionEvents, known_types, motion_events
from dwellsim.study.evidence.readings import DAY_S
from dwellsim.study.findings import Findings
from dwellsim.world.reading_counts import reading_counts

#: A run that is no longer than this, and lies within the other, is taken for an episode of it.
_EPISODE_S = 3 * 3600
_FEW_MINUTES = 3
#: With no more motion sensors than these, a home has rooms that only its other sensors show.
_FEW_MOTION = 5
_MEANINGS = {
    "volume": "events a day, first over second",
    "pulse": "how long ON lasts",
    "gap": "time between events",
    "sensor": "ON events by sensor",
    "hour": "ON events by hour of day",
    "pair": "ON events by the sensor before",
    "novelty": f"runs of {RUN} that only the first has",
}


class _Side(NamedTuple):
    run: Run
    name: str
    stretch: EpisodeSpan
    #: The events of that stretch.
    stream: MotionEvents
    #: The word for the sensors that are counted: motion or two-state.
    sort: str


@takes(CompareOptions)
def compare(options: CompareOptions) -> Findings:
    """Measure how alike two runs or logs are, such as a twin and the real log.

    With an `activity`, it takes each one's own episode of that `number`. With `start` and `end`,
    it takes that stretch of both.
    """
    given = options.first, options.second
    if options.plan and not any(map(is_log, given)):
        message = "this is for a log file, and a run folder has its sensors."
        raise InputError.at(Option.PLAN, message)
    if options.out:
        check_new_folder(Path(options.out))
    choice = EpisodeChoice(options.activity, options.number, options.start, options.end)
    opened = as_runs(given, options.date_order, options.timezone, options.plan, options.plugins)
    with opened as (first, second):
        findings = _compared(first, second, choice)
    if options.out:
        create_folder(Path(options.out), "", findings.files())
    return findings


def _compared(first: Run, second: Run, choice: EpisodeChoice) -> Findings:
    runs = first, second
    chosen = _episodes(runs, choice)
    stretches = chosen or [whole(run) for run in runs]
    names = [run.name for run in runs]
    if names[0] == names[1]:
        names = [run.path.name for run in runs]
    if names[0] == names[1]:
        names = [f"{names[0]} (first)", f"{names[1]} (second)"]
    streams, sort, why = _counted_events(first, second)
    sides = [
        _Side(run, name, stretch, stream.between(*stretch[:2]), sort)
        for run, name, stretch, stream in zip(runs, names, stretches, streams, strict=True)
    ]
    findings = Findings(kind="compare", name=" against ".join(names), tables=[_sizes(sides)])
    if silent := [side.name for side in sides if not len(side.stream.time)]:
        findings.notes.append(f"There are no {sort} events to measure in {' or '.join(silent)}.")
    else:
        _add_measures(findings, sides)
        (_add_minutes if chosen else _add_hours)(findings, sides)
        _add_distributions(findings, sides)
        if not np.minimum(*(side.stream.counts() for side in sides)).any():
            findings.notes.append(f"No {sort} sensor reports in both. Are they of one home?")
    findings.notes += why
    if first.timezone != second.timezone:
        findings.notes.append(
            f"{names[0]} is in the time zone {first.timezone}, and {names[1]} in "
            f"{second.timezone}. Hours are by each one's own clock. A log's zone is set when it "
            "is imported."
        )
    findings.notes += [note for side in sides for note in _caveats(side)]
    return findings


def _counted_events(first: Run, second: Run) -> tuple[Sequence[MotionEvents], str, list[str]]:
    """The events to measure in each, the word for their sensors, and perhaps a note on why."""
    pairs = (first, known_types(second)), (second, known_types(first))

    def reporting(streams: Sequence[MotionEvents]) -> int:
        return int(np.count_nonzero(sum(stream.counts() for stream in streams)))

    motion = aligned(*(motion_events(run, known) for run, known in pairs))
    if (few := reporting(motion)) <= _FEW_MOTION:
        every = aligned(*(motion_events(run, known, TWO_STATES) for run, known in pairs))
        if (count := reporting(every)) > 2 * few:
            note = (
                f"With only {counted(few, 'motion sensor')}, " if few else "With no motion sensor, "
            ) + "contacts, mats, switches, item sensors and lights are counted too: "
            return every, "two-state", [f"{note}{counted(count, 'two-state sensor')} in all."]
    return motion, "motion", []


def _episodes(runs: Sequence[Run], choice: EpisodeChoice) -> list[EpisodeSpan]:
    chosen = [stretch for run in runs if (stretch := choice.of(run))]
    if any(each.end - each.start > limits.EPISODE_DAYS * DAY_S for each in chosen):
        message = f"an episode lasts at most {limits.EPISODE_DAYS} days. Choose a shorter one."
        raise InputError.at(Option.ACTIVITY if choice.activity else Option.END, message)
    short, long = sorted(map(whole, runs), key=lambda each: each.end - each.start)
    within = long.start <= short.start < short.end <= long.end
    if not chosen and within and short.end - short.start <= _EPISODE_S:
        return [short._replace(timezone=run.timezone) for run in runs]
    if choice.activity is None and chosen and not (choice.start and choice.end):
        shared = max(each.start for each in chosen), min(each.end for each in chosen)
        return [each._replace(start=shared[0], end=shared[1]) for each in chosen]
    return chosen


def _sizes(sides: Sequence[_Side]) -> TableBlock:
    def column(side: _Side) -> list[object]:
        start, end = side.stretch[:2]
        rows = f"""FROM readings WHERE received NOT NULL
            AND time >= to_timestamp({start}) AND time < to_timestamp({end})"""
        counts = side.run.sql(reading_counts("sensor", rows))["readings"].to_pylist()
        motion = int(np.count_nonzero(side.stream.counts())), len(side.stream.time)
        length = format_duration((end - start) * SECOND)
        rate = events_a_day(side.stream)
        return [side.stretch.moments()[0], length, len(counts), sum(counts), *motion, np.rint(rate)]

    rows = ["start", "duration", "distinct sensors", "events"]
    sort = sides[0].sort
    rows += [f"distinct {sort} sensors", f"{sort} events", f"{sort} events a day"]
    cells = list(zip(rows, *map(column, sides), strict=True))
    return table("Size", ["", *(side.name for side in sides)], cells)


def _add_measures(findings: Findings, sides: Sequence[_Side]) -> None:
    first, second = sides
    found = measures(first.stream, second.stream)
    columns = {"measure": list(_MEANINGS), "value": list(map(_figure, found))}
    about = f"Of {first.sort} events, in whole seconds. "
    about += "From pulse to pair, 0 is alike and 1 is apart."
    if half := (second.stretch.end - second.stretch.start + 3600) // (2 * DAY_S) * DAY_S:
        start, between = second.stretch.start, second.stream.between
        own = measures(between(start, start + half), between(start + half, start + 2 * half))
        columns[f"halves of {second.name}"] = list(map(_figure, own))
        about += f" For scale, the first {half // DAY_S} d of {second.name} against the next."
    columns["of"] = list(_MEANINGS.values())
    rows = list(zip(*columns.values(), strict=True))
    findings.tables.insert(0, table("Measures", list(columns), rows, about))
    apart = {name: each for name, each in list(found._asdict().items())[1:-1] if each > 0}
    furthest = max(apart, key=apart.__getitem__, default=None)
    findings.notes.append(
        f"{first.name} has {found.volume:.2f} times the {first.sort} events a day of "
        f"{second.name}. "
        + (
            f"They are furthest apart in {_MEANINGS[furthest]}: {apart[furthest]:.2f}."
            if furthest
            else "Their distributions are the same."
        )
    )


def _add_minutes(findings: Findings, sides: Sequence[_Side]) -> None:
    """Add the correlation by minute. The real run is the imported one, or else the second."""
    real = 0 if "logs" in sides[0].run.info and "logs" not in sides[1].run.info else 1
    start, end = sides[real].stretch[:2]
    counts = [by_minute(side.stream, *side.stretch[:2]) for side in sides]
    other = sides[1 - real]
    same_length = by_minute(other.stream, other.stretch.start, other.stretch.start + end - start)
    each, sensors = correlations(counts[real], same_length), other.stream.names
    varying = np.flatnonzero(~np.isnan(each))
    if len(varying):
        mean = correlation(counts[real], same_length)
        note = f"is {mean:.3f} over {counted(len(varying), 'sensor')}."
        note += " Under three minutes it means little." * (end - start < _FEW_MINUTES * 60)
        totals = [[int(total) for total in side.sum(axis=1)] for side in counts]
        rows = [
            (sensors[n], totals[0][n], totals[1][n], _figure(each[n]))
            for n in sorted(varying, key=lambda n: each[n])
        ]
        about = f"Those that vary in {sides[real].name}: events, and Pearson's r. Worst first."
        columns = ["sensor", *(side.name for side in sides), "r"]
        findings.tables.append(table("Correlation by sensor", columns, rows, about))
    else:
        note = f"is not defined: no sensor varies by minute in {sides[real].name}."
    findings.notes.insert(0, f"For {sides[real].stretch}, the correlation by minute {note}")
    _add_heat_maps(findings, sides, counts, "minute", "events")


def _add_hours(findings: Findings, sides: Sequence[_Side]) -> None:
    counts = []
    for stream in (side.stream for side in sides):
        counts.append(np.zeros((len(stream.names), 24)))
        np.add.at(counts[-1].ravel(), 24 * stream.sensor + stream.hour, 1 / max(stream.days, 1))
    _add_heat_maps(findings, sides, counts, "hour of day", "events a day")


def _add_heat_maps(
    findings: Findings, sides: Sequence[_Side], counts: Sequence[Any], across: str, unit: str
) -> None:
    from dwellsim.study.compare import pictures  # Matplotlib is slow, and `learn` needs none of it

    names, sensors = [side.name for side in sides], sides[0].stream.names
    draw = partial(pictures.heat_maps, counts, sensors, names, across, unit)
    about = f"{sides[0].sort.capitalize()} events, ON and OFF, "
    about += f"of up to {pictures.MOST_SENSORS} sensors."
    findings.pictures.append(PictureBlock.drawn(f"Sensor by {across}", about, draw))


def _add_distributions(findings: Findings, sides: Sequence[_Side]) -> None:
    from dwellsim.study.compare import pictures

    both = [side.stream for side in sides], [side.name for side in sides]
    about = "The largest height between the two curves is the measure: pulse, and gap."
    findings.pictures.append(PictureBlock.drawn("Timing", about, partial(pictures.timings, *both)))
    about = "Half of all the differences in height is the measure: sensor, and hour."
    findings.pictures.append(
        PictureBlock.drawn("Where and when", about, partial(pictures.shares, *both))
    )


def _caveats(side: _Side) -> list[str]:
    notes = [caveat for caveat in (side.run.caveat(), *side.run.summary.get("notes", ())) if caveat]
    return [f"{side.name}: {note}" for note in notes]


def _figure(value: float) -> str:
    return "too few events" if math.isnan(value) else f"{value:.2f}"
