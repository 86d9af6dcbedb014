"""The `alerts` part of a scenario."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from dwellsim.core.conditions import Tests
from dwellsim.core.specs import Duration, Spec
from dwellsim.core.specs.base import Names, at_least
from dwellsim.core.specs.episodes import When


class AlertSpec(Spec):
    """A message for people, with the alert's name. The first of its triggers raises it."""

    when: Tests = Field(
        {}, description="Readings that raise it once they arrive, such as {smoke1: ALARM}."
    )
    at: When | None = Field(None, description="A date and time, or a duration from the start.")
    topic: str | None = Field(None, description="Any message on this MQTT topic raises it.")
    to: Names = Field(
        [],
        description="The radios whose carriers get it. By default everyone hears it, like a siren.",
    )
    in_turn: bool = Field(
        False, description="It tries those radios one at a time, and stops at the first it reaches."
    )
    repeat: Annotated[Duration, at_least("100ms")] = Field(
        "2s", validate_default=True, description="It is sent again this often until it arrives."
    )
    lasts: Duration = Field(
        "10min", validate_default=True, description="For how long it is sent again, at most."
    )
    again: bool = Field(
        False,
        description="Whether it can be raised more than once. Each sensor or topic then raises it "
        "separately.",
    )

    @model_validator(mode="after")
    def _has_a_cause(self) -> Self:
        if not self.when and self.at is None and self.topic is None:
            raise ValueError("say what raises it, with when, at or topic.")
        if self.in_turn and not self.to:
            raise ValueError("in_turn needs radios to try. Name them with to.")
        return self
