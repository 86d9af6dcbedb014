"""What a layer needs of a simulator in another process, which the engine starts for it."""

from typing import Any, Protocol

from dwellsim.core.errors import SimulatorError

#: The version of the messages that are exchanged with it.
PROTOCOL = 1
#: The name of the outside simulator that takes the place of our radio medium.
RADIO = "radio"


class OutsideSimulator(Protocol):
    """A simulator in another process, which answers each request with one JSON object."""

    name: str

    def ask(self, op: str, time: int, **fields: object) -> dict[str, Any]:
        """Send a request, and wait for its answer."""

    def fault(self, cause: str) -> SimulatorError:
        """The error for an answer that breaks the protocol."""
