"""What every part of the scenario's schema is built from."""

from dwellsim.core.specs.base import Name, Names, Spec, plain_name, validate
from dwellsim.core.specs.durations import LONGEST, Duration, format_duration, parse_duration

__all__ = [
    "LONGEST",
    "Duration",
    "Name",
    "Names",
    "Spec",
    "format_duration",
    "parse_duration",
    "plain_name",
    "validate",
]
