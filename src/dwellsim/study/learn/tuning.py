"""Runs the twin, sees how its pulses differ from the log's, and adjusts its people to suit."""

import math

import numpy as np
import pyarrow as pa

from dwellsim.devs import DAY
from dwellsim.engine.live_run import LiveRun
from dwellsim.messages.rows import Rows
from dwellsim.runs.tables import schema, to_arrow
from dwellsim.study.arrays import Floats
from dwellsim.study.compare.measures import ks_distance, total_variation
from dwellsim.study.evidence.motion import MotionPulses
from dwellsim.study.evidence.readings import DAY_S
from dwellsim.study.learn.bands import HOURS, hour_of, smoothed
from dwellsim.study.learn.counts import PulseCounts, correction
from dwellsim.study.learn.diaries import FREE, Diary, diary_of
from dwellsim.study.learn.drafting import draft
from dwellsim.study.learn.habits import FittedHabit
from dwellsim.study.learn.home_log import HomeLog
from dwellsim.study.learn.household import FittedHousehold, FittedResident, pulses_in
from dwellsim.study.learn.plan_data import loaded
from dwellsim.study.learn.stays import ResidentTrack
from dwellsim.study.learn.tracking import without_echoes
from dwellsim.study.learn.turn_tuning import tune_lengths, tune_turns

#: For each trial, its length in days, and the share of each difference that is then corrected.
TRIALS = ((2, 1.0), (3, 1.0), (5, 0.9), (7, 0.8), (7, 0.6), (12, 0.5))
_ROUGH_TRIALS = 2
#: A home with fewer pulses a day gets longer trials.
_PULSES_A_DAY, _MOST_LONGER = 3000, 4
_SEEDS = 2**40  # from here on, so that no trial is a run that a user would make
_SPEEDS = 0.3, 1.8
#: Few sensors say little about speed, so it is kept to what is likely. The lowest is the speed of
#: the slowest persona, `frail`.
_USUAL_SPEEDS = 0.45, 1.4
_NO_GAP_S = 0.3
_ENOUGH = 50
_SHORT_USUAL_LONG = (0.02, 0.25), (0.25, 0.65), (0.65, 0.95)
_LONGEST_LEAD_S = 2700
_SETTLED_S, _IN_PASSING_S = 15, 45


def run_trial(household: FittedHousehold, number: int) -> float:
    """Run one of the TRIALS, and adjust the household by how it differs from the log.

    Returns the sum of the distances between its pulses and the log's.
    """
    (days, step), sensor_map = TRIALS[number], household.sensor_map
    real = sum(len(resident.track.pulses.on) for resident in household.residents)
    days *= int(np.clip(_PULSES_A_DAY * household.home_log.days / real, 1, _MOST_LONGER))
    names = {sensor.name: sensor.name for sensor in sensor_map.sensors}
    readings, activities = _simulate(household, _SEEDS + number, days)
    if len(readings) < _ENOUGH:
        return math.inf
    home_log = HomeLog(readings, activities)
    home_log.categories = household.home_log.categories
    pulses, episodes = (
        without_echoes(pulses_in(home_log, sensor_map, names), sensor_map),
        home_log.episodes(),
    )
    who = home_log.causes(pulses, [resident.name for resident in household.residents])
    tracks = []
    for nth, resident in enumerate(household.residents):
        labels = resident.track.diary.labels
        own = [each for each in episodes.get(resident.name, []) if each.label in labels]
        diary = diary_of(own, home_log, labels)
        tracks.append(ResidentTrack(pulses.take(who == nth), diary, sensor_map))
    scale = household.home_log.days / home_log.days
    if number >= _ROUGH_TRIALS:
        excess = household.excess * (scale * len(pulses.on) / real) ** (step / 4)
        household.excess = float(np.clip(excess, 0.8, 1.35))
    for resident, tried in zip(household.residents, tracks, strict=True):
        tune = _tune_patterns if sensor_map.is_dense else tune_turns
        tune(household, resident, tried, scale, step)
        _tune_habits(resident, tried.diary, household.home_log, home_log, step)
        _tune_speed(resident, tried, step)
    if sensor_map.is_dense:
        _tune_timing(household, tracks, step / 2)  # half, since its three adjustments add up
    else:
        tune_lengths(household, tracks, step)
    _tune_hours(household, tracks, scale, step)
    return _distance([each.track for each in household.residents], tracks, scale)


def _distance(real: list[ResidentTrack], twin: list[ResidentTrack], scale: float) -> float:
    a, b = (MotionPulses.merged(each.pulses for each in tracks) for tracks in (real, twin))
    width = len(real[0].sensor_map.sensors)
    return (
        abs(math.log(scale * max(len(b.on), 1) / len(a.on))) / 2
        + float(np.nan_to_num(ks_distance(a.lengths(), b.lengths())))
        + ks_distance(np.diff(a.on).astype(np.int64), np.diff(b.on).astype(np.int64))
        + total_variation(*(each.sensor[:-1] * width + each.sensor[1:] for each in (a, b)))
    )


def _simulate(household: FittedHousehold, seed: int, days: int) -> tuple[pa.Table, pa.Table]:
    """The readings of the sensors that show where people are, in order, and its activities."""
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


def _tune_patterns(
    household: FittedHousehold,
    resident: FittedResident,
    tried: ResidentTrack,
    scale: float,
    step: float,
) -> None:
    """Give a spot with too few pulses more and shorter stops, and shorten pauses for repeats."""
    zones = household.zones
    wanted, got = PulseCounts.of(resident.track, zones), PulseCounts.of(tried, zones)
    spent, tried_spent = resident.track.diary.seconds(), tried.diary.seconds()
    for context, pattern in enumerate(resident.patterns):
        if tried_spent[context] < spent[context] / 4:
            continue
        size = scale if context == FREE else spent[context] / max(tried_spent[context], 1)
        size *= household.excess
        repeats, crossings, climbs = (
            correction(real[context], size * twin[context], step)
            for real, twin in zip(wanted[1:], got[1:], strict=True)
        )
        totals = [(counts.arrivals + counts.repeats)[context] for counts in (wanted, got)]
        pulses = correction(totals[0], size * totals[1], step)
        for length in pattern.parts.values():
            length.stretch(1 / float(climbs))
        for visit in pattern.visits:
            if visit.stops and not visit.calm:
                visit.length.stretch(1 / float(crossings))
                if visit.length.mean / visit.length.stretched < _IN_PASSING_S:
                    real, twin = (counts[zones == visit.zone].sum() for counts in totals)
                    visit.seconds *= correction(real, size * twin, step)
            for stop in visit.stops:
                stop.weight *= pulses[stop.spot]
                if stop.stay.mean > _SETTLED_S:
                    stop.stay.stretch_tail(1 / pulses[stop.spot])
                stop.pause.stretch_tail(1 / repeats[stop.spot])


def _tune_habits(
    resident: FittedResident, tried: Diary, log: HomeLog, trial: HomeLog, step: float
) -> None:
    """Make habits due earlier where the twin starts them late, and likelier where it drops them.

    The log's starts already include waiting for the activity before, and the twin waits again.
    """
    habits = resident.habits
    wanted, got = _lateness(habits, resident.track.diary, log), _lateness(habits, tried, trial)
    for number, (habit, real, twin) in enumerate(zip(habits, wanted, got, strict=True)):
        if real and twin:
            late = (np.mean(twin) - np.mean(real)) * step * len(twin) / (len(twin) + 3)
            lead = float(np.clip(habit.lead + late, 0, _LONGEST_LEAD_S))
            habits[number] = habit._replace(lead=lead)
    for label in {habit.label for habit in habits}:
        own = [number for number, habit in enumerate(habits) if habit.label == label]
        real_count, twin_count = (sum(len(each[n]) for n in own) for each in (wanted, got))
        factor = correction(
            np.array(real_count * trial.days / log.days), np.array(twin_count), step / 2
        )
        for number in own:
            habits[number] = habits[number]._replace(
                chance=min(habits[number].chance * float(factor), 1)
            )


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
    """Match the time from one sensor to the next, on the brisker walks.

    With few sensors, match the time out of their sight; or if there is none, the time in it.
    """
    real, twin = resident.track.passing_s(), tried.passing_s()
    if not tried.sensor_map.is_dense:
        in_sight = len(gaps := tried.unseen_s()) and np.median(gaps) < _NO_GAP_S
        timed = ResidentTrack.arriving_s if in_sight else ResidentTrack.unseen_s
        real, twin = timed(resident.track), timed(tried)
    if min(len(real), len(twin)) >= _ENOUGH and (brisk := _mean_between(real, 0.1, 0.6)) > 0:
        speed = resident.speed * (max(_mean_between(twin, 0.1, 0.6), 0.1) / brisk) ** step
        resident.speed = float(
            np.clip(speed, *(_SPEEDS if tried.sensor_map.is_dense else _USUAL_SPEEDS))
        )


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
    factors = correction(wanted, got * wanted.sum() / max(got.sum(), 1), step)
    for resident in household.residents:
        for visit in resident.patterns[FREE].visits:
            for band, factor in zip(household.bands, factors, strict=True):
                visit.seconds[band] *= 1 if visit.calm else factor
