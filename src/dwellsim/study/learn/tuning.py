"""Runs the twin, sees how its pulses differ from the log's, and adjusts its people to suit."""

import math
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dwellsim.devs import DAY
from dwellsim.engine.live_run import LiveRun
from dwellsim.messages.rows import Rows
from dwellsim.runs.tables import schema, to_arrow
from dwellsim.study.arrays import Floats, Integers
from dwellsim.study.evidence.readings import DAY_S
from dwellsim.study.learn.bands import HOURS, hour_of, smoothed
from dwellsim.study.learn.diaries import FREE, Diary, diary_of
from dwellsim.study.learn.drafting import draft
from dwellsim.study.learn.habits import FittedHabit
from dwellsim.study.learn.home_log import HomeLog
from dwellsim.study.learn.household import FittedHousehold, FittedResident
from dwellsim.study.learn.plan_data import loaded
from dwellsim.study.learn.stays import ResidentTrack
from dwellsim.study.learn.tracking import without_echoes

#: For each trial, its length in days, and the share of each difference that is then corrected.
TRIALS = ((2, 1.0), (3, 1.0), (5, 0.9), (7, 0.8), (7, 0.6), (12, 0.5))
_ROUGH_TRIALS = 2
_SEEDS = 2**40  # from here on, so that no trial is a run that a user would make
#: Counts are compared with this many added to each, so that small ones move little.
_PRIOR_COUNT = 6.0
_MOST_AT_ONCE = 2.0
_SPEEDS = 0.3, 1.8
_ENOUGH = 50
_SHORT_USUAL_LONG = (0.02, 0.25), (0.25, 0.65), (0.65, 0.95)
_LONGEST_LEAD_S = 2700
_SETTLED_S, _IN_PASSING_S = 15, 45


class _Counts(NamedTuple):
    """Counts of pulses, by context.

    `arrivals` are the first pulses of runs and `repeats` the others, both also by sensor.
    `crossings` are changes of zone, and `climbs` changes of floor or part.
    """

    arrivals: Floats
    repeats: Floats
    crossings: Floats
    climbs: Floats

    @classmethod
    def of(cls, track: ResidentTrack, zones: Integers) -> "_Counts":
        counts = np.zeros((2, len(track.diary.labels), len(zones)))
        np.add.at(counts, (track.arrives.astype(np.int64), track.context, track.pulses.sensor), 1)
        crossings, climbs = (
            np.bincount(track.context, np.diff(part, prepend=part[:1]) != 0, counts.shape[1])
            for part in (zones[track.pulses.sensor], track.sensor_map.parts[track.pulses.sensor])
        )
        return cls(counts[1], counts[0], crossings.astype(float), climbs.astype(float))


def run_trial(household: FittedHousehold, number: int) -> None:
    """Run one of the TRIALS, and adjust the household by how it differs from the log."""
    (days, step), sensor_map = TRIALS[number], household.sensor_map
    names = [sensor.name for sensor in sensor_map.sensors]
    readings, activities = _simulate(household, _SEEDS + number, days)
    if len(readings) < _ENOUGH:
        return
    home_log = HomeLog(readings, activities)
    pulses, episodes = without_echoes(home_log.pulses(names), sensor_map), home_log.episodes()
    who = home_log.causes(pulses, [resident.name for resident in household.residents])
    tracks = []
    for nth, resident in enumerate(household.residents):
        labels = resident.track.diary.labels
        own = [each for each in episodes.get(resident.name, []) if each.label in labels]
        diary = diary_of(own, home_log, labels)
        tracks.append(ResidentTrack(pulses.take(who == nth), diary, sensor_map))
    scale = household.home_log.days / home_log.days
    if number >= _ROUGH_TRIALS:
        real = sum(len(resident.track.pulses.on) for resident in household.residents)
        excess = household.excess * (scale * len(pulses.on) / real) ** (step / 4)
        household.excess = float(np.clip(excess, 0.8, 1.35))
    for resident, tried in zip(household.residents, tracks, strict=True):
        _tune_patterns(household, resident, tried, scale, step)
        _tune_habits(resident, tried.diary, household.home_log, home_log, step)
        _tune_speed(resident, tried, step)
    _tune_timing(household, tracks, step / 2)  # half, since its three adjustments add up
    _tune_hours(household, tracks, scale, step)


def _simulate(household: FittedHousehold, seed: int, days: int) -> tuple[pa.Table, pa.Table]:
    """The readings of its motion sensors, in order, and its activities."""
    data, sensor_map = draft(household, "trial"), household.sensor_map
    data["sensors"] = {each.name: data["sensors"][each.name] for each in sensor_map.sensors}
    scenario = loaded(data, sensor_map.scenario)
    live, rows, start = LiveRun(scenario, seed, days * DAY), list[Rows](), scenario.spec.start
    live.row_listeners.append(rows.append)
    live.run_until(days * DAY)
    live.close()

    def table(name: str) -> pa.Table:
        batches = [to_arrow(each, start) for each in rows if each.table == name]
        plain = schema(name, scenario.spec.timezone)
        parts = [pa.Table.from_batches([batch]).cast(plain) for batch in batches]
        return pa.concat_tables([plain.empty_table(), *parts])

    return table("readings").sort_by("time"), table("activities")


def _factor(wanted: Floats, got: Floats, step: float) -> Floats:
    ratio = np.clip(
        (wanted + _PRIOR_COUNT) / (got + _PRIOR_COUNT), 1 / _MOST_AT_ONCE, _MOST_AT_ONCE
    )
    factor: Floats = ratio**step
    return factor


def _tune_patterns(
    household: FittedHousehold,
    resident: FittedResident,
    tried: ResidentTrack,
    scale: float,
    step: float,
) -> None:
    """Give a spot with too few pulses more and shorter stops, and shorten pauses for repeats."""
    zones = household.zones
    wanted, got = _Counts.of(resident.track, zones), _Counts.of(tried, zones)
    spent, tried_spent = resident.track.diary.seconds(), tried.diary.seconds()
    for context, pattern in enumerate(resident.patterns):
        if tried_spent[context] < spent[context] / 4:
            continue
        size = scale if context == FREE else spent[context] / max(tried_spent[context], 1)
        size *= household.excess
        repeats, crossings, climbs = (
            _factor(real[context], size * twin[context], step)
            for real, twin in zip(wanted[1:], got[1:], strict=True)
        )
        totals = [(counts.arrivals + counts.repeats)[context] for counts in (wanted, got)]
        pulses = _factor(totals[0], size * totals[1], step)
        for length in pattern.parts.values():
            length.stretch(1 / float(climbs))
        for visit in pattern.visits:
            if visit.stops and not visit.calm:
                visit.length.stretch(1 / float(crossings))
                if visit.length.mean / visit.length.stretched < _IN_PASSING_S:
                    real, twin = (counts[zones == visit.zone].sum() for counts in totals)
                    visit.seconds *= _factor(real, size * twin, step)
            for stop in visit.stops:
                stop.weight *= pulses[stop.spot]
                if stop.stay.mean > _SETTLED_S:
                    stop.stay.stretch_tail(1 / pulses[stop.spot])
                stop.pause.stretch_tail(1 / repeats[stop.spot])


def _tune_habits(
    resident: FittedResident, tried: Diary, log: HomeLog, trial: HomeLog, step: float
) -> None:
    """Make habits due earlier where the twin starts them late.

    The log's starts already include waiting for the activity before, and the twin waits again.
    """
    habits = resident.habits
    wanted, got = _lateness(habits, resident.track.diary, log), _lateness(habits, tried, trial)
    for number, (habit, real, twin) in enumerate(zip(habits, wanted, got, strict=True)):
        if real and twin:
            late = (np.mean(twin) - np.mean(real)) * step * len(twin) / (len(twin) + 3)
            lead = float(np.clip(habit.lead + late, 0, _LONGEST_LEAD_S))
            habits[number] = habit._replace(lead=lead)


def _lateness(habits: list[FittedHabit], diary: Diary, home_log: HomeLog) -> list[list[float]]:
    """For each habit, how long after the middle of its window each of its episodes starts."""
    found: list[list[float]] = [[] for _ in habits]
    for (label, start, _), _ in diary.entries:
        offers = []
        for number, habit in enumerate(habits):
            if habit.label == label and start > home_log.start:
                day, late = divmod(start - sum(habit.start) / 2 + DAY_S / 2, DAY_S)
                if (day + home_log.first_day.weekday()) % 7 in habit.weekdays:
                    offers.append((abs(late - DAY_S / 2), late - DAY_S / 2, number))
        if offers:
            _, late, number = min(offers)
            found[number].append(late)
    return found


def _tune_speed(resident: FittedResident, tried: ResidentTrack, step: float) -> None:
    """Match the time from one sensor to the next, on the brisker walks."""
    real, twin = resident.track.passing_s(), tried.passing_s()
    if min(len(real), len(twin)) >= _ENOUGH and (brisk := _mean_between(real, 0.1, 0.6)) > 0:
        speed = resident.speed * (_mean_between(twin, 0.1, 0.6) / brisk) ** step
        resident.speed = float(np.clip(speed, *_SPEEDS))


def _tune_timing(household: FittedHousehold, tracks: list[ResidentTrack], step: float) -> None:
    """Match the lengths of pulses.

    The hold shifts all of them. Its spread shows in the short ones, and the length of a small
    movement in the long ones.
    """
    real, twin = _lengths([each.track for each in household.residents]), _lengths(tracks)
    if not household.holds or min(len(real), len(twin)) < _ENOUGH:
        return
    wanted, got = (np.diff([_mean_between(x, *q) for q in _SHORT_USUAL_LONG]) for x in (real, twin))
    hold = household.hold
    hold_s = hold.mean * float(np.median(list(household.holds.values())))
    hold.spread = float(np.clip(hold.spread + 2 * step * (wanted[0] - got[0]) / hold_s, 0, 0.9))
    household.fidget.stretch(float(np.clip((wanted[1] + 0.1) / (got[1] + 0.1), 0.5, 2)) ** step)
    # Shift until the distribution is as far ahead of the log's in one place as behind in another.
    seconds = np.union1d(real, twin)
    ahead = np.searchsorted(twin, seconds, "right") / len(twin)
    ahead -= np.searchsorted(real, seconds, "right") / len(real)
    shift_s = (ahead.max() + ahead.min()) * (wanted[0] + wanted[1]) / 2
    hold.stretch(math.exp(2 * step * np.clip(shift_s / hold_s, -0.2, 0.2)))


def _lengths(tracks: list[ResidentTrack]) -> Floats:
    """The lengths of everyone's pulses, sorted."""
    return np.sort(np.concatenate([track.pulses.lengths() for track in tracks], dtype=np.float64))


def _mean_between(values: Floats, low: float, high: float) -> float:
    """The mean of the values between two quantiles."""
    return float(np.sort(values)[int(low * len(values)) : int(high * len(values))].mean())


def _tune_hours(
    household: FittedHousehold, tracks: list[ResidentTrack], scale: float, step: float
) -> None:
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
    factors = _factor(wanted, got * wanted.sum() / max(got.sum(), 1), step)
    for resident in household.residents:
        for visit in resident.patterns[FREE].visits:
            for band, factor in zip(household.bands, factors, strict=True):
                visit.seconds[band] *= 1 if visit.calm else factor
