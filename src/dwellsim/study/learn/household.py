"""Fits everything that a twin is written from: its residents, and its sensors' timing."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from dwellsim.sensors.gauges import MotionSensor
from dwellsim.study.arrays import Floats, Integers
from dwellsim.study.evidence.labels import LabelledEpisode
from dwellsim.study.evidence.motion import MotionPulses
from dwellsim.study.learn.activity_patterns import ActivityPattern, fit_patterns
from dwellsim.study.learn.bands import Band, fit_bands
from dwellsim.study.learn.company import SharedMeal, shared_meals
from dwellsim.study.learn.diaries import diary_of
from dwellsim.study.learn.habits import FittedHabit, fit_habits
from dwellsim.study.learn.home_log import HomeLog
from dwellsim.study.learn.lengths import FittedLength
from dwellsim.study.learn.logged_sensors import ON_THINGS
from dwellsim.study.learn.sensor_map import SensorMap
from dwellsim.study.learn.stays import ResidentTrack
from dwellsim.study.learn.tracking import track, without_echoes
from dwellsim.study.learn.uses import uses_by

_ENOUGH_PULSES = 30
#: The hold is about this share of the mean of the shortest tenth of pulses.
_HOLD_SHARE = 0.9
#: With the trait `leaves_open` at 1, four in five doors stay open.
_STAYS_OPEN_S, _USUAL_ODDS = 20, 4


@dataclass
class FittedResident:
    """Everything that is fitted for one resident."""

    name: str
    track: ResidentTrack
    habits: list[FittedHabit]
    #: One for each of the labels of their diary.
    patterns: list[ActivityPattern]
    speed: float = 0.7
    #: For each zone, what the log's counts are multiplied by, to make up for dropped habits.
    boost: Floats | float = 1.0


@dataclass
class FittedHousehold:
    """Everything that is fitted for a home. Trial runs adjust it in place."""

    sensor_map: SensorMap
    home_log: HomeLog
    zones: Integers
    bands: list[Band]
    residents: list[FittedResident]
    #: In seconds, by the name of the sensor. Empty if the log has too few OFFs to tell.
    holds: dict[str, float]
    #: The sensors that are ON or OPEN while their object is not in use.
    inverted: set[str]
    meals: list[SharedMeal]
    #: The trait of all residents.
    leaves_open: float
    #: What every hold is multiplied by, and how much it varies.
    hold: FittedLength = field(default_factory=lambda: FittedLength(1, 0.5))
    #: The length of a small movement.
    fidget: FittedLength = field(default_factory=lambda: FittedLength(3.5, 1.2))
    #: Walks add pulses that no stop can take away, so stops aim at the log over this factor.
    excess: float = 1.05

    def habit_of(self, meal: SharedMeal) -> FittedHabit:
        """The habit that sets the times of a shared meal."""
        first, number = next(iter(meal.habits.items()))
        return next(each for each in self.residents if each.name == first).habits[number]


def fit_household(
    home_log: HomeLog,
    sensor_map: SensorMap,
    logged: Mapping[str, str],
    episodes: Mapping[str, list[LabelledEpisode]],
) -> FittedHousehold:
    """`logged` has the log's names for the plan's sensors. `episodes` names all residents."""
    every = pulses_in(home_log, sensor_map, logged)
    pulses, holds = without_echoes(every, sensor_map), _holds(every, sensor_map)
    diaries = [diary_of(own, home_log) for own in episodes.values()]
    who = track(pulses, diaries, sensor_map, home_log.causes(pulses, list(episodes)))
    door_times = None if sensor_map.is_dense else _door_times(home_log, sensor_map, logged)
    tracks = [
        ResidentTrack(pulses.take(who == n), diary, sensor_map, door_times)
        for n, diary in enumerate(diaries)
    ]
    zones = sensor_map.zones(
        np.bincount(pulses.sensor, minlength=len(sensor_map.sensors)).astype(float)
    )
    hold_s = float(np.median(list(holds.values()) or [2]))
    residents = []
    for name, own, uses in zip(
        episodes, tracks, uses_by(tracks, home_log, sensor_map, logged), strict=True
    ):
        patterns = fit_patterns(own, zones, uses, hold_s, _lights(home_log, sensor_map, logged))
        residents.append(FittedResident(name, own, fit_habits(own.diary, home_log), patterns))
    inverted = {
        name
        for name, sensor, _ in sensor_map.scenario.sensors
        if name in logged
        and sensor.type in ON_THINGS
        and home_log.rests_active(logged[name], sensor.type)
    }
    bands = fit_bands(pulses.on, home_log.days)
    meals = shared_meals(
        dict(zip(episodes, diaries, strict=True)), {each.name: each.habits for each in residents}
    )
    leaves_open = _leaves_open(home_log, sensor_map, logged)
    return FittedHousehold(
        sensor_map, home_log, zones, bands, residents, holds, inverted, meals, leaves_open
    )


def pulses_in(home_log: HomeLog, sensor_map: SensorMap, logged: Mapping[str, str]) -> MotionPulses:
    """The pulses of the map's sensors. For a mat or an object, they are its uses."""
    names = [logged[each.name] for each in sensor_map.sensors]
    parts = [home_log.pulses(names[: sensor_map.is_motion.sum()])]  # which come first
    for spot in np.flatnonzero(~sensor_map.is_motion):
        uses = home_log.uses(names[spot], sensor_map.sensors[spot].sensor.type)
        parts.append(uses._replace(sensor=uses.sensor + spot))
    return MotionPulses.merged(parts)


def _door_times(
    home_log: HomeLog, sensor_map: SensorMap, logged: Mapping[str, str]
) -> Floats | None:
    """When the contacts on outer doors changed, in order; or None if they hardly ever did."""
    uses = [
        home_log.uses(logged[name], sensor.type)
        for name, sensor, _ in sensor_map.scenario.sensors
        if sensor.type == "contact" and name in logged and sensor.door in sensor_map.exits
    ]
    times = np.sort(np.concatenate([[], *(edge for each in uses for edge in each[:2])]))
    return times if len(times) >= home_log.days else None


def _leaves_open(home_log: HomeLog, sensor_map: SensorMap, logged: Mapping[str, str]) -> float:
    """The trait, from the odds that an inner door with a contact stays open once it is opened."""
    plan, mapped = sensor_map.scenario.spec.plan, {each.name for each in sensor_map.sensors}
    uses = [
        home_log.uses(logged[name], "contact", as_reported=True)
        for name, sensor, _ in sensor_map.scenario.sensors
        if sensor.type == "contact" and name in logged and name not in mapped
        if sensor.door and sensor.door not in sensor_map.exits and not plan.doors[sensor.door].open
    ]
    stays = np.concatenate([[], *(each.off - each.on > _STAYS_OPEN_S for each in uses)])
    return float(stays.sum() / (len(stays) - stays.sum() + 1) / _USUAL_ODDS)


def _lights(
    home_log: HomeLog, sensor_map: SensorMap, logged: Mapping[str, str]
) -> dict[int, Floats]:
    """For each spot whose room's light is in the log, the times that it went on."""
    by_room = {
        sensor.room: home_log.uses(logged[name], sensor.type).on
        for name, sensor, _ in sensor_map.scenario.sensors
        if sensor.type == "light" and sensor.room and name in logged
    }
    rooms = map(sensor_map.plan.layout.room_name, sensor_map.tiles.tolist())
    return {spot: by_room[room] for spot, room in enumerate(rooms) if room and room in by_room}


def _holds(pulses: MotionPulses, sensor_map: SensorMap) -> dict[str, float]:
    """Each sensor's hold in seconds. Dense ones all get the same, unless one's is much longer."""

    def hold_s(own: MotionPulses) -> float | None:
        lengths = np.sort((own.off - own.on)[own.ended])
        if len(lengths) < _ENOUGH_PULSES:
            return None
        return max(_HOLD_SHARE * float(lengths[: len(lengths) // 10].mean()), 0.1)

    if (overall := hold_s(pulses.take(sensor_map.is_motion[pulses.sensor]))) is None:
        return {}
    own = [
        hold_s(pulses.take(pulses.sensor == n)) or overall for n in range(len(sensor_map.sensors))
    ]

    return {
        sensor.name: hold if hold > 2.5 * overall or not sensor_map.is_dense else overall
        for sensor, hold in zip(sensor_map.sensors, own, strict=True)
        if isinstance(sensor.sensor, MotionSensor)
    }
