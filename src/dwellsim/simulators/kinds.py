"""The two classes that make a kind of simulator: its settings, and its state as it runs."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from pydantic import ConfigDict, Field

from dwellsim.core.specs import Spec
from dwellsim.core.specs.base import words_of
from dwellsim.messages import Command
from dwellsim.messages.hazards import Damage, Hazard
from dwellsim.messages.home import Notice, Signal, Switch
from dwellsim.simulators.walks import Walk
from dwellsim.space.site import Site


class Incident(NamedTuple):
    """A row of `incidents` starts, or ends. One that never ends lasts to the end of the run."""

    kind: str
    subject: str
    starts: bool = True


#: What a simulator can send.
Message = Hazard | Damage | Command | Notice | Switch | Signal | Incident | Walk
#: What it can ask to be sent, besides readings.
FEEDS = ("movement", "switches", "notices")


class Simulation:
    """A simulator's state as it runs.

    Times are microseconds from the start. Keep all state in plain attributes.
    """

    #: Any of FEEDS.
    listens: Collection[str] = ()
    #: The sensors whose readings it is sent.
    sensors: Collection[str] = ()
    #: When `step` is next to be called; with None, not until `update` sets it.
    next_time: int | None = None

    def step(self, now: int) -> Iterable[Message] | None:
        """Its time has come. Set `next_time`, and give what it has to say."""
        raise NotImplementedError(f"{type(self).__name__} needs a method step(self, now)")

    def update(self, now: int, messages: Sequence[Any]) -> None:
        """Something that it listens to has happened: a Movement, Switch, Notice or Reading."""

    def finish(self, end: int) -> None:
        """The run is complete."""


class SimulatorSpec(Spec):
    """What every simulator has."""

    model_config = ConfigDict(validate_default=True)

    type: str = Field(description="The kind of simulator.")

    @classmethod
    def type_name(cls) -> str:
        """Its `type` in a scenario: GasLeak and GasLeakSpec are gas_leak."""
        return "_".join(word for word in words_of(cls.__name__) if word != "spec") or cls.__name__

    def check(self, site: Site) -> None:
        """Raise ValueError, with a message for the user, if it does not suit the building."""

    def build(self, name: str, site: Site, seed: int) -> Simulation:
        raise NotImplementedError(
            f"{type(self).__name__} needs a method build(self, name, site, seed)"
        )
