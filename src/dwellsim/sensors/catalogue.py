"""Finds the kinds of sensor: ours, those of installed packages, and those in plug-in files."""

from collections.abc import Iterable
from functools import cached_property
from types import ModuleType
from typing import Annotated

from pydantic import SerializeAsAny

from dwellsim import plugins
from dwellsim.sensors import counter, gauges, linac, smoke
from dwellsim.sensors.kinds import ActiveSensor, PassiveSensor, PeriodicSensor, Sensor
from dwellsim.specs.base import as_its_kind

ENTRY_POINTS = "dwellsim.sensors"
_FAMILIES = (PassiveSensor, PeriodicSensor, ActiveSensor, gauges.Gauge)


class Catalogue:
    """The kinds that one scenario may use. Nothing here is global."""

    def __init__(self, modules: Iterable[ModuleType] = ()) -> None:
        self._near = _OURS + [kind for module in modules for kind in own_kinds_in(module)]

    @cached_property
    def kinds(self) -> dict[str, type[Sensor]]:
        """All of them by `type`. Of two with one name, a plug-in file's wins, then ours."""
        return {
            kind.type_name(): kind
            for kind in plugins.installed(ENTRY_POINTS, _kinds_in) + self._near
        }

    def find(self, name: str) -> type[Sensor] | None:
        """By `type`, or by class name as Linac writes it."""
        wanted = name.rpartition(".")[2].casefold()

        def among(kinds: Iterable[type[Sensor]]) -> type[Sensor] | None:
            return next(
                (k for k in kinds if wanted in (k.type_name(), k.__name__.casefold())), None
            )

        # Other packages are imported only for a name that is not found without them.
        return among(reversed(self._near)) or among(self.kinds.values())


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


_OURS = _kinds_in(gauges) + _kinds_in(counter) + _kinds_in(smoke) + _kinds_in(linac)
