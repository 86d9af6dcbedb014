"""The whole scenario file: its parameters, the common keys, and each layer's sections."""

from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any, cast

from pydantic import BeforeValidator, Field, create_model, field_validator

from dwellsim.core.specs import Name, Spec
from dwellsim.scenario.layers import LAYERS, LayerClass
from dwellsim.world.sections import CommonSections

FORMAT = 1


class Parameter(Spec):
    """A value that each run may set. `$name` stands for it. `name: 3` is short for a default."""

    default: Any = Field(
        None,
        description="Its value if it is not set. With no default, each key that uses it keeps its "
        "own default.",
    )
    min: str | None = Field(None, description="The least number or duration allowed.")
    max: str | None = Field(None, description="The greatest value allowed.")
    choices: list[str] | None = Field(None, description="The only values allowed.")
    about: str | None = Field(None, description="What it means.")


_Declared = Parameter | str | bool | list[Any]


def _spelled_out(given: object) -> object:
    return given if isinstance(given, dict) else {"default": given}


class ParametersSpec(Spec):
    """The part of a scenario that is checked before the rest, since the rest depends on it."""

    format: int = Field(FORMAT, ge=1, description="The version of this file format.")
    parameters: dict[
        Name, Annotated[Parameter, BeforeValidator(_spelled_out, json_schema_input_type=_Declared)]
    ] = Field({}, description="Parameters by name.")

    @field_validator("format")
    @classmethod
    def _is_not_from_the_future(cls, version: int) -> int:
        if version > FORMAT:
            raise ValueError(f"version {version} is newer than this dwellsim reads. Upgrade it.")
        return version


def spec_class(layers: Iterable[LayerClass]) -> "type[ScenarioSpec]":
    """The class of a scenario that has these layers. Its keys are in their order."""
    return _joined(*(layer.sections for layer in layers if layer.sections.model_fields))


@lru_cache(maxsize=32)
def _joined(*sections: Any) -> "type[ScenarioSpec]":
    bases: tuple[Any, ...] = (*reversed(sections), CommonSections, ParametersSpec)
    about = "A scenario. It needs a `plan`, unless it has only `nodes`, `radios` or a `fleet`."
    return cast("type[ScenarioSpec]", create_model("ScenarioSpec", __base__=bases, __doc__=about))


if TYPE_CHECKING:
    from dwellsim.alerts.layer import AlertsSections
    from dwellsim.climate.layer import ClimateSections
    from dwellsim.crowds.layer import CrowdsSections
    from dwellsim.fleet.layer import FleetSections
    from dwellsim.nodes.layer import NodesSections
    from dwellsim.people.layer import PeopleSections
    from dwellsim.radio.sections import RadioSections
    from dwellsim.scenario.metrics import MetricsSections
    from dwellsim.scenario.patterns import ForecastSections
    from dwellsim.sensors.layer import SensorsSections
    from dwellsim.simulators.layer import SimulatorsSections
    from dwellsim.world.ending import EndingSections

    class ScenarioSpec(
        ClimateSections,
        PeopleSections,
        CrowdsSections,
        SimulatorsSections,
        SensorsSections,
        RadioSections,
        AlertsSections,
        NodesSections,
        FleetSections,
        EndingSections,
        MetricsSections,
        ForecastSections,
        CommonSections,
        ParametersSpec,
    ):
        """A whole scenario, for type checkers. Add a layer only if other code reads its keys."""

else:
    ScenarioSpec = spec_class(LAYERS)
