"""A simple rule, such as: on motion, light on; off after five minutes."""

from dwellsim.core.values import passes
from dwellsim.devices.device import Device

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dwellsim.devs.models import Bag

_WORDS_REMEMBERED = 4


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
        #: Whether each of the latest words passes, since a sensor has few and comparing is slow.
        self.verdicts: dict[str, bool] = {}

    def receive(self, bag: "Bag") -> None:
        for port in self.inputs:
            for value in bag.get(port, ()):
                if self.take(port.name, value, self.now):
                    self.send(self.action, self.then)

    def take(self, source: str, value: object, now: int) -> bool:
        """Note one value, and set the alarm. Returns whether `then` is to be output.

        That is each time that a source starts to pass, since somebody may have switched the light
        off in between.
        """
        passed, passes_now = source in self.passing, self._passes(value)
        if passes_now and source not in self.pulses:
            self.passing.add(source)
        elif passed:
            self.passing.remove(source)
        if passed or passes_now:
            self.alarm = None if self.passing else now + self.after
        return passes_now and not passed

    def is_moved_by(self, source: str, value: object) -> bool:
        """Whether taking this value now would change anything."""
        return self._passes(value) != (source in self.passing)

    def _passes(self, value: object) -> bool:
        if not isinstance(value, str):
            return passes(value, self.comparisons)
        if value not in self.verdicts:
            if len(self.verdicts) >= _WORDS_REMEMBERED:
                self.verdicts = {}
            self.verdicts[value] = passes(value, self.comparisons)
        return self.verdicts[value]

    def wake(self) -> None:
        self.send(self.action, self.otherwise)
