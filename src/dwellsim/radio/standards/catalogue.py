"""Finds the radio standards: ours, those of installed packages, and those in plug-in files."""

import inspect
from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import Any, ClassVar, get_origin, get_type_hints

from pydantic import ConfigDict, create_model

from dwellsim.core import plugins
from dwellsim.core.errors import InputError, quoted
from dwellsim.core.specs import Spec, validate
from dwellsim.radio.standards.access_methods import CsmaAccess
from dwellsim.radio.standards.base import RadioStandard
from dwellsim.radio.standards.ble import BleStandard
from dwellsim.radio.standards.ieee_802_15_4 import Ieee802154Standard
from dwellsim.radio.standards.lorawan import LorawanStandard
from dwellsim.radio.standards.meshes import ThreadStandard, ZigbeeStandard
from dwellsim.radio.standards.tables import error_table
from dwellsim.radio.standards.wifi import WifiStandard
from dwellsim.radio.standards.wifi_5ghz import Wifi5GhzStandard
from dwellsim.radio.standards.wired import WiredStandard

ENTRY_POINTS = "dwellsim.radios"
BUILT_IN = (
    WifiStandard,
    Wifi5GhzStandard,
    Ieee802154Standard,
    ThreadStandard,
    ZigbeeStandard,
    BleStandard,
    LorawanStandard,
    WiredStandard,
)


class StandardCatalogue(plugins.KindCatalogue[RadioStandard]):
    """The radio standards that a scenario may use. Those of other people are checked first."""

    def __init__(self, modules: Iterable[ModuleType] = ()) -> None:
        own = [checked(standard) for module in modules for standard in standards_in(module)]
        super().__init__([*BUILT_IN, *own])

    def installed(self) -> Iterable[type[RadioStandard]]:
        return map(checked, plugins.installed(ENTRY_POINTS, standards_in))

    def find(self, name: str) -> type[RadioStandard] | None:
        """By its name, or else by one of its aliases."""
        return super().find(name) or next(
            (each for each in self.kinds.values() if name.casefold() in each.aliases), None
        )


def standards_in(module: ModuleType) -> list[type[RadioStandard]]:
    return plugins.defined_in(module, RadioStandard)


def checked(standard: type[RadioStandard]) -> type[RadioStandard]:
    """Raises InputError for constants that are missing or wrong. The loops trust them all."""
    if not (isinstance(standard, type) and issubclass(standard, RadioStandard)):
        raise InputError.at(ENTRY_POINTS, f"{standard!r} is no subclass of RadioStandard.")
    constants = {
        name: value
        for name, value in inspect.getmembers(standard)
        if name[0].islower() and not inspect.isroutine(value)
    }
    faults = _wrong_values(RadioStandard, constants) or list(_wrong_parts(standard))
    if faults:
        message = f"in the radio standard {standard.__name__}: {' '.join(faults)}"
        raise InputError.at(inspect.getfile(standard), message)
    return standard


class _StrictSpec(Spec):
    model_config = ConfigDict(strict=True, coerce_numbers_to_str=False)


def _wrong_values(kind: type, values: dict[str, Any]) -> list[str]:
    """A sentence for each of the values that does not suit its annotation in `kind`."""
    fields: dict[str, Any] = {
        name: (hint, getattr(kind, name, ...))
        for name, hint in get_type_hints(kind, include_extras=True).items()
        if get_origin(hint) is not ClassVar
    }
    faults = validate(create_model(kind.__name__, __base__=_StrictSpec, **fields), values)
    return [message for _, message in faults] if isinstance(faults, list) else []


def _wrong_parts(standard: type[RadioStandard]) -> Iterator[str]:
    """What is wrong inside its access method and rates, or between its constants."""
    parts = standard.access, *standard.rates, *filter(None, [standard.mesh])
    if faults := [fault for part in parts for fault in _wrong_values(type(part), vars(part))]:
        yield from faults
        return
    for name in (standard.name, *standard.aliases):
        if name != name.casefold():
            yield f"write {quoted(name)} in lower case."
    speeds = [rate.mbps for rate in standard.rates]
    if speeds != sorted(set(speeds)):
        yield "list its rates from the slowest to the fastest, each once."
    if not set(standard.preferred_channels) <= set(standard.channels_mhz):
        yield "each of its preferred_channels must be among its channels_mhz."
    if standard.placeable and not standard.access.wireless:
        yield "a wire has no hubs to place. Set placeable = False."
    if standard.mesh and not isinstance(standard.access, CsmaAccess):
        yield "a mesh needs CsmaAccess."
    try:
        error_table(standard)
    except Exception as error:
        yield f"its errors_per_byte fails: {type(error).__name__}: {error}"
