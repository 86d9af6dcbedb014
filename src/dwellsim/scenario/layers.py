"""Lists the layers: ours, those in plug-in files, and those of installed packages."""

from collections.abc import Collection, Iterable
from types import ModuleType
from typing import Any

from dwellsim.alerts.evacuation_layer import EvacuationLayer
from dwellsim.alerts.layer import AlertsLayer
from dwellsim.climate.layer import ClimateLayer
from dwellsim.core import plugins
from dwellsim.crowds.layer import CrowdsLayer
from dwellsim.fixtures.layer import FixturesLayer
from dwellsim.fleet.layer import FleetLayer
from dwellsim.nodes.layer import NodesLayer
from dwellsim.people.layer import PeopleLayer
from dwellsim.radio.layer import RadioLayer
from dwellsim.scenario.metrics import MetricsLayer
from dwellsim.scenario.patterns import ForecastLayer
from dwellsim.sensors.layer import SensorsLayer
from dwellsim.simulators.layer import SimulatorsLayer
from dwellsim.world.ending import EndingLayer
from dwellsim.world.layer import Layer

ENTRY_POINTS = "dwellsim.layers"
LayerClass = type[Layer[Any, Any]]

#: Layers are checked and built in this order, which also settles the order of simultaneous
#: messages. A new one goes at the end.
LAYERS: list[LayerClass] = [
    ClimateLayer,
    PeopleLayer,
    FixturesLayer,
    CrowdsLayer,
    SimulatorsLayer,
    SensorsLayer,
    RadioLayer,
    AlertsLayer,
    NodesLayer,
    FleetLayer,
    EndingLayer,
    MetricsLayer,
    ForecastLayer,
    EvacuationLayer,
]


def layers_in(module: ModuleType) -> list[LayerClass]:
    return plugins.defined_in(module, Layer)


def installed_layers(keys: Collection[str] | None = None) -> list[LayerClass]:
    """Those of other packages; with `keys`, only those that have one of them as a section."""
    found: list[LayerClass] = plugins.installed(ENTRY_POINTS, layers_in)
    return [each for each in found if keys is None or not sections_of([each]).isdisjoint(keys)]


def sections_of(layers: Iterable[LayerClass]) -> set[str]:
    return {key for layer in layers for key in layer.sections.known_keys()}
