"""A simple rule, such as: on motion, light on; off after five minutes."""

from dwellsim.core.values import passes
from dwellsim.devices.device import Device

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dwellsim.devs.models import Bag


class Rule(Device):
    """A rule that outputs `then` when an input starts to pass its comparisons.

    It outputs `otherwise` once no input has passed for `after`. It has an input port for each of
    `sources`. Those in `pulses` never report an end, so they pass only at the moment of each value.
    """

    def __init__(
        self,
        name: str,
        sources: "list[str]",
        pulses: "list[str]",
        comparisons: "list[tuple[str, object]]",
        then: object,
        otherwise: object,
        after: int,
    ) -> None:
        super().__init__(name)
        self.inputs = [self.input_port(source) for source in sources]
        self.action = self.output_port("action")
        self.pulses, self.comparisons = pulses, comparisons
        self.then, self.otherwise, self.after = then, otherwise, after
        self.passing: set[str] = set()

    def receive(self, bag: "Bag") -> None:
        for port in self.inputs:
            for value in bag.get(port, ()):
                passed = port.name in self.passing
                if passes(value, self.comparisons):
                    # Each time, since somebody may have switched the light off in between.
                    if not passed:
                        self.send(self.action, self.then)
                    if port.name not in self.pulses:
                        self.passing.add(port.name)
                elif passed:
                    self.passing.remove(port.name)
                else:
                    continue
                self.alarm = None if self.passing else self.now + self.after

    def wake(self) -> None:
        self.send(self.action, self.otherwise)
