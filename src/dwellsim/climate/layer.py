"""The layer of the weather and the indoor air."""

from functools import partial

from pydantic import Field

from dwellsim.climate.indoors import IndoorClimate
from dwellsim.climate.spec import ClimateSpec
from dwellsim.climate.weather import DaylightAndRain, Weather
from dwellsim.core.specs import Spec
from dwellsim.messages import topics
from dwellsim.world.agents import PersonInfo
from dwellsim.world.builder import WorldBuilder
from dwellsim.world.checking import CheckContext
from dwellsim.world.forms import FormPage, Heading, LayerForms
from dwellsim.world.layer import Layer


class ClimateSections(Spec):
    """The climate's part of a scenario."""

    climate: ClimateSpec = Field(default_factory=ClimateSpec, description="Weather and indoor air.")


class ClimateForms(LayerForms):
    """The studio's forms for the climate."""

    pages = (
        FormPage(
            Heading.BUILDING,
            "Climate",
            "climate",
            "Weather and indoor air. Fill in only what should differ.",
            rank=2,
        ),
    )


class ClimateLayer(Layer[ClimateSections, None]):
    """The weather, and the air of each room. Each is worked out only if something needs it."""

    sections = ClimateSections
    forms = ClimateForms

    def check(self, context: CheckContext) -> None:
        self.common, rooms = context.spec, context.site.plan.layout.rooms
        for room in self.spec.climate.rooms:
            if room not in rooms:
                context.problems.unknown(("climate", "rooms", room), "room", room, rooms)

    def build(self, builder: WorldBuilder) -> None:
        site, climate, common = builder.site, self.spec.climate, self.common
        weather, actuators = Weather(climate, common.start, builder.seed), common.actuators.values()
        builder.air = partial(
            IndoorClimate,
            climate,
            common.plan,
            site.plan,
            weather,
            site.calendar,
            [_size_of(each) for each in builder.declared.agents.descriptions()],
            list(actuators),
            builder.seed,
        )
        builder.later(partial(_add_daylight_and_rain, builder, weather))


def _size_of(person: PersonInfo) -> float:
    """Their heat, vapour and CO2, as a share of an adult's. Sums of these shares are exact."""
    if person.role == "pet":
        return 0.25
    return 0.625 if person.age is not None and person.age < 12 else 1.0


def _add_daylight_and_rain(builder: WorldBuilder, weather: Weather) -> None:
    if topics.OUTDOORS in builder.receivers:
        model = builder.add(DaylightAndRain("daylight and rain", weather))
        builder.send(topics.OUTDOORS, model.outdoors)
