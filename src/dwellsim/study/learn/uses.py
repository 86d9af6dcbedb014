"""Finds when objects were opened, taken or switched on, and which resident was nearest."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from dwellsim.sensors.gauges import Gauge
from dwellsim.study.arrays import Floats
from dwellsim.study.learn.home_log import HomeLog
from dwellsim.study.learn.sensor_map import SensorMap
from dwellsim.study.learn.stays import ResidentTrack

_LEFT_OPEN_S, _A_MOMENT_S = 300, 5


class ObjectUse(NamedTuple):
    """The times that one resident used one object in one way."""

    thing: str
    #: The commands that begin and end it.
    verbs: tuple[str, str]
    start: Floats
    end: Floats

    @property
    def left(self) -> float:
        """The share of the times that it was left open, and not merely used."""
        return float(np.mean(self.attended() < self.end - self.start))

    def attended(self) -> Floats:
        """For how long the resident stayed with it each time."""
        lengths = self.end - self.start
        return np.where((lengths > _LEFT_OPEN_S) & ("open" in self.verbs), _A_MOMENT_S, lengths)


def uses_by(
    tracks: list[ResidentTrack],
    home_log: HomeLog,
    sensor_map: SensorMap,
    logged: Mapping[str, str],
) -> list[list[ObjectUse]]:
    """The uses of objects for each track. `logged` has the log's names for the plan's sensors."""
    found: list[list[ObjectUse]] = [[] for _ in tracks]
    fixtures, seen = sensor_map.plan.fixtures, set()
    mapped = {each.name for each in sensor_map.sensors}
    for name, sensor, _ in sensor_map.scenario.sensors:
        family = sensor.way()
        verbs = sensor.use_commands if isinstance(sensor, Gauge) else None
        if not (verbs and name in logged and family in ("object", "window")) or name in mapped:
            continue
        thing = getattr(sensor, family)
        footprint = fixtures[fixtures.numbers[family, thing]].footprint
        area = sensor_map.plan.clear_of_furniture(footprint).interact
        if (thing, verbs) in seen or (metres := sensor_map.metres_to(area)) is None:
            continue
        seen.add((thing, verbs))
        start, end = home_log.uses(logged[name], sensor.type)[:2]
        verbs = verbs[::-1] if home_log.rests_active(logged[name], sensor.type) else verbs
        nearest = np.argmin([_distance_from(track, metres, start) for track in tracks], axis=0)
        for number, own in enumerate(found):
            own.append(ObjectUse(thing, verbs, start[nearest == number], end[nearest == number]))
    return found


def _distance_from(track: ResidentTrack, metres: Floats, times: Floats) -> Floats:
    """How far away the resident was last seen, plus a little for how long ago that was."""
    if not len(track.pulses.on):
        return np.full(len(times), np.inf)
    last = np.maximum(np.searchsorted(track.pulses.on, times, "right") - 1, 0)
    ago = np.maximum(times - track.pulses.off[last], 0)
    distance: Floats = metres[track.pulses.sensor[last]] + np.log1p(ago)
    return distance
