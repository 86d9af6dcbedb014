"""What a log or a run tells of its sensors, apart from their readings."""

from operator import itemgetter
from typing import Any, NamedTuple

from dwellsim.runs import Run
from dwellsim.runs.logs import Log
from dwellsim.runs.logs.sensor_types import MOTION, OTHER
from dwellsim.runs.sensor_table import SensorPlace
from dwellsim.study.learn.home_log import HomeLog

#: The types of sensor that change when someone uses an object or a door, or sits down.
ON_THINGS = ("contact", "switch", "item", "pressure")


class LoggedSensor(NamedTuple):
    """A sensor of a log, with the columns of its row in the table `sensors`."""

    name: str
    type: str
    room: str | None = None
    room_kind: str | None = None
    object: str | None = None
    object_kind: str | None = None
    on_exit: bool = False

    @property
    def shows_people(self) -> bool:
        return self.type in (MOTION, *ON_THINGS)


def logged_sensors(source: Run | Log, home_log: HomeLog) -> list[LoggedSensor]:
    """Those that report. One that would show where people are, and never does, is left out."""
    reporting, found = set(home_log.readings["sensor"].unique().to_pylist()), []
    for row in sorted(_rows(source), key=itemgetter("name")):
        if row["name"] not in reporting:
            continue
        sensor = LoggedSensor(**{key: row[key] for key in LoggedSensor._fields if key in row})
        if sensor.type == OTHER and "." not in sensor.name and home_log.has_two_states(sensor.name):
            sensor = sensor._replace(type="switch")
        if not sensor.shows_people or len(home_log.uses(sensor.name, sensor.type).on):
            found.append(sensor)
    return found


def _rows(source: Run | Log) -> list[dict[str, Any]]:
    """Each sensor's `name` and `type`, and whatever is known of its place."""
    if isinstance(source, Log):
        return [
            {"name": name, "type": kind} | source.places.get(name, SensorPlace())._asdict()
            for name, kind in source.sensors.items()
        ]
    return source.sql("SELECT sensor AS name, * FROM sensors").to_pylist() or [
        {"name": name, "type": each["type"]} for name, each in source.info["sensors"].items()
    ]
