"""The clock for `--speed`."""

from dwellsim.devs import PacedClock
from dwellsim.errors import InputError


def paced_clock(speed: float | None) -> PacedClock | None:
    try:
        return None if speed is None else PacedClock(speed)
    except ValueError as error:
        raise InputError.at("--speed", f"{error}. 1 is real time.") from None
