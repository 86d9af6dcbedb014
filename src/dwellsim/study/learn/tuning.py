"""Runs the twin, sees how its pulses differ from the log's, and adjusts its people to suit."""

import json
import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dwellsim.devs import DAY, Simulator
from dwellsim.messages.rows import Rows
from dwellsim.runs.tables import schema, to_arrow
from dwellsim.scenario import World
from dwellsim.scenario.loading import load_draft
from dwellsim.scenario.parameters import escape
from dwellsim.study.compare.streams import DAY_S
from dwellsim.study.learn.bands import HOURS, hour_of, smoothed
from dwellsim.study.learn.diaries import FREE, Diary, diary_of
from dwellsim.study.learn.drafting import draft
from dwellsim.study.learn.evidence import Evidence, Floats, Integers
from dwellsim.study.learn.habits import Habit
from dwellsim.study.learn.household import Household, Resident
from dwellsim.study.learn.stays import Track
from dwellsim.study.learn.tracking import distinct

#: Of each trial: its days, and how much of each difference is made up after it.
TRIALS = ((2, 1.0), (3, 1.0), (5, 0.9), (7, 0.8), (7, 0.6), (14, 0.6))
_SEEDS = 2**40  # from here on, so that no trial is a run that a user would make
#: Counts are compared with this many added to each, so that small ones move little.
_DOUBT = 6.0
_MOST_AT_ONCE = 2.0
_SPEEDS = 0.3, 1.8
_ENOUGH = 50
_LONGEST_LEAD_S = 2700
_SETTLED_S, _IN_PASSING_S = 15, 45


class _Counts(NamedTuple):
    """Of pulses, by context: the first of each run and the rest, by sensor; changes of zone and
    of floor."""

    arrivals: Floats
    repeats: Floats
    crossings: Floats
    climbs: Floats

    @classmethod
    def of(cls, track: Track, zones: Integers) -> "_Counts":
        counts = np.zeros((2, len(track.diary.labels), len(zones)))
        np.add.at(counts, (track.arrives.astype(np.int64), track.context, track.pulses.sensor), 1)
        crossings, climbs = (
            np.bincount(track.context, np.diff(part, prepend=part[:1]) != 0, counts.shape[1])
            for part in (zones[track.pulses.sensor], track.ground.floors[track.pulses.sensor])
        )
        return cls(counts[1], counts[0], crossings.astype(float), climbs.astype(float))


def try_out(household: Household, number: int) -> None:
    """One of the TRIALS."""
    (days, step), ground = TRIALS[number], household.ground
    numbers = {sensor.name: n for n, sensor in enumerate(ground.sensors)}
    readings, activities = _rehearse(household, _SEEDS + number, days)
    if len(readings) < _ENOUGH:
        return
    evidence = Evidence(readings, activities)
    pulses, episodes = distinct(evidence.pulses(numbers), ground), evidence.episodes()
    cause = readings["cause"].take(pulses.row).to_numpy()
    tracks = []
    for resident in household.residents:
        labels = resident.track.diary.labels
        own = [each for each in episodes.get(resident.name, []) if each.label in labels]
        diary = diary_of(own, evidence, labels)
        tracks.append(Track(pulses.take(cause == resident.name), diary, ground))
    scale = household.evidence.days / evidence.days
    for resident, tried in zip(household.residents, tracks, strict=True):
        _tune_manners(resident, tried, household.zones, scale, step)
        _tune_habits(resident, tried.diary, household.evidence, evidence, step)
        _tune_body(resident, tried, step, timed=bool(household.holds))
    _tune_hours(household, tracks, scale, step)


def _rehearse(household: Household, seed: int, days: int) -> tuple[pa.Table, pa.Table]:
    """The readings of its motion sensors, in order, and its activities."""
    data, ground = draft(household, "trial"), household.ground
    data["sensors"] = {each.name: data["sensors"][each.name] for each in ground.sensors}
    text = json.dumps(escape(data))
    scenario, problems = load_draft(Path("twin.json"), text, kinds=ground.scenario.kinds)
    problems.raise_any()
    world, rows, start = World(scenario, seed), list[Rows](), scenario.spec.start
    simulator = Simulator(world)
    simulator.writer = rows.append
    simulator.run(days * DAY)
    simulator.catch_up()
    world.finish(days * DAY)

    def table(name: str) -> pa.Table:
        batches = [to_arrow(each, start) for each in rows if each.table == name]
        plain = schema(name, scenario.spec.timezone)
        parts = [pa.Table.from_batches([batch]).cast(plain) for batch in batches]
        return pa.concat_tables([plain.empty_table(), *parts])

    return table("readings").sort_by("time"), table("activities")


def _factor(wanted: Floats, got: Floats, step: float) -> Floats:
    ratio = np.clip((wanted + _DOUBT) / (got + _DOUBT), 1 / _MOST_AT_ONCE, _MOST_AT_ONCE)
    factor: Floats = ratio**step
    return factor


def _tune_manners(
    resident: Resident, tried: Track, zones: Integers, scale: float, step: float
) -> None:
    """Too few pulses: more and shorter stops there. Too few repeats: shorter pauses."""
    wanted, got = _Counts.of(resident.track, zones), _Counts.of(tried, zones)
    spent, tried_spent = resident.track.diary.seconds(), tried.diary.seconds()
    for context, manner in enumerate(resident.manners):
        if tried_spent[context] < spent[context] / 4:
            continue
        size = scale if context == FREE else spent[context] / max(tried_spent[context], 1)
        repeats, crossings, climbs = (
            _factor(real[context], size * twin[context], step)
            for real, twin in zip(wanted[1:], got[1:], strict=True)
        )
        totals = [(counts.arrivals + counts.repeats)[context] for counts in (wanted, got)]
        pulses = _factor(totals[0], size * totals[1], step)
        for length in manner.floors.values():
            length.stretch(1 / float(climbs))
        for haunt in manner.haunts:
            if haunt.stops and not haunt.calm:
                haunt.visit.stretch(1 / float(crossings))
                if haunt.visit.mean / haunt.visit.stretched < _IN_PASSING_S:
                    real, twin = (counts[zones == haunt.zone].sum() for counts in totals)
                    haunt.seconds *= _factor(real, size * twin, step)
            for stop in haunt.stops:
                stop.weight *= pulses[stop.spot]
                if stop.stay.mean > _SETTLED_S:
                    stop.stay.stretch(1 / pulses[stop.spot])
                stop.pause.stretch(1 / repeats[stop.spot])


def _tune_habits(
    resident: Resident, tried: Diary, log: Evidence, trial: Evidence, step: float
) -> None:
    """The log's starts include waiting for what came before, and so do the twin's: once more."""
    habits = resident.habits
    wanted, got = _lateness(habits, resident.track.diary, log), _lateness(habits, tried, trial)
    for number, (habit, real, twin) in enumerate(zip(habits, wanted, got, strict=True)):
        if real and twin:
            late = (np.mean(twin) - np.mean(real)) * step * len(twin) / (len(twin) + 3)
            lead = float(np.clip(habit.lead + late, 0, _LONGEST_LEAD_S))
            habits[number] = habit._replace(lead=lead)


def _lateness(habits: list[Habit], diary: Diary, evidence: Evidence) -> list[list[float]]:
    """For each habit, the episodes that are nearest to it: how long after its middle they start."""
    found: list[list[float]] = [[] for _ in habits]
    for (label, start, _), _ in diary.entries:
        offers = []
        for number, habit in enumerate(habits):
            if habit.label == label and start > evidence.start:
                day, late = divmod(start - sum(habit.start) / 2 + DAY_S / 2, DAY_S)
                if (day + evidence.first_day.weekday()) % 7 in habit.weekdays:
                    offers.append((abs(late - DAY_S / 2), late - DAY_S / 2, number))
        if offers:
            _, late, number = min(offers)
            found[number].append(late)
    return found


def _tune_body(resident: Resident, tried: Track, step: float, timed: bool) -> None:
    """Speed shows in the time from sensor to sensor, and small movements in how long ON lasts."""
    real, twin = resident.track.passing_s(), tried.passing_s()
    if min(len(real), len(twin)) >= _ENOUGH and real.mean() > 0:
        speed = resident.speed * (twin.mean() / real.mean()) ** step
        resident.speed = float(np.clip(speed, *_SPEEDS))
    real, twin = _log_lengths(resident.track), _log_lengths(tried)
    if timed and min(len(real), len(twin)) >= _ENOUGH:
        stir = resident.stir
        spread = float(np.clip(stir.spread + 2 * step * (real.std() - twin.std()), 0.3, 1.3))
        gain = 2 * step * (real.mean() - twin.mean()) + (spread**2 - stir.spread**2) / 4
        stir.mean, stir.spread = float(np.clip(stir.mean * math.exp(gain), 0.2, 120)), spread


def _log_lengths(track: Track) -> Floats:
    """In whole seconds, as many logs have them."""
    pulses = track.pulses.take(track.pulses.ended)
    lengths: Floats = np.log1p(np.floor(pulses.off) - np.floor(pulses.on))
    return lengths


def _tune_hours(household: Household, tracks: list[Track], scale: float, step: float) -> None:
    """Where a part of the day is too quiet, less of its free time is spent out or at rest."""

    def hourly(times: list[Floats]) -> Floats:
        return np.bincount(hour_of(np.concatenate(times)), minlength=HOURS).astype(np.float64)

    real = smoothed(hourly([resident.track.pulses.on for resident in household.residents]))
    free = scale * hourly([track.pulses.on[track.context == FREE] for track in tracks])
    labelled = scale * hourly([track.pulses.on for track in tracks]) - free
    wanted, got = (
        np.array([max(counts[band].sum(), 0) for band in household.bands])
        for counts in (real - labelled, free)
    )
    factors = _factor(wanted, got * math.sqrt(wanted.sum() / max(got.sum(), 1)), step)
    for resident in household.residents:
        for haunt in resident.manners[FREE].haunts:
            for band, factor in zip(household.bands, factors, strict=True):
                haunt.seconds[band] *= 1 if haunt.calm else factor
