"""Says which values a sensor can report."""

import re
from collections.abc import Mapping

from dwellsim.core.conditions import ValueRange
from dwellsim.sensors.gauges import Gauge
from dwellsim.sensors.kinds import Sensor


def possible_values(
    sensors: Mapping[str, Sensor], name: str, quantity: str | None
) -> ValueRange | None:
    """A gauge declares its values. Our other kinds say "A or B", "1 to 4" or "always 1".

    It is None for a plug-in's other kinds, whose values are not known.
    """
    sensor = sensors.get(name)
    if isinstance(sensor, Gauge) and quantity in (None, sensor.quantity()):
        return ValueRange(sensor.states[::-1], *sensor.scale, has_on=False)
    if sensor is None or not type(sensor).__module__.startswith("dwellsim."):
        return None
    about = sensor.properties.get(quantity or next(iter(sensor.properties)))
    if about is None or "JSON" in about:
        return None
    if re.fullmatch(r"[A-Z]+( or [A-Z]+)+", about):
        return ValueRange(tuple(about.split(" or ")))
    if not sensor.faults and about == "always 1":
        return ValueRange((1,))
    if not sensor.faults and (span := re.fullmatch(r"(\d+) to (\d+)", about)):
        return ValueRange(low=int(span[1]), high=int(span[2]))
    return ValueRange()
