"""The Parallel DEVS kernel, also for MicroPython. docs/reference/kernel.md is its contract."""

from dwellsim.core.units import DAY, HOUR, MILLISECOND, MINUTE, SECOND
from dwellsim.devs.clocks import Clock, PacedClock
from dwellsim.devs.errors import CopyError, KernelError, StallError, WiringError
from dwellsim.devs.models import Atomic, Coupled, Model, Population
from dwellsim.devs.ports import Port
from dwellsim.devs.simulator import Simulator
from dwellsim.devs.streams import Stream
from dwellsim.devs.trace import Event

__all__ = [
    "DAY",
    "HOUR",
    "MILLISECOND",
    "MINUTE",
    "SECOND",
    "Atomic",
    "Clock",
    "CopyError",
    "Coupled",
    "Event",
    "KernelError",
    "Model",
    "PacedClock",
    "Population",
    "Port",
    "Simulator",
    "StallError",
    "Stream",
    "WiringError",
]
