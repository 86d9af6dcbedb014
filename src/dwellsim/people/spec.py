"""The `people` and `routines` parts of a scenario."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from dwellsim.core.specs import Duration, Name, Spec
from dwellsim.core.specs.calendar import WEEKDAYS, Clock, Weekday
from dwellsim.core.specs.episodes import Episodic, When
from dwellsim.core.units import DAY
from dwellsim.space.places import NameOrPoint
from dwellsim.space.spec import Floor, TileNumber
from dwellsim.world.relocations import RelocationSpec

_DAYS = {
    "weekdays": WEEKDAYS[:5],
    "weekend": WEEKDAYS[5:],
    "weekends": WEEKDAYS[5:],
    "daily": WEEKDAYS,
}


def _pair(given: object) -> object:
    return given if isinstance(given, list | tuple) else [given, given]


def _days(given: object) -> object:
    words = [str(word).casefold() for word in (given if isinstance(given, list) else [given])]
    return [day for w in words for day in _DAYS.get(w, [w[:3] if w.endswith("day") else w])]


_EITHER = BeforeValidator(_pair, json_schema_input_type=str | tuple[str, str])
Factor = Annotated[float, Field(ge=0, le=100)]


class Habit(Spec):
    """One activity of a routine. Times and lengths are drawn anew for each day."""

    start: Annotated[tuple[Clock, Clock], _EITHER] | None = Field(
        None, description="When it starts: [earliest, latest], or one time. Required."
    )
    lasts: Annotated[tuple[Duration, Duration], _EITHER] | None = Field(
        None, description="How long: [least, most], or one duration."
    )
    until: Annotated[tuple[Clock, Clock], _EITHER] | None = Field(
        None,
        description="The time at which it ends, on the next day if necessary. Use it instead of "
        "`lasts`.",
    )
    do: Name | None = Field(
        None, description="The macro to run. By default, the macro with the activity's name."
    )
    label: Name | None = Field(
        None, description="Its name in the table `activities`. By default, its own name."
    )
    chance: float = Field(
        1, ge=0, le=1, description="The probability that it happens on one of its days."
    )
    days: Annotated[
        list[Weekday], BeforeValidator(_days, json_schema_input_type=str | list[str])
    ] = Field(
        list(WEEKDAYS),
        description="The days on which it can happen, such as [mon, thu], weekdays or weekend.",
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

    @model_validator(mode="after")
    def _has_one_end(self) -> Self:
        if self.lasts and self.until:
            raise ValueError("it has both lasts and until. Keep one of them.")
        for key, pair in (("start", self.start), ("until", self.until)):
            if pair and pair[1] < pair[0] < pair[1] + DAY // 2:
                raise ValueError(f"{key} is [earliest, latest]. Swap the two.")
        if self.lasts and not 0 < self.lasts[0] <= self.lasts[1] <= DAY:
            raise ValueError("lasts is [least, most], above 0 and at most 24h.")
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
    activities: dict[Name, Habit] = Field({}, max_length=200, description="Activities by name.")
    without: list[Name] = Field([], description="Activities of `like` to leave out.")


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

    speed: float = Field(1.0, ge=0.01, le=100, description="Walking speed in m/s.")
    speed_spread: float = Field(
        0,
        ge=0,
        le=1,
        description="How much the speed varies from walk to walk. At 0.2, it varies by about 20 %.",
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
    anomalies: list[Anomaly] = Field([], max_length=1_000, description="Rare events.")
    drift: list[Drift] = Field([], max_length=100, description="Changes of routine, in order.")
    joins: When | None = Field(None, description="When they turn up; by default, at the start.")

    @model_validator(mode="after")
    def _starts_in_one_place(self) -> Self:
        if self.at is not None and self.tile is not None:
            raise ValueError("it has both at and tile. Keep one of them.")
        if self.drift and self.routine is None:
            raise ValueError("drift needs a routine to drift from.")
        return self
