"""A scenario that has been checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from dwellsim.core.errors import KeyPath, Problem, SourceLocation
from dwellsim.fleet.layer import FleetLayer
from dwellsim.messages.tables import TABLES, Table
from dwellsim.nodes.checked import CheckedNodes
from dwellsim.nodes.layer import NodesLayer
from dwellsim.people.layer import PeopleLayer
from dwellsim.people.person import Person
from dwellsim.scenario.layers import LayerClass
from dwellsim.scenario.spec import ScenarioSpec
from dwellsim.sensors.layer import SensorsLayer
from dwellsim.sensors.mounting import MountedSensor
from dwellsim.space import Footprint, Plan
from dwellsim.space.site import Site
from dwellsim.world.declarations import Declarations
from dwellsim.world.layer import Layer

if TYPE_CHECKING:
    from dwellsim.fleet.checks import CheckedFleet

AnyLayer = TypeVar("AnyLayer", bound=Layer[Any, Any])


class ScenarioSource(NamedTuple):
    """What a scenario was loaded from, so that it can be loaded again with other settings."""

    file: Path
    text: str
    script: Path | None
    settings: Mapping[str, object]
    plugins: tuple[Path, ...]
    duration: str | timedelta | None
    #: The text of each file that it names, by full path.
    texts: Mapping[Path, str] = {}


@dataclass(frozen=True, repr=False)
class Scenario:
    """A checked scenario. It holds no state of a run, so it can be run any number of times."""

    name: str
    file: str
    source: ScenarioSource
    spec: ScenarioSpec
    parameters: dict[str, Any]
    site: Site
    layers: Sequence[Layer[Any, Any]]
    #: What the layers know of one another.
    declared: Declarations
    #: The text of each file that it names, except scripts.
    file_texts: dict[str, str]
    #: Which of those files each key names.
    file_references: dict[KeyPath, str]
    #: The catalogues of kinds that it was checked against, including those of plug-ins.
    kinds: Mapping[str, Any]
    #: Its events and conditions that can never happen, each with where it is declared.
    impossible: list[tuple[KeyPath | SourceLocation, Problem]] = field(default_factory=list)
    #: For each sensor that comes from an entry with `rooms`, the name of that entry.
    sensor_entries: Mapping[str, str] = field(default_factory=dict)
    #: The sensors that the file does not list, and that one of its devices holds.
    unlisted_sensors: set[str] = field(default_factory=set)

    def __repr__(self) -> str:
        return f"<Scenario {self.name!r}, from {self.file}>"

    def _repr_html_(self) -> str:
        """Draw it in a notebook. `export` depends on this package, so it is imported late."""
        return str(resolve_name("dwellsim.export.notebook:scenario_html")(self))

    def layer(self, kind: type[AnyLayer]) -> AnyLayer:
        """The layer of that class, which holds its checked part of this scenario."""
        for layer in self.layers:
            if isinstance(layer, kind):
                return layer
        raise KeyError(f"This scenario has no {kind.__name__}.")

    def warnings(self) -> list[str]:
        """What can run, but is probably not what was meant."""
        return [each for layer in self.layers for each in layer.warnings(self.spec.seed)]

    def without(self, *kinds: LayerClass) -> "Scenario":
        """The same scenario, but those layers take no part in its runs."""
        return replace(self, layers=[each for each in self.layers if not isinstance(each, kinds)])

    def with_layer(self, new: Layer[Any, Any]) -> "Scenario":
        """The same scenario, with a changed copy in place of one of its layers."""
        return replace(self, layers=[new if type(new) is type(old) else old for old in self.layers])

    @property
    def tables(self) -> dict[str, Table]:
        """The tables of its runs, by name."""
        return TABLES | {table.name: table for layer in self.layers for table in layer.tables}

    @property
    def plan(self) -> Plan:
        return self.site.plan

    @property
    def objects(self) -> Mapping[str, Footprint]:
        return self.site.objects

    @property
    def sensors(self) -> list[MountedSensor]:
        return self.layer(SensorsLayer).sensors

    @property
    def people(self) -> list[Person]:
        return self.layer(PeopleLayer).people

    @property
    def nodes(self) -> CheckedNodes:
        return self.layer(NodesLayer).nodes

    @property
    def fleet(self) -> "CheckedFleet | None":
        return self.layer(FleetLayer).fleet
