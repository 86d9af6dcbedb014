"""Opens the log to learn from, and matches its sensors and residents with the plan's."""

from collections.abc import Collection, Sequence
from itertools import compress
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from dwellsim.core import limits
from dwellsim.core.categories import UNNAMED_RESIDENT
from dwellsim.core.errors import InputError, counted, quoted, some
from dwellsim.core.options import Option
from dwellsim.runs import Run, open_run
from dwellsim.runs.logs import Log, read_logs
from dwellsim.runs.logs.names import spellings
from dwellsim.runs.logs.opening import is_log, refuse_for_a_run
from dwellsim.scenario import Scenario
from dwellsim.sensors import PassiveSensor
from dwellsim.sensors.gauges import MotionSensor
from dwellsim.sensors.mounting import MountedSensor
from dwellsim.space.tiles import union
from dwellsim.study.evidence.labels import LabelledEpisode, with_residents
from dwellsim.study.evidence.readings import arrived
from dwellsim.study.evidence.spots import Spots
from dwellsim.study.learn.home_log import HomeLog
from dwellsim.study.learn.layout import guessed_plan
from dwellsim.study.learn.logged_sensors import ON_THINGS, logged_sensors
from dwellsim.study.learn.plan_data import loaded, with_motion
from dwellsim.study.learn.sensor_map import DENSE

Source = str | Path | Sequence[str | Path] | Run | Log
_FEWEST_PULSES, _SHORTEST_S = 20, 3600
#: Beside dense motion sensors, objects out of their sight count only with this share of the pulses.
_MANY_USES = 0.1
_MOSTLY_SEEN = 0.3


def open_log(
    source: Source, plan: Scenario | None, date_order: str | None, timezone: str | None
) -> Run | Log:
    if not isinstance(source, Run | Log):
        paths = [Path(source)] if isinstance(source, str | Path) else [*map(Path, source)]
        if runs := [path for path in paths if not is_log(path)]:
            if len(paths) > 1:
                raise InputError.at(str(runs[0]), "give one run folder, or else log files.")
            refuse_for_a_run(date_order, timezone)
            source = open_run(runs[0])
        else:
            zone = timezone or (plan.spec.timezone if plan else "UTC")
            people = list(plan.spec.people) if plan else []
            source = read_logs(paths, date_order=date_order, timezone=zone, people=people)
    return source


def home_log_of(source: Run | Log, notes: list[str]) -> HomeLog:
    notes += source.notes if isinstance(source, Log) else filter(None, [source.caveat()])
    readings = arrived(source.readings).select(["time", "sensor", "value", "text", "cause"])
    readings = readings.sort_by("time")
    if len(readings):
        home_log = HomeLog(readings, source.activities)
        if home_log.end - home_log.start >= _SHORTEST_S:
            return home_log
    raise InputError.at(
        "the log", "it covers less than an hour, which is too little to learn from."
    )


def plan_from_log(source: Run | Log, home_log: HomeLog, notes: list[str]) -> Scenario:
    """A scenario with the plan that the log suggests, and with its sensors."""
    sensors = logged_sensors(source, home_log)
    showing = [each for each in sensors if each.shows_people]
    count = sum(len(home_log.uses(each.name, each.type).on) for each in showing)
    if count < _FEWEST_PULSES:
        raise InputError.at(
            "the log",
            f"its motion sensors, contacts, mats and switches are set off {count} times, and it "
            f"takes {_FEWEST_PULSES} to learn from. If their types are not clear from their names, "
            "give a plan that has them.",
        )
    if len(showing) > limits.GUESSED_SENSORS:
        message = f"it has {len(showing)} sensors, and a plan can be worked out for at most "
        raise InputError.at("the log", f"{message}{limits.GUESSED_SENSORS}. Give a plan.")
    data = guessed_plan(home_log, sensors)
    rooms = counted(len(data["plan"]["rooms"]), "room")
    notes.append(
        f"The plan is worked out from the log. With its {rooms}, it"
        " shows what lies next to what, and is not to scale."
    )
    return loaded(data | {"name": "a home", "timezone": source.timezone})


def match_sensors(
    home_log: HomeLog, plan: Scenario, notes: list[str]
) -> tuple[Scenario, dict[str, str], list[MountedSensor]]:
    """The plan, the log's name for each of its sensors, and those that show where people are."""
    counts = {
        each["values"]: each["counts"]
        for each in pc.value_counts(home_log.readings["sensor"]).to_pylist()
    }
    logged = spellings(plan.spec.sensors, sorted(counts, key=counts.__getitem__))
    if passive := [
        name
        for name, sensor in plan.spec.sensors.items()
        if isinstance(sensor, PassiveSensor) and name in logged
        if home_log.has_two_states(logged[name])
    ]:
        plan = with_motion(plan, passive)
        notes.append(
            f"They say ON and OFF in the log, so are now motion sensors: {_listed(passive)}."
        )
    motion = [each for each in plan.sensors if isinstance(each.sensor, MotionSensor)]
    shared = [each for each in motion if each.name in logged]
    usable = _in_reach(plan, shared)
    count = len(home_log.pulses([logged[each.name] for each in usable]).on)
    unseen = _unseen_things(plan, usable if count >= _FEWEST_PULSES else [], logged)
    uses = sum(len(home_log.uses(logged[each.name], each.sensor.type).on) for each in unseen)
    if len(usable) < DENSE or uses > _MANY_USES * count:
        usable, count = usable + unseen, count + uses
    if count < _FEWEST_PULSES:
        raise InputError.at(
            plan.name,
            f"this plan's motion sensors, contacts, mats and switches are set off {count} times in "
            f"the log, and it takes {_FEWEST_PULSES} to learn from. Give them the log's names: "
            f"{_listed(sorted(counts))}.",
        )
    if missing := sorted(counts.keys() - logged.values()):
        notes.append(
            f"Not on the plan, so their {sum(counts[name] for name in missing):,} readings are "
            f"left out: {_listed(missing, 60)}."
        )
    if silent := [each.name for each in motion if each.name not in logged]:
        notes.append(f"Not in the log, so nothing is learned of their places: {_listed(silent)}.")
    if cut_off := sorted({each.name for each in shared} - {each.name for each in usable}):
        notes.append(f"Cut off from the rest of the plan, and left out: {_listed(cut_off, 60)}.")
    return plan, logged, usable


def _in_reach(plan: Scenario, sensors: list[MountedSensor]) -> list[MountedSensor]:
    return list(compress(sensors, Spots(plan.plan, sensors).watched.sum(axis=1))) if sensors else []


def _unseen_things(
    plan: Scenario, motion: list[MountedSensor], logged: Collection[str]
) -> list[MountedSensor]:
    """The log's sensors on objects and doors that someone can use with no motion sensor firing."""
    seen = union(each.footprint.interact for each in motion)
    things = [
        each
        for each in plan.sensors
        if each.name in logged and each.sensor.type in ON_THINGS
        if len(area := each.footprint.interact) and np.isin(area, seen).mean() < _MOSTLY_SEEN
    ]
    names = {each.name for each in things}
    return (
        [each for each in _in_reach(plan, motion + things) if each.name in names] if things else []
    )


def name_residents(
    home_log: HomeLog, plan: Scenario, count: int | None, seen: int, notes: list[str]
) -> dict[str, list[LabelledEpisode]]:
    """Each resident's episodes. Residents are those whom the labels name, or else the plan's.

    Failing both, they are as many as are `seen` to move at once.
    """
    episodes = home_log.episodes()
    if not episodes:
        notes.append("The log has no labels, so the twin has places and hours, and no activities.")
    if UNNAMED_RESIDENT in episodes and len(episodes) > 1:
        nobodys, first = episodes.pop(UNNAMED_RESIDENT), next(iter(episodes))
        episodes[first] = sorted(episodes[first] + nobodys, key=lambda e: (e.start, -e.end))
        notes.append(f"{len(nobodys):,} episodes name no resident, and go to {quoted(first)}.")
    numbered = (f"{UNNAMED_RESIDENT}_{n + 1}" for n in range(1, limits.TWIN_RESIDENTS))
    spare, usual = (
        [*plan.spec.people, UNNAMED_RESIDENT, *numbered],
        len(episodes or plan.spec.people),
    )
    if not (count or usual) and (count := seen) > 1:
        notes.append(
            "Sensors far apart often fire at once, so the twin has two residents. "
            f"(Give their number with {Option.RESIDENTS}.)"
        )
    return with_residents(episodes, spare, count or usual, limits.TWIN_RESIDENTS)


def _listed(names: Collection[str], most: int = 12) -> str:
    return some([quoted(name)[1:-1] for name in names], most)
