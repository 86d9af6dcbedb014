"""Writes the `news` table: who was sent which message."""

from typing import TYPE_CHECKING

from dwellsim.devs import Population
from dwellsim.messages.rows import RowFormat
from dwellsim.world.row_buffer import RowBuffer

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag

_NEWS = RowFormat("news", time=int, message=str, agent=str, source=str)


class NewsRecorder(Population):
    """The recorder of notices. Each one is a row of `news`."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.notices = self.input_port("notices")
        self.rows = RowBuffer(_NEWS, self.hand_over)

    def external(self, elapsed: int, bag: "Bag") -> None:
        for text, to, sender, _ in bag[self.notices]:
            self.rows.add((self.now, text, to, sender))

    def catch_up(self) -> None:
        self.rows.flush()
