"""The `fleet` part of a scenario. The defaults are the constants of WoTSim."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, SerializeAsAny, model_validator

from dwellsim.core import limits
from dwellsim.core.conditions import Number
from dwellsim.core.distributions import Delay, checked_by, parse_delay, parse_distribution
from dwellsim.core.specs import Duration, Name, Spec
from dwellsim.core.specs.base import Names, Text, as_its_kind, listed
from dwellsim.core.specs.calendar import Clock
from dwellsim.core.specs.durations import Period
from dwellsim.core.units import SECOND
from dwellsim.fleet.behaviours import MovementModel, ReadingModel
from dwellsim.fleet.radio_spec import FleetLorawanSpec, FleetRadioKey, Latitude, Longitude
from dwellsim.fleet.value_tables import parse_values

Texts = Annotated[list[Text], BeforeValidator(listed, json_schema_input_type=str | list[str])]
Chance = Annotated[float, Field(ge=0, le=1)]
_FEW = Field(max_length=1_000)


def _some_hour(factors: list[float]) -> list[float]:
    if len(factors) != 24 or not any(factors):
        raise ValueError("give 24 factors, one for each hour from midnight, and not all 0.")
    return factors


Hourly = Annotated[list[Annotated[float, Field(ge=0, le=1e6)]], AfterValidator(_some_hour)]


class ContactDetails(Spec):
    """Who is responsible for a place, thing or sensor."""

    name: Text | None = Field(None, description="The name of an organisation or a person.")
    role: Text = Field("operator", description="Such as owner or manufacturer.")
    email: Text | None = Field(None, description="An address.")
    phone: Text | None = Field(None, description="A number.")
    url: Text | None = Field(None, description="A web page.")


class Described(Spec):
    """What every level has. In a text, `{n}`, `{place}`, `{1..9}` and `{street}` are filled in."""

    name: Texts = Field(
        [], description="Its display name. If you give a list, the members take its items in turn."
    )
    description: Texts = Field(
        [], description="Its description. If you give a list, the members take its items in turn."
    )
    keywords: Texts = Field([], description="Words for search engines.")
    category: Text | None = Field(None, description="Its class; by default, the group's name.")
    characteristics: Annotated[dict[Name, Text], Field(max_length=100)] = Field(
        {}, description="Texts by name, such as {colour: red}."
    )
    contact: ContactDetails | None = Field(
        None, description="Who is responsible for it. By default, the contact of the level above."
    )


class DailyProfile(Spec):
    """A cosine over the local day that is added to the readings."""

    amplitude: Number = Field(description="In the sensor's unit.")
    peak: Clock = Field("15:00", validate_default=True, description="When it is highest.")


class FleetSensor(Described):
    """A sensor of each thing or place in a group. It is named OWNER.SENSOR."""

    property: Name | None = Field(
        None, description="What it observes; by default, its name. `location` is a GPS."
    )
    unit: Text | None = Field(None, description="The unit of its readings, such as °C.")
    distribution: Annotated[str, checked_by(parse_values)] | None = Field(
        None,
        description="The distribution of its readings, such as normal(20, 3). By default it is "
        "uniform from `min` to `max`, or over a span of 1.",
    )
    min: Number | None = Field(None, description="The least reading.")
    max: Number | None = Field(None, description="The greatest value allowed.")
    decimals: int | None = Field(
        None,
        ge=0,
        le=9,
        description="The decimal places of a reading. By default 2, or more for a narrow range.",
    )
    correlation: Period | None = Field(
        None, description="The time in which the correlation of two readings falls to 1/e."
    )
    daily: DailyProfile | None = Field(
        None, description="A swing over the day, added to each reading."
    )
    falls: Annotated[float, Field(gt=0, le=1e12)] | None = Field(
        None,
        description="Makes the value a stock that falls by this much a day, and is refilled when "
        "it reaches `min`.",
    )
    fit: str | None = Field(
        None, description="A CSV file with a real time series that the readings imitate."
    )
    column: Name | None = Field(
        None, description="The column of the `fit` file, if it has several."
    )
    fuses: Names = Field(
        [],
        description="The sensors whose readings it combines: those of the same owner, or "
        "GROUP.SENSOR for the things at a place.",
    )
    by: Literal["mean", "min", "max", "sum", "count"] = Field(
        "mean", description="How their latest readings are fused."
    )
    model: SerializeAsAny[Annotated[ReadingModel, as_its_kind("reading model")]] | None = Field(
        None, description="A plug-in that gives the readings, as {type: NAME, …}."
    )
    period: Period = Field("60s", validate_default=True, description="The time between samples.")
    first_sample: Duration = Field(
        "1s",
        validate_default=True,
        description="The time from its appearance to its first sample. A sensor with `fuses` "
        "waits for a whole period.",
    )
    tolerance: Annotated[Number, Field(ge=0)] | None = Field(
        None, description="It sends a sample only if that is further than this from the prediction."
    )
    prediction: Literal["last", "trend"] = Field(
        "last",
        description="For `tolerance`: `last` predicts the last reading sent, and `trend` extends "
        "the line through the last two.",
    )
    heartbeat: Period | None = Field(
        None, description="For `tolerance`: the longest time for which it stays silent."
    )
    failure: Chance = Field(0.01, description="The probability that it fails after a sample.")
    fails_after: Delay = Field(
        "exponential(200s)", description="The time from its last sample to the failure."
    )
    repair: Delay = Field(
        "exponential(1000s)", description="The time from the failure to the repair."
    )
    after: Delay = Field("0s", description="It appears this long after its owner.")
    lifetime: Delay | None = Field(None, description="It retires this long after it appeared.")

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        sources = [
            key for key in ("distribution", "falls", "fit", "fuses", "model") if getattr(self, key)
        ]
        if len(sources) > 1:
            raise ValueError(f"it has both {sources[0]} and {sources[1]}. Keep one of them.")
        if self.min is not None and self.max is not None and self.min >= self.max:
            raise ValueError("min must be less than max.")
        if self.falls and self.max is None:
            raise ValueError("a stock that falls needs a max to be refilled to.")
        drawn = not sources or sources[0] in ("distribution", "fit")
        if not drawn and (self.correlation or self.daily):
            raise ValueError(f"with {sources[0]}, it takes no correlation or daily.")
        if self.heartbeat and self.tolerance is None:
            raise ValueError("a heartbeat needs a tolerance.")
        return self


class PlaceSpec(Described):
    """A zone or a space, or a group of them."""

    count: int | None = Field(
        None, ge=0, le=limits.PLACES, description="Make this many: NAME1, NAME2, …"
    )
    parent: Name | None = Field(
        None,
        alias="in",
        description="The place on the level above that holds it, or a group to spread it over. By "
        "default, the first such place.",
    )
    latitude: Latitude | None = Field(
        None, description="Degrees north. By default, the latitude of the level above."
    )
    longitude: Longitude | None = Field(
        None, description="Degrees east. By default, the longitude of the level above."
    )
    elevation: Number | None = Field(
        None, description="In metres. By default, the elevation of the level above."
    )
    radius: float | None = Field(
        None,
        ge=0,
        le=5e6,
        description="Metres within which a group is scattered; by default 2,000.",
    )
    feature_class: Text | None = Field(None, description="Its GeoNames feature class, such as P.")
    feature_code: Text | None = Field(None, description="Its GeoNames feature code, such as PPLA.")
    address: Text | None = Field(None, description="Its address, or the name of its location.")
    domain: Text | None = Field(None, description="Its web domain.")
    sensors: Annotated[dict[Name, FleetSensor], _FEW] = Field(
        {}, description="The sensors that are fixed to it, by name."
    )
    radio: FleetRadioKey = None


class SubspaceSpec(PlaceSpec):
    """A subspace holds things. It has all the keys of a space too."""

    seats: Annotated[str, checked_by(parse_distribution)] | None = Field(
        None,
        description="How many things it can hold: a number or a distribution. By default there is "
        "no limit.",
    )
    file: str | None = Field(
        None, description="A GeoJSON file with a point for each subspace of the group."
    )
    attraction: Hourly | None = Field(
        None,
        description="24 factors, one for each local hour, on how likely things are to go there.",
    )
    stops: Names = Field(
        [], description="Makes it a route. Give its stops, or a group from which they are picked."
    )
    length: int = Field(6, ge=2, le=1_000, description="How many stops are picked.")

    @model_validator(mode="after")
    def _is_counted_once(self) -> Self:
        if self.file and self.count is not None:
            raise ValueError("it has both file and count. Keep one of them.")
        return self


class Arrivals(Spec):
    """Further things, which appear during the run."""

    count: int = Field(ge=1, le=limits.THINGS, description="How many, at the most.")
    every: Delay = Field(description="The gap between two, such as exponential(10s).")


class ThingSpec(Described):
    """A group of things. A duration may be a distribution, such as `weibull(200s, 1.5)`."""

    count: int | None = Field(
        None,
        ge=0,
        le=limits.THINGS,
        description="How many there are at the start, named NAME1, NAME2, … By default one, or as "
        "many as its data files say.",
    )
    arrivals: Arrivals | None = Field(
        None, description="Further things that appear during the run."
    )
    lifetime: Delay | None = Field(
        None, description="It retires at its first stop after this much time."
    )
    places: Names = Field(
        [],
        alias="in",
        description="The subspaces, or groups of them, that it uses. By default, all.",
    )
    via: Name | None = Field(
        None,
        description="The subspace that it belongs to during a trip. For `route`, the route or "
        "group of routes.",
    )
    movement: Literal["uniform", "near", "route", "still"] = Field(
        "uniform",
        description="Where it goes. `uniform` picks any subspace, `near` prefers near ones, "
        "`route` follows `via`, and `still` stays.",
    )
    reach: float = Field(
        1_500,
        gt=0,
        le=1e8,
        description="For `near`: the distance in metres at which a subspace is 1/e times as "
        "likely to be picked.",
    )
    timetable: str | None = Field(None, description="For `route`: a JSON file of services.")
    model: SerializeAsAny[Annotated[MovementModel, as_its_kind("movement model")]] | None = Field(
        None, description="A plug-in that says where it goes, as {type: NAME, …}."
    )
    speed: float | None = Field(
        None,
        ge=0.01,
        le=1_000,
        description="In m/s. If it is given, a trip takes its length divided by this.",
    )
    rush: Hourly | None = Field(
        None,
        description="24 factors, one for each local hour. A higher factor makes stays end sooner.",
    )
    stay: Delay = Field("exponential(500s)", description="How long it stays in a subspace.")
    retry: Delay = Field(
        "exponential(10s)",
        description="How long it takes to try again, after finding a subspace full.",
    )
    leg: Delay = Field(
        "exponential(200s)",
        description="How long each online leg of a trip takes, if there is no `speed`.",
    )
    offline: Delay = Field(
        "exponential(200s)", description="How long an offline leg takes, if there is no `speed`."
    )
    disconnect: Chance = Field(0.1, description="The chance that it goes offline on a trip.")
    reconnect: Chance = Field(0.2, description="The chance that it then comes back on the way.")
    uptime: Delay | None = Field(
        None,
        description="For `still`: how long it stays online before it goes offline for the time "
        "`offline`.",
    )
    through: Name | None = Field(
        None,
        description="A group of gateways, which are assigned to the things in turn. A thing is "
        "online only while its gateway is.",
    )
    sensors: Annotated[dict[Name, FleetSensor], _FEW] = Field(
        {}, description="The sensors that each thing has, by name."
    )
    radio: FleetRadioKey = None

    @model_validator(mode="after")
    def _suits_its_movement(self) -> Self:
        for key, movement in (("timetable", "route"), ("uptime", "still"), ("model", "uniform")):
            if getattr(self, key) and self.movement != movement:
                raise ValueError(f"{key} goes with movement: {movement}.")
        if self.movement == "route" and not self.via:
            raise ValueError("name its routes, with via.")
        trip = ("stay",) if self.speed else ("stay", "leg")
        for keys in (("retry",), ("uptime", "offline") if self.uptime else trip):
            if sum(parse_delay(getattr(self, key)).mean() for key in keys) < SECOND:
                raise ValueError(f"{' plus '.join(keys)} must be at least 1s on average.")
        if self.timetable and (self.count is not None or self.arrivals or self.rush):
            raise ValueError(
                "a timetable says how many there are and when they go. Take the rest out."
            )
        return self


class FleetSpec(Spec):
    """A fleet, in five levels: zones hold spaces, spaces subspaces, subspaces things, and things
    sensors.
    """

    zones: Annotated[dict[Name, PlaceSpec], _FEW] = Field(
        {}, description="Zones by name. By default there is one."
    )
    spaces: Annotated[dict[Name, PlaceSpec], _FEW] = Field(
        {}, description="Spaces by name. By default there is one."
    )
    subspaces: Annotated[dict[Name, SubspaceSpec], Field(max_length=limits.PLAN_PARTS)] = Field(
        min_length=1, description="Groups of subspaces by name."
    )
    things: Annotated[dict[Name, ThingSpec], _FEW] = Field(
        {}, description="Groups of things by name."
    )
    words: Annotated[dict[Name, Annotated[Texts, Field(min_length=1)]], _FEW] = Field(
        {},
        description="Lists of words, by name. In a text, `{NAME}` is replaced by a word from that "
        "list.",
    )
    streets: str | None = Field(None, description="A GeoJSON file of lines, along which things go.")
    lorawan: FleetLorawanSpec | None = Field(
        None, description="The network of the things and places that have a `radio`."
    )
