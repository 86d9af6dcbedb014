"""The `crowds` part of a scenario."""

from typing import Annotated, Literal, Self

from pydantic import Field, WithJsonSchema, model_validator

from dwellsim.core import limits
from dwellsim.core.distributions import (
    BETA,
    BINOMIAL,
    GAMMA,
    POISSON,
    Delay,
    Distribution,
    checked_by,
    parse_distribution,
)
from dwellsim.core.specs import Name, Spec
from dwellsim.space.places import Places
from dwellsim.world.relocations import RelocationSpec

SLOWEST_M_S, FASTEST_M_S = 0.1, 10.0


def parse_speed(text: str) -> Distribution:
    speed = parse_distribution(text)
    speeds = (speed.mean(),) if speed.kind in (GAMMA, BETA, BINOMIAL, POISSON) else speed[1:]
    if speeds[0] < SLOWEST_M_S or max(speeds) > FASTEST_M_S:
        raise ValueError(f"a speed is from {SLOWEST_M_S:g} to {FASTEST_M_S:g} m/s.")
    return speed


Speed = Annotated[
    str,
    checked_by(parse_speed),
    WithJsonSchema({"type": "string", "examples": ["1.2", "normal(1.34, 0.26)"]}),
]
Amount = Annotated[
    str,
    checked_by(parse_distribution),
    WithJsonSchema({"type": "string", "examples": ["80", "uniform(40, 200)"]}),
]


class CrowdBehaviour(Spec):
    """What members do. A duration may be a distribution, such as `uniform(10s, 100s)`."""

    movement: Literal["stand", "waypoint", "go", "leave"] = Field(
        "stand",
        description="They stand; walk from one random point to the next; go somewhere and stay; "
        "or leave the building for good.",
    )
    to: Places = Field(
        [],
        description="Where `go` goes; where `waypoint` picks its points (by default, where they "
        "started); or the ways out for `leave` (by default, all outer doors).",
    )
    after: Delay = Field("0s", description="How long each takes to react.")
    pause: Delay = Field("0s", description="How long each rests at a waypoint.")
    guided: bool = Field(
        False, description="Whether they know where any danger is, and keep clear of it."
    )
    label: Name | None = Field(
        None, description="Its name in the table `activities`. By default, the movement."
    )

    @model_validator(mode="after")
    def _has_a_goal_that_suits_it(self) -> Self:
        if self.movement == "go" and not self.to:
            raise ValueError("say where they go, with to.")
        if self.movement == "stand" and self.to:
            raise ValueError("those who stand take no to. Add movement: go, waypoint or leave.")
        return self


class Reaction(CrowdBehaviour):
    """What members do once they have got a message."""

    tell: float = Field(
        0,
        ge=0,
        le=100,
        description="They pass the message on to everyone within a walk of this many metres.",
    )


class Waves(Spec):
    """Arrivals in waves, as from trains, until `count` is used up."""

    first: Delay = Field("0s", description="When the first wave comes.")
    every: Delay = Field(
        description="The time from one wave to the next, such as `uniform(4min, 9min)`."
    )
    size: Amount = Field(description="The people in a wave: a number or a distribution.")


class CrowdSpec(CrowdBehaviour):
    """A group of people, named NAME1, NAME2, … They take up space, and so they queue."""

    count: int = Field(ge=0, le=limits.ENTITIES, description="How many members it has.")
    start: Places = Field(
        [],
        alias="in",
        description="The place in which they start, at random. By default, anywhere. If it is an "
        "outer door, each enters by it when `after` has passed.",
    )
    speed: Speed | None = Field(
        None, description="In m/s: a number or a distribution. By default normal(1.34, 0.26)."
    )
    age: float | None = Field(
        None,
        ge=20,
        le=70,
        description="They walk at the speed of people of this age. Use it instead of `speed`.",
    )
    waves: Waves | None = Field(
        None,
        description="Makes them set out in waves. `after` then counts from each member's wave.",
    )
    on: dict[Name, Reaction] = Field(
        {},
        max_length=100,
        description="Reactions, by the name of the message: an alert, a message from a script, "
        "`connected`, `disconnected` or `danger`. By default they leave at `danger`.",
    )
    members: dict[Name, RelocationSpec] = Field(
        {}, max_length=limits.ENTITIES, description="Those who are moved or removed, by name."
    )

    @model_validator(mode="after")
    def _has_one_speed(self) -> Self:
        if self.speed is not None and self.age is not None:
            raise ValueError("it has both speed and age. Keep one of them.")
        return self

    def names(self, name: str) -> list[str]:
        return [f"{name}{n + 1}" for n in range(self.count)]
