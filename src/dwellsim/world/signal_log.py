"""Gathers rows of `signals`."""

from dwellsim.devices.values import columns
from dwellsim.devs import Population
from dwellsim.messages.rows import SignalRow, signal_rows

_ROWS_HELD = 5_000


class SignalLogger(Population):
    """A model that writes to `signals`."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.rows: list[SignalRow] = []

    def log(self, node: str | None, model: str, port: str, value: object) -> None:
        self.add((self.now, model, port, *columns(value), node))

    def add(self, row: SignalRow) -> None:
        self.rows.append(row)
        if len(self.rows) >= _ROWS_HELD:
            self.catch_up()

    def catch_up(self) -> None:
        if self.rows:
            self.hand_over(signal_rows(self.rows))
            self.rows = []
