"""Runs the twin, sees how its pulses differ from the log's, and adjusts its people to suit."""

import math
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dwellsim.devs import DAY, Simulator
from dwellsim.messages.rows import Rows
from dwellsim.runs.tables import schema, to_arrow
from dwellsim.scenario import World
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
from dwellsim.study.learn.tracking import distinct

#: Of each trial: its days, and how much of each difference is made up after it.
TRIALS = ((2, 1.0), (3, 1.0), (5, 0.9), (7, 0.8), (7, 0.6), (12, 0.5))
_ROUGH_TRIALS = 2
_SEEDS = 2**40  # from here on, so that no trial is a run that a user would make
#: Counts are compared with this many added to each, so that small ones move little.
_DOUBT = 6.0
_MOST_AT_ONCE = 2.0
_SPEEDS = 0.3, 1.8
_ENOUGH = 50
_SHORT_USUAL_LONG = (0.02, 0.25), (0.25, 0.65), (0.65, 0.95)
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
    def of(cls, track: ResidentTrack, zones: Integers) -> "_Counts":
        counts = np.zeros((2, len(track.diary.labels), len(zones)))
        np.add.at(counts, (track.arrives.astype(np.int64), track.context, track.pulses.sensor), 1)
        crossings, climbs = (
            np.bincount(track.context, np.diff(part, prepend=part[:1]) != 0, counts.shape[1])
            for part in (zones[track.pulses.sensor], track.ground.floors[track.pulses.sensor])
        )
        return cls(counts[1], counts[0], crossings.astype(float), climbs.astype(float))


def try_out(household: FittedHousehold, number: int) -> None:
    """One of the TRIALS."""
    (days, step), ground = TRIALS[number], household.ground
    names = [sensor.name for sensor in ground.sensors]
    readings, activities = _rehearse(household, _SEEDS + number, days)
    if len(readings) < _ENOUGH:
        return
    evidence = HomeLog(readings, activities)
    pulses, episodes = distinct(evidence.pulses(names), ground), evidence.episodes()
    who = evidence.causes(pulses, [resident.name for resident in household.residents])
    tracks = []
    for nth, resident in enumerate(household.residents):
        labels = resident.track.diary.labels
        own = [each for each in episodes.get(resident.name, []) if each.label in labels]
        diary = diary_of(own, evidence, labels)
        tracks.append(ResidentTrack(pulses.take(who == nth), diary, ground))
    scale = household.evidence.days / evidence.days
    if number >= _ROUGH_TRIALS:
        real = sum(len(resident.track.pulses.on) for resident in household.residents)
        excess = household.excess * (scale * len(pulses.on) / real) ** (step / 4)
        household.excess = float(np.clip(excess, 0.8, 1.35))
    for resident, tried in zip(household.residents, tracks, strict=True):
        _tune_manners(household, resident, tried, scale, step)
        _tune_habits(resident, tried.diary, household.evidence, evidence, step)
        _tune_speed(resident, tried, step)
    _tune_timing(household, tracks, step / 2)  # its three knobs all pull the same way
    _tune_hours(household, tracks, scale, step)


def _rehearse(household: FittedHousehold, seed: int, days: int) -> tuple[pa.Table, pa.Table]:
    """The readings of its motion sensors, in order, and its activities."""
    data, ground = draft(household, "trial"), household.ground
    data["sensors"] = {each.name: data["sensors"][each.name] for each in ground.sensors}
    scenario = loaded(data, ground.scenario)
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
    household: FittedHousehold,
    resident: FittedResident,
    tried: ResidentTrack,
    scale: float,
    step: float,
) -> None:
    """Too few pulses: more and shorter stops there. Too few repeats: shorter pauses."""
    zones = household.zones
    wanted, got = _Counts.of(resident.track, zones), _Counts.of(tried, zones)
    spent, tried_spent = resident.track.diary.seconds(), tried.diary.seconds()
    for context, manner in enumerate(resident.manners):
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
                    stop.stay.draw_out(1 / pulses[stop.spot])
                stop.pause.draw_out(1 / repeats[stop.spot])


def _tune_habits(
    resident: FittedResident, tried: Diary, log: HomeLog, trial: HomeLog, step: float
) -> None:
    """The log's starts include waiting for what came before, and so do the twin's: once more."""
    habits = resident.habits
    wanted, got = _lateness(habits, resident.track.diary, log), _lateness(habits, tried, trial)
    for number, (habit, real, twin) in enumerate(zip(habits, wanted, got, strict=True)):
        if real and twin:
            late = (np.mean(twin) - np.mean(real)) * step * len(twin) / (len(twin) + 3)
            lead = float(np.clip(habit.lead + late, 0, _LONGEST_LEAD_S))
            habits[number] = habit._replace(lead=lead)


def _lateness(habits: list[FittedHabit], diary: Diary, evidence: HomeLog) -> list[list[float]]:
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


def _tune_speed(resident: FittedResident, tried: ResidentTrack, step: float) -> None:
    """It shows in the time from one sensor to the next, where they do not dawdle."""
    real, twin = resident.track.passing_s(), tried.passing_s()
    if min(len(real), len(twin)) >= _ENOUGH and (brisk := _mean_between(real, 0.1, 0.6)) > 0:
        speed = resident.speed * (_mean_between(twin, 0.1, 0.6) / brisk) ** step
        resident.speed = float(np.clip(speed, *_SPEEDS))


def _tune_timing(household: FittedHousehold, tracks: list[ResidentTrack], step: float) -> None:
    """The hold shifts all pulses, its spread shows in short ones, and movements in long ones."""
    real, twin = _lengths([each.track for each in household.residents]), _lengths(tracks)
    if not household.holds or min(len(real), len(twin)) < _ENOUGH:
        return
    wanted, got = (np.diff([_mean_between(x, *q) for q in _SHORT_USUAL_LONG]) for x in (real, twin))
    hold = household.hold
    hold_s = hold.mean * float(np.median(list(household.holds.values())))
    hold.spread = float(np.clip(hold.spread + 2 * step * (wanted[0] - got[0]) / hold_s, 0, 0.9))
    household.stir.stretch(float(np.clip((wanted[1] + 0.1) / (got[1] + 0.1), 0.5, 2)) ** step)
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
    """Of those between two quantiles."""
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
        for haunt in resident.manners[FREE].haunts:
            for band, factor in zip(household.bands, factors, strict=True):
                haunt.seconds[band] *= 1 if haunt.calm else factor
