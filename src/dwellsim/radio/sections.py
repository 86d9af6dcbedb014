"""The radios' top-level keys in a scenario."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from dwellsim.core import limits
from dwellsim.core.specs import Name, Spec
from dwellsim.core.specs.deferred import Deferred, deferred_spec
from dwellsim.lorawan.spec import LorawanSpec
from dwellsim.messages.radio import Propagation
from dwellsim.world.sections import Section

if TYPE_CHECKING:
    from dwellsim.radio.spec import DroneSpec, RadioSpec
else:
    DroneSpec = deferred_spec("dwellsim.radio.spec:DroneSpec")
    RadioSpec = deferred_spec("dwellsim.radio.spec:RadioSpec")


class PropagationSpec(Spec):
    """How signals weaken. The walls, floors and furniture of the plan come on top of this."""

    exponent: float = Field(
        2,
        ge=1,
        le=6,
        description="The path-loss exponent. Use about 3 for a plan that lacks its inner walls.",
    )
    shadowing: float = Field(
        3,
        ge=0,
        le=20,
        description="The standard deviation of shadowing in dB, where there is a line of sight.",
    )
    obstructed_shadowing: float = Field(
        8,
        ge=0,
        le=20,
        description="The standard deviation of shadowing in dB, where there is no line of sight.",
    )
    fading: bool = Field(True, description="Whether Rayleigh fading is drawn for each frame.")
    coverage: dict[str, Annotated[float, Field(ge=-150, le=0)]] = Field(
        {},
        description="For each type of radio, the mean signal in dBm from which a place counts as "
        "covered, such as `{wifi: -70}`. The default depends on the type.",
    )

    def settings(self) -> Propagation:
        numbers = float(self.exponent), float(self.shadowing), float(self.obstructed_shadowing)
        return Propagation(*numbers, self.fading)


class RadioSections(Spec):
    """The radios' part of a scenario."""

    radios: Annotated[dict[Name, RadioSpec], Section.REFERRED_TO, Section.STANDS_ALONE] = Field(
        {}, max_length=limits.RADIOS, description="Radios and wires by name."
    )
    propagation: Annotated[Deferred[PropagationSpec], Section.OF_PLAN] = Field(
        default_factory=PropagationSpec, description="How radio signals weaken."
    )
    lorawan: Deferred[LorawanSpec] = Field(
        default_factory=LorawanSpec, description="The network of the radios of the type `lorawan`."
    )
    drones: Annotated[dict[Name, DroneSpec], Section.REFERRED_TO] = Field(
        {}, max_length=1_000, description="Drones by name."
    )
