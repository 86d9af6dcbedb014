"""Writes the `news` table: who was sent which message."""

from typing import TYPE_CHECKING

import numpy as np

from dwellsim.devs import Population
from dwellsim.messages.rows import Rows, labels

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag

_ROWS_HELD = 10_000


class NewsRecorder(Population):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.notices = self.input_port("notices")
        self.rows: list[tuple[int, str, str | None, str | None]] = []

    def external(self, elapsed: int, bag: "Bag") -> None:
        self.rows += [(self.now, text, to, sender) for text, to, sender, _ in bag[self.notices]]
        if len(self.rows) > _ROWS_HELD:
            self.catch_up()

    def catch_up(self) -> None:
        if self.rows:
            time, *texts = zip(*self.rows, strict=True)
            columns = dict(zip(("message", "agent", "source"), map(labels, texts), strict=True))
            self.hand_over(Rows("news", {"time": np.array(time), **columns}))
            self.rows = []
