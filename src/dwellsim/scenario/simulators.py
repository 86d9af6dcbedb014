"""Finds the kinds of simulator: ours, those of installed packages, and those in plug-in files."""

from collections.abc import Iterable
from functools import cached_property
from types import ModuleType
from typing import Annotated

from pydantic import SerializeAsAny

from dwellsim import plugins
from dwellsim.cosim.outside import Outside
from dwellsim.fire import Fire
from dwellsim.simulators import SimulatorSpec
from dwellsim.specs.base import as_its_kind

ENTRY_POINTS = "dwellsim.simulators"
KINDS: list[type[SimulatorSpec]] = [Fire, Outside]

#: A simulator in a scenario.
AnySimulator = SerializeAsAny[Annotated[SimulatorSpec, as_its_kind("simulator")]]


class SimulatorCatalogue:
    def __init__(self, modules: Iterable[ModuleType] = ()) -> None:
        near = [*KINDS, *(kind for module in modules for kind in simulators_in(module))]
        self._near = {kind.type_name(): kind for kind in near}

    @cached_property
    def kinds(self) -> dict[str, type[SimulatorSpec]]:
        """All of them by `type`. Of two with one name, a plug-in file's wins, then ours."""
        installed = plugins.installed(ENTRY_POINTS, simulators_in)
        return {kind.type_name(): kind for kind in installed} | self._near

    def find(self, name: str) -> type[SimulatorSpec] | None:
        return self._near.get(name.casefold()) or self.kinds.get(name.casefold())


def simulators_in(module: ModuleType) -> list[type[SimulatorSpec]]:
    return plugins.defined_in(module, SimulatorSpec)
