"""Gathers rows of `signals`."""

from dwellsim.core.values import columns
from dwellsim.devs import Population
from dwellsim.messages.rows import SIGNALS
from dwellsim.world.row_buffer import RowBuffer


class SignalLogger(Population):
    """A model that writes to `signals`."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.rows = RowBuffer(SIGNALS, self.hand_over)

    def log(self, node: str | None, model: str, port: str, value: object) -> None:
        self.rows.add((self.now, model, port, *columns(value), node))

    def catch_up(self) -> None:
        self.rows.flush()
