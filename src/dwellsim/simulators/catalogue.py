"""Finds the kinds of simulator: ours, those of installed packages, and those in plug-in files."""

from collections.abc import Iterable
from types import ModuleType

from dwellsim.core import plugins
from dwellsim.simulators import SimulatorSpec
from dwellsim.simulators.fire import Fire
from dwellsim.simulators.outside.model import Outside

ENTRY_POINTS = "dwellsim.simulators"
KINDS: list[type[SimulatorSpec]] = [Fire, Outside]


class SimulatorCatalogue(plugins.KindCatalogue[SimulatorSpec]):
    """The kinds of simulator that a scenario may use."""

    in_schema = True

    def __init__(self, modules: Iterable[ModuleType] = ()) -> None:
        super().__init__([*KINDS, *(kind for module in modules for kind in simulators_in(module))])

    def installed(self) -> Iterable[type[SimulatorSpec]]:
        return plugins.installed(ENTRY_POINTS, simulators_in)


def simulators_in(module: ModuleType) -> list[type[SimulatorSpec]]:
    return plugins.defined_in(module, SimulatorSpec)
