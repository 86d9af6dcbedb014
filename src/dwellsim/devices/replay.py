"""Plays back values at their times."""

from dwellsim.devices.device import Device

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any


class Replay(Device):
    """A player of `rows`, which are (time, value) in order of time.

    With `repeat`, they start again that often. If it starts late, it begins with the value that
    holds at that moment.
    """

    def __init__(
        self, name: str, rows: "Sequence[tuple[int, Any]]", repeat: "int | None" = None
    ) -> None:
        super().__init__(name)
        self.value = self.output_port("value")
        self.rows, self.repeat = rows, repeat
        self.index = self.origin = 0
        self.alarm = 0

    def wake(self) -> None:
        now, rows = self.now, self.rows
        if self.repeat and now - self.origin >= self.repeat:
            self.index, self.origin = 0, now - now % self.repeat
        due: list[Any] = []
        while self.index < len(rows) and self.origin + rows[self.index][0] <= now:
            time, value = rows[self.index]
            if self.index and rows[self.index - 1][0] != time:
                due = []
            due.append(value)
            self.index += 1
        for value in due:
            self.send(self.value, value)
        if self.index < len(rows):
            self.alarm = self.origin + rows[self.index][0]
        elif self.repeat and rows:
            self.alarm = self.origin + self.repeat
