"""A whole fleet as one atomic model."""

from collections import deque
from collections.abc import Collection
from copy import deepcopy
from itertools import takewhile
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

import numpy as np

from dwellsim.devs import HOUR
from dwellsim.fleet.checks import CheckedFleet
from dwellsim.fleet.stepper import FleetStepper
from dwellsim.messages import Reading
from dwellsim.messages.rows import NEVER, Rows, readings_in, taken
from dwellsim.world.waking import SteppedPopulation

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag, Outputs


class Fleet(SteppedPopulation):
    """`published` takes (client, Publish): an action on the topic PREFIX/THING/set is obeyed.

    `readings` carries those of the sensors that are `heard`, each as it is received. For that it
    looks ahead on a copy, and so works everything out twice.
    """

    def __init__(self, name: str, census: CheckedFleet, prefix: str, seed: int) -> None:
        super().__init__(name)
        self.published, self.readings = self.input_port("published"), self.output_port("readings")
        self.chains, self.prefix = FleetStepper(census, seed), prefix
        self.heard: list[int] = []
        self.stride = self.chains.stride
        self.horizon = self.ignored = 0
        self.upcoming: deque[tuple[int, Reading]] = deque()
        #: The instant in which readings were last sent, and which.
        self.sent: tuple[int, list[Reading]] = (-1, [])

    def announce(self, sensors: Collection[str]) -> None:
        """Send these sensors' readings as they are received. Call it before the run starts."""
        names = self.chains.register.sensors
        self.heard = [number for number, name in enumerate(names) if name in sensors]
        self.stride = min(self.stride, HOUR) if self.heard else self.stride

    def time_advance(self) -> int:
        return (self.upcoming[0][0] if self.upcoming else self.horizon) - self.now

    def output(self) -> "Outputs":
        due = takewhile(lambda each: each[0] == self.now, self.upcoming)
        return [(self.readings, reading) for _, reading in due]

    def internal(self) -> None:
        if self.sent[0] != self.now:
            self.sent = self.now, []
        while self.upcoming and self.upcoming[0][0] == self.now:
            self.sent[1].append(self.upcoming.popleft()[1])
        if self.now == self.horizon:
            super().internal()
            self._look_ahead()

    def external(self, elapsed: int, bag: "Bag") -> None:
        for _, (topic, payload, _) in bag[self.published]:
            if topic.startswith(f"{self.prefix}/") and topic.endswith("/set"):
                name, action = unquote(topic[len(self.prefix) + 1 : -4]), payload.strip().casefold()
                if self.chains.order(self.now, name, action):
                    self._look_ahead()
                else:
                    self.ignored += 1

    def redraw(self) -> bool:
        self.chains.redraw()
        self._look_ahead()
        return bool(self.heard)

    def catch_up(self) -> None:
        for rows in self.chains.advance(self.now):
            self.hand_over(rows)

    def finish(self, end: int) -> None:
        for rows in self.chains.finish():
            self.hand_over(rows)

    def _look_ahead(self) -> None:
        if self.heard:
            self.catch_up()
            ahead = deepcopy(self.chains).advance(self.horizon)
            found = [
                each for rows in ahead if rows.table == "readings" for each in self._heard(rows)
            ]
            found.sort(key=lambda each: (each[0], each[1].sensor, each[1].seq))
            sent = self.sent[1] if self.sent[0] == self.now else []
            self.upcoming = deque(each for each in found if each[1] not in sent)

    def _heard(self, rows: Rows) -> list[tuple[int, Reading]]:
        columns: Any = rows.columns
        chosen = np.isin(columns["sensor"].codes, self.heard) & (columns["received"] != NEVER)
        return list(readings_in(taken(rows, chosen)))
