"""What a log or a run tells of its sensors, apart from their readings."""

from typing import NamedTuple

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
    if isinstance(source, Log):
        rows = [
            (n, kind, *source.places.get(n, SensorPlace())[:5])
            for n, kind in source.sensors.items()
        ]
    else:
        query = f"SELECT sensor, {', '.join(LoggedSensor._fields[1:])} FROM sensors"
        rows = [tuple(row.values()) for row in source.sql(query).to_pylist()]
        rows = rows or [(name, each["type"]) for name, each in source.info["sensors"].items()]
    reporting, found = set(home_log.readings["sensor"].unique().to_pylist()), []
    for sensor in (LoggedSensor(*row) for row in sorted(rows) if row[0] in reporting):
        if sensor.type == OTHER and "." not in sensor.name and home_log.has_two_states(sensor.name):
            sensor = sensor._replace(type="switch")
        if not sensor.shows_people or len(home_log.uses(sensor.name, sensor.type).on):
            found.append(sensor)
    return found
