"""The layer of the weather and the indoor air."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING

from pydantic import Field

from dwellsim.climate.air_without_sensors import AirWithoutSensors
from dwellsim.climate.building import thermal_building
from dwellsim.climate.indoors import IndoorClimate
from dwellsim.climate.results import ClimateResults
from dwellsim.climate.spec import ClimateSpec, ComfortLimits
from dwellsim.climate.weather import DaylightAndRain, Weather
from dwellsim.climate.weather_file import WeatherFile
from dwellsim.core.errors import InputError, quoted
from dwellsim.core.specs import Spec
from dwellsim.core.specs.deferred import Deferred
from dwellsim.core.units import DAY
from dwellsim.messages import topics
from dwellsim.messages.rows import Rows
from dwellsim.world.agents import PersonInfo
from dwellsim.world.builder import WorldBuilder
from dwellsim.world.checking import CheckContext
from dwellsim.world.forms import FormPage, Heading, LayerForms
from dwellsim.world.layer import Layer

if TYPE_CHECKING:
    from dwellsim.world.handover import Handover

_HOME_PEOPLE, _HOME_ROOMS, _SHORT = 10, 20, 7 * DAY


class ClimateSections(Spec):
    """The climate's part of a scenario."""

    climate: Deferred[ClimateSpec] = Field(
        default_factory=ClimateSpec, description="Weather and indoor air."
    )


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


class ClimateLayer(Layer[ClimateSections, list[AirWithoutSensors]]):
    """The weather, and the air of each room. Each is worked out only if something needs it."""

    sections = ClimateSections
    forms = ClimateForms
    results = ClimateResults

    def check(self, context: CheckContext) -> None:
        self.common, rooms = context.spec, context.site.plan.layout.rooms
        for room in self.spec.climate.rooms:
            if room not in rooms:
                context.problems.unknown(("climate", "rooms", room), "room", room, rooms)
        given = self.spec.climate.weather
        self.file = None if given is None else _checked_file(given, context)

    def build(self, builder: WorldBuilder) -> list[AirWithoutSensors]:
        site, climate, common = builder.site, self.spec.climate, self.common
        weather = Weather(climate, common.start, builder.seed, self.file)
        builder.air = partial(
            IndoorClimate,
            climate,
            common.plan,
            site.plan,
            weather,
            site.calendar,
            [_size_of(each) for each in builder.declared.agents.descriptions()],
            list(common.actuators.values()),
            builder.seed,
        )
        builder.later(partial(_add_daylight_and_rain, builder, weather))
        unread: list[AirWithoutSensors] = []
        if _is_wanted_unread(climate, builder):
            builder.later(lambda: unread.extend(_add_air_without_sensors(builder)))
        return unread

    def totals(self, models: list[AirWithoutSensors], end: int) -> Iterable[Rows]:
        return [rows for air in models for rows in air.totals(end)]

    def carry_over(self, models: list[AirWithoutSensors], handover: "Handover") -> None:
        spec, old, site = self.spec.climate, handover.old(self).common, handover.site
        for air in handover.all_of(IndoorClimate):
            actuators = list(old.actuators.values())
            before = thermal_building(spec, old.plan, site.plan, actuators, site.calendar)
            handover.require_same(before.rooms, air.building.rooms, "a room's own heating")
            air.levels.include_new_actuators()
        for outdoors in handover.all_of(DaylightAndRain):
            outdoors.start_at(handover.now)
            handover.restart(outdoors)


def _is_wanted_unread(spec: ClimateSpec, builder: WorldBuilder) -> bool:
    """Long runs of homes are made for their sensors' readings, and should not pay for the air."""
    rooms, people = builder.site.plan.layout.rooms, builder.declared.agents.people
    if spec.simulate != "auto" or not rooms:
        return bool(rooms) and spec.simulate == "always"
    is_home = len(people) <= _HOME_PEOPLE and len(rooms) <= _HOME_ROOMS
    return not is_home or builder.options.length <= _SHORT or spec.limits != ComfortLimits()


def _add_air_without_sensors(builder: WorldBuilder) -> Iterator[AirWithoutSensors]:
    if air := builder.take_air():
        model = builder.add(AirWithoutSensors("air", air, builder.site))
        builder.receive(topics.MOVEMENT, model.movement, builder.declared.agents.person_roles)
        builder.receive(topics.SWITCHES, model.switches)
        builder.receive(topics.ACTUATOR_LEVELS, model.levels)
        builder.receive(topics.LIGHT_LEVELS, model.levels)
        yield model


def _checked_file(given: str, context: CheckContext) -> WeatherFile | None:
    from dwellsim.climate.epw import read_epw

    path, common = ("climate", "weather"), context.spec
    try:
        if not (found := context.files.text(given, path)):
            return None
        file = read_epw(*found)
    except InputError as error:
        context.problems.absorb(error)
        return None
    length = timedelta(microseconds=context.length or 0)
    if not file.place.suits(common.start):
        context.problems.add(
            path,
            f"{quoted(given)} is from a place at UTC{file.place.utc_offset_s / 3600:+g}, so the "
            f"sun would be up at the wrong hours in the time zone {common.timezone}. Give the "
            f"scenario that place's time zone, such as `timezone: {file.place.time_zone()}`.",
        )
    elif missing := file.first_day_missing(common.start, length):
        first, last = (f"{day.day} {day:%B}" for day in file.days[[0, -1]].tolist())
        context.problems.add(
            path,
            f"{quoted(given)} runs from {first} to {last}, and has no weather for "
            f"{missing.day} {missing:%B}. Change `start` or the duration, or use another file.",
        )
    return file


def _size_of(person: PersonInfo) -> float:
    """Their heat, vapour and CO2, as a share of an adult's. Sums of these shares are exact."""
    if person.role == "pet":
        return 0.25
    return 0.625 if person.age is not None and person.age < 12 else 1.0


def _add_daylight_and_rain(builder: WorldBuilder, weather: Weather) -> None:
    if topics.OUTDOORS in builder.receivers:
        model = builder.add(DaylightAndRain("daylight and rain", weather))
        builder.send(topics.OUTDOORS, model.outdoors)
