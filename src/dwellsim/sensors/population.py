"""All the sensors of a building as one atomic model."""

from collections import deque
from collections.abc import Collection, Sequence
from copy import deepcopy
from itertools import takewhile
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from dwellsim.devs import DAY, MINUTE, Population
from dwellsim.messages import Reading
from dwellsim.messages.movement import Itineraries
from dwellsim.messages.rows import NOTHING, Rows
from dwellsim.sensors.banks import ActiveBank, PassiveBank, PeriodicBank
from dwellsim.sensors.batches import to_messages, to_rows
from dwellsim.sensors.mounting import Mounted
from dwellsim.sensors.occupancy import Entries
from dwellsim.space import Frame

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag, Outputs

Banks = tuple[PassiveBank, PeriodicBank, ActiveBank]

# It wakes before more readings than this can have piled up, which bounds its memory.
_READINGS_A_WAKE = 100_000
_READINGS_A_LOOK_AHEAD = 1_000


class Sensors(Population):
    """Takes Movement and Command messages, and hands over the `readings` table.

    Readings of the sensors in `announced` also leave by the port `readings`, each at its own
    instant. For those it looks ahead on a copy of its state, afresh after every input.
    """

    def __init__(
        self,
        name: str,
        sensors: Sequence[Mounted],
        frame: Frame,
        agents: Sequence[str],
        announced: Collection[str] = (),
    ) -> None:
        super().__init__(name)
        self.movement = self.input_port("movement")
        self.commands = self.input_port("commands")
        self.readings = self.output_port("readings")
        self.sensors, self.frame, self.agents = tuple(sensors), frame, tuple(agents)
        self.agent_number = {agent: number for number, agent in enumerate(agents)}
        self.itineraries = Itineraries(len(agents))
        self.banks: Banks = (
            PassiveBank(sensors, frame, len(agents)),
            PeriodicBank(sensors, frame, len(agents)),
            ActiveBank(sensors),
        )
        self.seq = np.zeros(len(sensors), np.int64)
        self.caught_up = self.horizon = 0
        self.next_announced = dict.fromkeys(announced, 0)  # a seq for each
        self.upcoming: deque[Reading] = deque()
        rate = self.banks[0].peak_rate() + self.banks[1].peak_rate()
        most, longest = (
            (_READINGS_A_LOOK_AHEAD, 10 * MINUTE) if announced else (_READINGS_A_WAKE, 30 * DAY)
        )
        self.stride = max(1, int(min(longest, most / rate))) if rate else longest

    def time_advance(self) -> int:
        return (self.upcoming[0].time if self.upcoming else self.horizon) - self.now

    def output(self) -> "Outputs":
        now = self.now
        return [(self.readings, r) for r in takewhile(lambda r: r.time == now, self.upcoming)]

    def internal(self) -> None:
        now = self.now
        while self.upcoming and self.upcoming[0].time == now:
            reading = self.upcoming.popleft()
            self.next_announced[reading.sensor] = reading.seq + 1
        if now == self.horizon:
            self._refresh()

    def external(self, elapsed: int, bag: "Bag") -> None:
        now, active = self.now, self.banks[2]
        for movement in bag.get(self.movement, ()):
            self.itineraries.add(now, movement)
        for sensor, command, cause in bag.get(self.commands, ()):
            active.obey(now, sensor, command, self.agent_number.get(cause, NOTHING))
        if self.next_announced or self.itineraries.piling_up():
            self._refresh()

    def catch_up(self) -> None:
        if self.now > self.caught_up:
            if rows := self._advance(self.banks, self.seq, self.now):
                self.hand_over(rows)
            self.itineraries.forget(self.now)
            self.caught_up = self.now

    def counts(self) -> dict[str, int]:
        """How many readings of each sensor have been handed over."""
        return dict(zip([each.name for each in self.sensors], self.seq.tolist(), strict=True))

    def _refresh(self) -> None:
        self.catch_up()
        self.horizon = self.now + self.stride
        if wanted := self.next_announced:
            rows = self._advance(deepcopy(self.banks), self.seq.copy(), self.horizon)
            ahead = to_messages(rows) if rows else ()
            self.upcoming = deque(
                r for r in ahead if r.sensor in wanted and r.seq >= wanted[r.sensor]
            )

    def _advance(self, banks: Banks, seq: NDArray[np.int64], until: int) -> Rows | None:
        entries = Entries.of(self.itineraries.current(), self.frame, self.caught_up, until)
        batches = [
            batch for bank in banks for batch in bank.advance(entries, self.caught_up, until)
        ]
        return to_rows(batches, self.sensors, self.agents, seq) if batches else None
