"""Finds the kinds of sensor: ours, those of installed packages, and those in plug-in files."""

from collections.abc import Iterable
from types import ModuleType
from typing import Annotated

from pydantic import SerializeAsAny

from dwellsim.core import plugins
from dwellsim.core.specs.base import as_its_kind
from dwellsim.sensors import counter, linac, smoke
from dwellsim.sensors.gauges import (
    Gauge,
    air,
    fixtures,
    mats,
    meters,
    mmwave,
    motion,
    wearable,
)
from dwellsim.sensors.kinds import (
    ActiveSensor,
    PassiveSensor,
    PeriodicSensor,
    PropertyDisplay,
    Sensor,
)

ENTRY_POINTS = "dwellsim.sensors"
_FAMILIES = (PassiveSensor, PeriodicSensor, ActiveSensor, Gauge)


class SensorCatalogue(plugins.KindCatalogue[Sensor]):
    """The kinds of sensor that a scenario may use."""

    in_schema = True

    def __init__(self, modules: Iterable[ModuleType] = ()) -> None:
        super().__init__(_OURS + [kind for module in modules for kind in own_kinds_in(module)])

    def installed(self) -> Iterable[type[Sensor]]:
        return plugins.installed(ENTRY_POINTS, _kinds_in)

    def find(self, name: str) -> type[Sensor] | None:
        """The kind with this name. Linac writes a Java package before the name."""
        return super().find(name.rpartition(".")[2])


#: A sensor in a scenario.
AnySensor = SerializeAsAny[Annotated[Sensor, as_its_kind("sensor")]]


def _kinds_in(module: ModuleType) -> list[type[Sensor]]:
    return [
        kind
        for kind in vars(module).values()
        if isinstance(kind, type) and issubclass(kind, _FAMILIES) and kind.properties
    ]


def own_kinds_in(module: ModuleType) -> list[type[Sensor]]:
    return [kind for kind in _kinds_in(module) if kind not in _OURS]


def usual_displays() -> dict[str, PropertyDisplay]:
    """How our own kinds show each property, by its name.

    They serve where a kind declares nothing, and in run folders that have no `display`.
    """
    return {next(iter(kind.properties)): kind.display() for kind in _OURS}


_MODULES = (motion, mmwave, mats, fixtures, wearable, meters, air, counter, smoke, linac)
_OURS = [kind for module in _MODULES for kind in _kinds_in(module)]
