"""Finds the kinds of sensor: ours, those of installed packages, and those in plug-in files."""

import sys
import traceback
from collections.abc import Iterable
from functools import cached_property
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any

from pydantic import PlainValidator, SerializeAsAny, ValidationInfo
from pydantic_core import PydanticCustomError

from dwellsim.errors import InputError, Place, unknown
from dwellsim.sensors import gauges, linac
from dwellsim.sensors.kinds import ActiveSensor, PassiveSensor, PeriodicSensor, Sensor

ENTRY_POINTS = "dwellsim.sensors"
_FAMILIES = (PassiveSensor, PeriodicSensor, ActiveSensor, gauges.Gauge)


class Catalogue:
    """The kinds that one scenario may use. Nothing here is global."""

    def __init__(self, plugins: Iterable[str | Path] = ()) -> None:
        self._near = list(_OURS)
        for plugin in [plugins] if isinstance(plugins, str | Path) else plugins:
            self._near += _load_file(Path(plugin))

    @cached_property
    def kinds(self) -> dict[str, type[Sensor]]:
        """All of them by `type`. Of two with one name, a plug-in file's wins, then ours."""
        return {kind.type_name(): kind for kind in _installed() + self._near}

    def find(self, name: str) -> type[Sensor] | None:
        """By `type`, or by class name as Linac writes it."""
        wanted = name.rpartition(".")[2].casefold()

        def among(kinds: Iterable[type[Sensor]]) -> type[Sensor] | None:
            return next(
                (k for k in kinds if wanted in (k.type_name(), k.__name__.casefold())), None
            )

        # Other packages are imported only for a name that is not found without them.
        return among(reversed(self._near)) or among(self.kinds.values())


def _as_its_kind(given: Any, info: ValidationInfo) -> Sensor:
    catalogue = info.context
    assert isinstance(catalogue, Catalogue)
    name = given.get("type") if isinstance(given, dict) else None
    if isinstance(given, dict) and any(str(key).startswith("type:") for key in given):
        raise ValueError("put a space after each colon, as in type: presence.")
    if not isinstance(name, str):
        raise ValueError(f"give it a type, one of: {', '.join(catalogue.kinds)}.")
    kind = catalogue.find(name)
    if kind is None:
        hint = " A kind of your own needs --plugin FILE.py."
        message = unknown("sensor type", name, catalogue.kinds) + hint
        raise PydanticCustomError("about_key", "{message}", {"key": "type", "message": message})
    return kind.model_validate(given | {"type": kind.type_name()})


#: A sensor in a scenario. It is checked as its own kind, which the Catalogue in the context knows.
AnySensor = SerializeAsAny[Annotated[Sensor, PlainValidator(_as_its_kind)]]


def _kinds_in(module: ModuleType) -> list[type[Sensor]]:
    return [
        kind
        for kind in vars(module).values()
        if isinstance(kind, type) and issubclass(kind, _FAMILIES) and kind.properties
    ]


_OURS = _kinds_in(gauges) + _kinds_in(linac)


def _installed() -> list[type[Sensor]]:
    kinds: list[type[Sensor]] = []
    for entry in entry_points(group=ENTRY_POINTS):
        try:
            loaded = entry.load()
        except Exception as error:
            raise InputError.at(
                entry.value, f"this installed plug-in fails to load: {error!r}. Mend or remove it."
            ) from error
        kinds += _kinds_in(loaded) if isinstance(loaded, ModuleType) else [loaded]
    return kinds


def _load_file(path: Path) -> list[type[Sensor]]:
    module = ModuleType(f"dwellsim_plugin:{path.resolve()}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # where pydantic looks up the names in annotations
    try:
        exec(compile(path.read_bytes(), str(path), "exec"), vars(module))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", None)
        message = f"this plug-in fails to load: {type(error).__name__}: {error}"
        raise InputError.at(Place(str(path), line), message) from error
    kinds = [kind for kind in _kinds_in(module) if kind not in _OURS]
    if not kinds:
        raise InputError.at(
            str(path),
            "this plug-in defines no kind of sensor. Subclass PassiveSensor, PeriodicSensor or "
            "ActiveSensor from dwellsim.sensors, and give the class `properties`.",
        )
    return kinds
