"""A short way to write an atomic model: react to input, send, and ask to be woken."""

from dwellsim.devs import Atomic, Port

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NewType

    from dwellsim.devs.models import Bag, Outputs

    Duration = NewType("Duration", int)
else:

    class Duration:
        """Annotates a setting that is written like 5min, and arrives as microseconds."""


class Device(Atomic):
    """The base class of device models. Override `receive` and `wake`.

    Whatever they `send` leaves in the same instant.
    """

    def __init__(self, name: str) -> None:
        super().__init__(name)
        #: The time at which `wake` is called, or None. A time that has passed means at once.
        self.alarm: int | None = None
        self.outbox: list[tuple[Port, Any]] = []

    def receive(self, bag: "Bag") -> None:
        """Input arrived. `bag` has a list of values for each port that got any."""

    def wake(self) -> None:
        """The time in `alarm` has come, and `alarm` is None again."""
        raise NotImplementedError("it sets an alarm, so it needs a method wake(self)")

    def send(self, port: "Port", value: object) -> None:
        if not isinstance(port, Port):
            raise TypeError("send takes a port, as output_port returns it, and then a value")
        self.outbox.append((port, value))

    def time_advance(self) -> "int | None":
        if self.outbox:
            return 0
        return None if self.alarm is None else max(0, self.alarm - self.now)

    def output(self) -> "Outputs":
        return self.outbox

    def internal(self) -> None:
        self.outbox = []
        if self.alarm is not None and self.alarm <= self.now:
            self.alarm = None
            self.wake()

    def external(self, elapsed: int, bag: "Bag") -> None:
        self.receive(bag)


def next_tick(now: int, period: int, phase: int = 0) -> int:
    """The first time from `now` on that is `phase` past a multiple of `period`."""
    return now + (phase - now) % period
