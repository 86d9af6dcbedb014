"""A whole fleet as one atomic model."""

from typing import TYPE_CHECKING
from urllib.parse import unquote

from dwellsim.fleet.checks import CheckedFleet
from dwellsim.fleet.stepper import FleetStepper
from dwellsim.world.live_readings import LiveReadings

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag


class Fleet(LiveReadings[FleetStepper]):
    """The model of all the things, places and sensors of a fleet.

    `published` takes (client, Publish): an action on the topic PREFIX/THING/set is obeyed.
    `readings` carries those of the sensors that are listened to, each as it is received.
    """

    def __init__(self, name: str, census: CheckedFleet, prefix: str, seed: int) -> None:
        super().__init__(name, FleetStepper(census, seed))
        self.published, self.prefix = self.input_port("published"), prefix
        #: How many actions named no thing, or were no action.
        self.ignored = 0

    def external(self, elapsed: int, bag: "Bag") -> None:
        for _, (topic, payload, _) in bag[self.published]:
            if topic.startswith(f"{self.prefix}/") and topic.endswith("/set"):
                name, action = unquote(topic[len(self.prefix) + 1 : -4]), payload.strip().casefold()
                if not self.source.order(self.now, name, action):
                    self.ignored += 1
                elif self.source.heard:
                    self.catch_up()
                    self.look_ahead()

    def redraw(self) -> bool:
        self.source.redraw()
        self.look_ahead()
        return bool(self.source.heard)

    def finish(self, end: int) -> None:
        for rows in self.source.finish():
            self.hand_over(rows)
