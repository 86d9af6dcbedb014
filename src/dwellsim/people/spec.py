"""The `people` and `routines` parts of a scenario."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from dwellsim.core import limits
from dwellsim.core.categories import Category
from dwellsim.core.specs import Duration, Name, Spec
from dwellsim.core.specs.calendar import WEEKDAYS, Clock, Weekday
from dwellsim.core.specs.deferred import Deferred
from dwellsim.core.specs.episodes import Episodic, When
from dwellsim.core.units import DAY, HOUR
from dwellsim.space.places import NameOrPoint
from dwellsim.space.spec import Floor, TileNumber
from dwellsim.world.relocations import RelocationSpec

_DAYS = {
    "weekdays": WEEKDAYS[:5],
    "weekend": WEEKDAYS[5:],
    "weekends": WEEKDAYS[5:],
    "daily": WEEKDAYS,
}


def pair(given: object) -> object:
    return given if isinstance(given, list | tuple) else [given, given]


def _days(given: object) -> object:
    words = [str(word).casefold() for word in (given if isinstance(given, list) else [given])]
    return [day for w in words for day in _DAYS.get(w, [w[:3] if w.endswith("day") else w])]


_EITHER = BeforeValidator(pair, json_schema_input_type=str | tuple[str, str])
Factor = Annotated[float, Field(ge=0, le=100)]
Clocks = Annotated[tuple[Clock, Clock], _EITHER]
Lengths = Annotated[tuple[Duration, Duration], _EITHER]
Days = Annotated[list[Weekday], BeforeValidator(_days, json_schema_input_type=str | list[str])]
ActivityLabel = Annotated[
    Name | None, Field(description="Its name in the table `activities`. By default, its own name.")
]
ActivityCategory = Annotated[
    Category | None,
    Field(description="Its category in that table. By default, it follows from the label."),
]
DailyChance = Annotated[
    float, Field(ge=0, le=1, description="The probability that it happens on one of its days.")
]
#: The traits that multiply the odds of something.
Tendency = Literal["goes_out", "cooks", "up_at_night", "leaves_open", "eats_on_sofa"]
HouseholdRole = Literal["resident", "visitor", "staff", "pet"]


def check_order(key: str, clocks: tuple[int, int] | None) -> None:
    if clocks and clocks[1] < clocks[0] < clocks[1] + DAY // 2:
        raise ValueError(f"{key} is [earliest, latest]. Swap the two.")


def check_lengths(lengths: tuple[int, int] | None) -> None:
    if lengths and not 0 < lengths[0] <= lengths[1] <= DAY:
        raise ValueError("lasts is [least, most], above 0 and at most 24h.")


class Habit(Spec):
    """One activity of a routine. Times and lengths are drawn anew for each day."""

    start: Clocks | None = Field(
        None,
        description="When it starts: [earliest, latest], or one time. Only a pastime can do "
        "without it.",
    )
    lasts: Lengths | None = Field(None, description="How long: [least, most], or one duration.")
    until: Clocks | None = Field(
        None,
        description="The time at which it ends, on the next day if necessary. Use it instead of "
        "`lasts`.",
    )
    do: Name | None = Field(
        None, description="The macro to run. By default, the macro with the activity's name."
    )
    label: ActivityLabel = None
    category: ActivityCategory = None
    chance: DailyChance = 1
    days: Days = Field(
        list(WEEKDAYS),
        description="The days on which it can happen, such as [mon, thu], weekdays or weekend.",
    )
    weeks: list[Annotated[int, Field(ge=1, le=52)]] = Field(
        [],
        description="The weeks of the routine's `cycle` in which it can happen. By default, all.",
    )
    times: int = Field(
        1,
        ge=1,
        le=100,
        description="How many times a day it happens. They are spread over the range of `start`.",
    )
    rain: Factor = Field(1, description="Multiplies `chance` if it rains when it is due.")
    dark: Factor = Field(1, description="Multiplies `chance` if it is dark then.")
    patience: Duration = Field(
        "2h",
        validate_default=True,
        description="It is dropped if the person is not free this long after its latest start.",
    )
    meal: bool = Field(False, description="Whether the anomaly skipped_meal can skip it.")
    optional: bool = Field(False, description="Leave it out if the plan lacks what it needs.")
    trait: Tendency | None = Field(
        None, description="The person's trait that multiplies the odds of `chance`."
    )
    instead: Name | None = Field(None, description="The macro to run when `chance` rules it out.")
    after: Name | None = Field(
        None, description="It happens only if this activity has begun in the last 12 hours."
    )
    flexible: bool = Field(
        False,
        description="Whether it gives way. It pauses for activities that interrupt. If it has "
        "`lasts`, it also ends when the next activity is due.",
    )
    interrupts: bool = Field(False, description="Whether it interrupts a flexible activity.")
    weight: Factor | None = Field(
        None,
        description="Makes it a pastime. The time between activities is filled with pastimes, "
        "which are drawn by weight.",
    )

    @model_validator(mode="after")
    def _has_one_end(self) -> Self:
        if self.lasts and self.until:
            raise ValueError("it has both lasts and until. Keep one of them.")
        if self.weight is not None and self.until:
            raise ValueError("a pastime takes lasts, not until.")
        check_order("start", self.start)
        check_order("until", self.until)
        check_lengths(self.lasts)
        return self


class RoutineSpec(Spec):
    """Activities from which each day is drawn."""

    like: Name | None = Field(
        None,
        description="A routine to start from. If you name one of its activities again, only the "
        "keys that you give are changed.",
    )
    between: Name | None = Field(
        None, description="The macro and label for all time between activities. By default, relax."
    )
    activities: dict[Name, Deferred[Habit]] = Field(
        {}, max_length=200, description="Activities by name."
    )
    without: list[Name] = Field([], description="Activities of `like` to leave out.")
    cycle: int | None = Field(
        None, ge=1, le=52, description="The number of weeks after which it repeats, as a rota does."
    )


class Anomaly(Episodic):
    """An unusual event. It happens at the first opportunity from its time on."""

    type: Literal["fall", "night_wandering", "skipped_meal", "stove_left_on"] = Field(
        description="What happens."
    )

    @model_validator(mode="after")
    def _has_a_time(self) -> Self:
        if self.at is None and self.every is None:
            raise ValueError("say when, with at or every.")
        return self


class Spell(Episodic):
    """A number of whole days on which someone is ill or away. By default, three."""

    @model_validator(mode="after")
    def _has_a_time_and_whole_days(self) -> Self:
        if self.at is None and self.every is None:
            raise ValueError("say when, with at or every.")
        if (self.lasts or 0) % DAY:
            raise ValueError("lasts must be a whole number of days, such as 2d.")
        if self.every is not None and self.every < DAY:
            raise ValueError("every must be at least 1d.")
        return self


class TraitsSpec(Spec):
    """What sets a person apart from others with their routine. A persona draws those not given."""

    late: float | None = Field(
        None, ge=-4, le=4, description="By how many hours their day is later. Below 0, earlier."
    )
    sleep: float | None = Field(
        None, ge=-3, le=3, description="How many hours longer they sleep. Below 0, shorter."
    )
    irregular: Annotated[Duration, Field(le=3 * HOUR)] | None = Field(
        None,
        description="How much their times vary from day to day, as a standard deviation.",
    )
    restless: float | None = Field(
        None, ge=0.05, le=20, description="Multiplies the rate of their small movements."
    )
    goes_out: Factor | None = Field(None, description="Multiplies the odds of their outings.")
    cooks: Factor | None = Field(None, description="Multiplies the odds that they cook.")
    up_at_night: Factor | None = Field(
        None, description="Multiplies the odds that they get up during the night."
    )
    leaves_open: Factor | None = Field(
        None, description="Multiplies the odds that they leave a door or a cupboard open."
    )
    eats_on_sofa: Factor | None = Field(
        None, description="Multiplies the odds that they eat a meal of their own on the sofa."
    )
    stays_out: float | None = Field(
        None, ge=-4, le=4, description="By how many hours they come home later from work."
    )


class Drift(Spec):
    """A change from one routine to another. It goes by whole local days."""

    type: Literal["sudden", "gradual", "recurring", "incremental"] = Field(
        description="How the routine changes."
    )
    to: Name = Field(description="The routine to change to.")
    at: When = Field(
        description="The change begins at the first midnight at or after this time or duration."
    )
    lasts: Duration | None = Field(
        None, description="How long a gradual or incremental change, or a recurring spell, takes."
    )
    every: Duration | None = Field(
        None, description="For a recurring drift: the time from one spell to the next."
    )

    @model_validator(mode="after")
    def _has_what_its_type_needs(self) -> Self:
        for key, needed in (("lasts", self.type != "sudden"), ("every", self.type == "recurring")):
            value = getattr(self, key)
            if (value is not None) != needed:
                raise ValueError(f"{self.type} drift {'needs' if needed else 'takes no'} {key}.")
            if needed and (not value or value % DAY):
                raise ValueError(f"{key} must be a whole number of days, such as 7d.")
        if self.every and self.lasts and self.every <= self.lasts:
            raise ValueError("every must be longer than lasts.")
        return self


class PersonSpec(RelocationSpec):
    """Someone who runs their script, if they have one, and then lives by their routine."""

    count: int | None = Field(
        None,
        ge=0,
        le=limits.ENTITIES,
        description="Makes the entry a group of this many people, named NAME1, NAME2 and so on.",
    )
    speed: float | None = Field(
        None,
        ge=0.01,
        le=100,
        description="Walking speed in m/s. By default it is drawn for their persona, or else 1.",
    )
    speed_spread: float | None = Field(
        None,
        ge=0,
        le=1,
        description="How much the speed varies from walk to walk. At 0.2, it varies by about 20 %. "
        "By default 0.1 if their speed is drawn, and otherwise 0.",
    )
    at: NameOrPoint | None = Field(
        None,
        description="Where they start: the name of an object or room, or [x, y] in metres. "
        "By default, the middle of the first room.",
    )
    tile: tuple[TileNumber, TileNumber] | None = Field(
        None, description="The tile on which they start, as [column, row]. Use it instead of `at`."
    )
    floor: Floor = 0
    script: str | None = Field(None, description="An AIL file beside the scenario, or AIL itself.")
    routine: Name | None = Field(None, description="A persona, or one of `routines`.")
    traits: Deferred[TraitsSpec] | None = Field(None, description="Their lasting habits.")
    role: HouseholdRole | None = Field(
        None, description="What they are in the building. By default, that of their persona."
    )
    age: int | None = Field(
        None, ge=0, le=130, description="In years. By default, one that is usual for their persona."
    )
    household: Name | None = Field(
        None,
        description="People of one household share dinner and the care of children. By default, "
        "residents who use the same stove are one.",
    )
    ill: list[Deferred[Spell]] = Field(
        [], max_length=1_000, description="The days on which they are ill."
    )
    away: list[Deferred[Spell]] = Field(
        [], max_length=1_000, description="The days on which they travel."
    )
    anomalies: list[Deferred[Anomaly]] = Field([], max_length=1_000, description="Rare events.")
    drift: list[Deferred[Drift]] = Field(
        [], max_length=100, description="Changes of routine, in order."
    )
    joins: When | None = Field(None, description="When they turn up; by default, at the start.")
    members: dict[Name, Deferred[RelocationSpec]] = Field(
        {},
        max_length=limits.ENTITIES,
        description="Those of a group who are moved or removed, by name.",
    )

    @model_validator(mode="after")
    def _starts_in_one_place(self) -> Self:
        if self.at is not None and self.tile is not None:
            raise ValueError("it has both at and tile. Keep one of them.")
        if self.drift and self.routine is None:
            raise ValueError("drift needs a routine to drift from.")
        if (self.ill or self.away) and self.routine is None:
            raise ValueError(f"{'ill' if self.ill else 'away'} needs a routine.")
        if self.members and self.count is None:
            raise ValueError("members needs a count.")
        return self
