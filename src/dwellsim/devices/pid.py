"""A PID controller."""

from dwellsim.core.units import SECOND
from dwellsim.core.values import as_number, clamp
from dwellsim.devices.device import Device

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dwellsim.devs.models import Bag


class Pid(Device):
    """A PID controller. It outputs once for each measurement, using the time since the last.

    The integral stands still while it would only push the output further past a limit. The
    derivative is of the measurement, so that a new set-point gives no kick.
    """

    def __init__(
        self,
        name: str,
        setpoint: float,
        kp: float = 0,
        ki: float = 0,
        kd: float = 0,
        direction: str = "raise",
        low: float = 0,
        high: float = 1,
        timeout: "int | None" = None,
    ) -> None:
        super().__init__(name)
        self.input, self.setpoints = self.input_port("input"), self.input_port("setpoint")
        self.control, self.target = self.output_port("control"), self.output_port("target")
        self.setpoint, self.kp, self.ki, self.kd = setpoint, kp, ki, kd
        self.sign = 1 if direction == "raise" else -1
        self.low, self.high, self.timeout = low, high, timeout
        self.integral = self.rest = clamp(0, low, high)
        self.last: tuple[int, float] | None = None
        self.send(self.target, setpoint)

    def receive(self, bag: "Bag") -> None:
        for value in bag.get(self.setpoints, ()):
            setpoint = as_number(value)
            if setpoint is not None:
                self.setpoint = setpoint
                self.send(self.target, setpoint)
        measured = as_number(bag[self.input][-1]) if self.input in bag else None
        if measured is not None:
            self._control(measured)

    def wake(self) -> None:
        """The measurements have stopped."""
        self.integral, self.last = self.rest, None
        self.send(self.control, self.rest)

    def _control(self, measured: float) -> None:
        now, error = self.now, self.sign * (self.setpoint - measured)
        then, before = self.last or (now, measured)
        seconds = (now - then) / SECOND
        slope = self.sign * (before - measured) / seconds if seconds else 0
        direct = self.kp * error + self.kd * slope
        room = min(self.integral, self.low - direct), max(self.integral, self.high - direct)
        self.integral = clamp(self.integral + self.ki * error * seconds, *room)
        self.last = now, measured
        self.alarm = None if self.timeout is None else now + self.timeout
        self.send(self.control, clamp(direct + self.integral, self.low, self.high))
