"""Behaviour models of your own: where things go, and what sensors read."""

from collections.abc import Iterable, Sequence
from types import ModuleType
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import ConfigDict, Field

from dwellsim.core import plugins
from dwellsim.core.specs import Spec
from dwellsim.core.specs.base import words_of

ENTRY_POINTS = "dwellsim.behaviours"
Floats = NDArray[np.float64]


class FleetPlaces(NamedTuple):
    """The subspaces among which some things move."""

    names: Sequence[str]
    latitude: Floats
    longitude: Floats
    #: NaN where it is not known.
    elevation: Floats
    #: The straight distance between each pair.
    metres: Floats


class FleetSamples(NamedTuple):
    """All the sensors of one kind at one instant."""

    seconds: float
    #: By the local clock, such as 13.5.
    hour: float
    latitude: Floats
    longitude: Floats
    #: The last value of each, or NaN.
    previous: Floats
    #: For each a fresh draw from [0, 1).
    chance: Floats


class Behaviour(Spec):
    """The base class of a fleet's plug-in models. Its fields are keys in the scenario."""

    model_config = ConfigDict(validate_default=True)

    type: str = Field(description="The name of a plug-in's class, such as down_hill for DownHill.")

    @classmethod
    def type_name(cls) -> str:
        return "_".join(words_of(cls.__name__))


class MovementModel(Behaviour):
    """A plug-in model that says where things go next."""

    def weights(self, places: FleetPlaces, hour: int) -> ArrayLike:
        """How much a thing at each place (a row) wants to go to each (a column), in this hour."""
        raise NotImplementedError(
            f"{type(self).__name__} needs a method weights(self, places, hour)"
        )


class ReadingModel(Behaviour):
    """A plug-in model that gives the values of a group of sensors."""

    def values(self, samples: FleetSamples) -> ArrayLike:
        """A value for each sensor, or one for all. NaN means no reading. It must keep no state."""
        raise NotImplementedError(f"{type(self).__name__} needs a method values(self, samples)")


class BehaviourCatalogue(plugins.KindCatalogue[Behaviour]):
    """The movement models or the reading models that a scenario may use."""

    def __init__(self, base: type[Behaviour], modules: Iterable[ModuleType] = ()) -> None:
        self.base = base
        super().__init__(k for module in modules for k in plugins.defined_in(module, base))

    def installed(self) -> Iterable[type[Behaviour]]:
        found = plugins.installed(ENTRY_POINTS, behaviours_in)
        return [kind for kind in found if issubclass(kind, self.base)]


def behaviours_in(module: ModuleType) -> list[type[Behaviour]]:
    return plugins.defined_in(module, Behaviour)
