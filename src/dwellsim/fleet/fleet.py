"""A whole fleet as one atomic model."""

from collections.abc import Sequence
from typing import TYPE_CHECKING
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.errors import quoted, unknown
from dwellsim.fleet.checks import CheckedFleet
from dwellsim.fleet.count_adjustment import adjust_counts
from dwellsim.fleet.moving import ACTIONS
from dwellsim.fleet.stepper import FleetStepper
from dwellsim.world.corrections import Corrections
from dwellsim.world.ignored_commands import IgnoredCommand, IgnoredTally
from dwellsim.world.live_readings import LiveReadings

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag


class Fleet(LiveReadings[FleetStepper]):
    """The model of all the things, places and sensors of a fleet.

    `published` takes (client, Publish): an action on the topic PREFIX/THING/set is obeyed.
    `readings` carries those of the sensors that are listened to, each as it is received.
    """

    def __init__(self, name: str, fleet: CheckedFleet, prefix: str, seed: int) -> None:
        super().__init__(name, FleetStepper(fleet, seed))
        self.published, self.prefix = self.input_port("published"), prefix
        #: The messages that named no thing, or were no action.
        self.ignored = IgnoredTally()

    def external(self, elapsed: int, bag: "Bag") -> None:
        for _, (topic, payload, _) in bag[self.published]:
            if topic.startswith(f"{self.prefix}/") and topic.endswith("/set"):
                name, action = unquote(topic[len(self.prefix) + 1 : -4]), payload.strip().casefold()
                if not self.source.order(self.now, name, action):
                    if action in ACTIONS:
                        reason = f"there is no thing named {quoted(name)}."
                    else:
                        reason = unknown("action", action, ACTIONS)
                    self.ignored.add(IgnoredCommand(topic, reason))
                elif self.source.heard:
                    self.catch_up()
                    self.look_ahead()

    def things_at(self, stations: Sequence[int]) -> NDArray[np.int64]:
        self.catch_up()
        return self.source.state.seated.take(stations)

    def correct(self, corrections: Corrections, rng: np.random.Generator) -> None:
        if any(change for _, change in corrections.things):
            self.catch_up()
            stations, changes = np.transpose(corrections.things)
            adjust_counts(self.source, stations, changes, rng)

    def redraw(self) -> bool:
        self.source.redraw()
        self.look_ahead()
        return bool(self.source.heard)

    def finish(self, end: int) -> None:
        for rows in self.source.finish():
            self.hand_over(rows)
