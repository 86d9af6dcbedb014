"""Writes the `days` table: which routine each person's day came from."""

from datetime import date
from typing import TYPE_CHECKING

from dwellsim.devs import Population
from dwellsim.messages.tables import DAYS
from dwellsim.world.row_buffer import RowBuffer

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag

_EPOCH = date(1970, 1, 1)


class DayRecorder(Population):
    """The recorder of days. Each report of one is a row of `days`."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.reports = self.input_port("reports")
        self.rows = RowBuffer(DAYS, self.hand_over)

    def external(self, elapsed: int, bag: "Bag") -> None:
        for agent, day, routine, kind in bag[self.reports]:
            self.rows.add((agent, (day - _EPOCH).days, routine, kind))

    def catch_up(self) -> None:
        self.rows.flush()
