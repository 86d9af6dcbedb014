"""Two ways of waking that several models share. They are outside the kernel, which boards carry."""

from typing import TYPE_CHECKING, Any

from dwellsim.devs import Atomic, Population, Port

if TYPE_CHECKING:
    from dwellsim.devs.models import Outputs


class RespondingModel(Atomic):
    """A model that sends what it puts in `outbox` within the same instant, and otherwise sleeps.

    One that also wakes by itself has a `time_advance` of its own.
    """

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.outbox: list[tuple[Port, Any]] = []

    def time_advance(self) -> int | None:
        return 0 if self.outbox else None

    def output(self) -> "Outputs":
        return self.outbox

    def internal(self) -> None:
        self.outbox = []


class SteppedPopulation(Population):
    """A population that catches up at its `horizon`, which then moves on by a `stride`."""

    horizon: int
    stride: int

    def time_advance(self) -> int:
        return self.horizon - self.now

    def internal(self) -> None:
        self.catch_up()
        self.horizon = self.now + self.stride
