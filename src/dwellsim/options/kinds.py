"""The kinds of value that an option takes. Each checks a value, and holds the option's help."""

import os
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from dwellsim.core.errors import quoted, unknown
from dwellsim.core.units import SECOND


class OptionKind:
    """An option whose value is checked where it is used. Subclasses check theirs at once.

    `metavar` stands for the value in the terminal's help, and `typed_as` is what the terminal
    reads it as.
    """

    typed_as: Any = str

    def __init__(self, help: str, metavar: str | None, *, typed_as: object = None) -> None:
        self.help, self.metavar = help, metavar
        self.typed_as = typed_as or self.typed_as

    def checked(self, value: Any) -> object:
        """The value in its plain form. Raises ValueError, with advice, if it is wrong."""
        return value

    def schema(self) -> dict[str, Any]:
        """Its limits, in the words of JSON Schema."""
        return {}


class TextKind(OptionKind):
    """Any text."""

    def checked(self, value: Any) -> object:
        if not isinstance(value, str):
            raise ValueError(f"give text, not {_shown(value)}.")
        return value


class ZoneKind(TextKind):
    """The name of a time zone, which becomes its official spelling."""

    def checked(self, value: Any) -> object:
        from dwellsim.core.specs.moments import check_timezone

        return check_timezone(str(super().checked(value)))


class ChoiceKind(OptionKind):
    """One of a few words."""

    def __init__(self, help: str, metavar: str, choices: Sequence[str]) -> None:
        super().__init__(help, metavar)
        self.choices = choices

    def checked(self, value: Any) -> object:
        if str(value) not in self.choices:
            raise ValueError(unknown("choice", str(value), self.choices))
        return str(value)

    def schema(self) -> dict[str, Any]:
        return {"examples": list(self.choices)}  # `enum` would rule out null


class SwitchKind(OptionKind):
    """True or False."""

    typed_as = bool

    def __init__(self, help: str) -> None:
        super().__init__(help, None)

    def checked(self, value: Any) -> object:
        if value not in (True, False):
            raise ValueError(f"give True or False, not {_shown(value)}.")
        return bool(value)


class CountKind(OptionKind):
    """A whole number from `least` to `most`."""

    typed_as = int

    def __init__(self, help: str, least: int, most: int) -> None:
        super().__init__(help, "N")
        self.least, self.most = least, most

    def checked(self, value: Any) -> object:
        if not (_is_a(Integral, value) and self.least <= value <= self.most):
            raise ValueError(f"{self.advice()}, not {_shown(value)}.")
        return int(value)

    def advice(self) -> str:
        return f"give a whole number from {self.least} to {self.most:,}"

    def schema(self) -> dict[str, Any]:
        return {"minimum": self.least, "maximum": self.most}


class SeedKind(CountKind):
    """A seed of the random streams."""

    def __init__(self, help: str) -> None:
        super().__init__(help, 0, 2**63 - 1)

    def advice(self) -> str:
        return "a seed is a whole number from 0 to 2^63 - 1"

    def schema(self) -> dict[str, Any]:
        return {"minimum": self.least}  # JavaScript has no exact number for the largest


class SeedsKind(CountKind):
    """How many seeds. In Python it may be the seeds themselves."""

    def checked(self, value: Any) -> object:
        if not _is_collection(value):
            return super().checked(value)
        if hasattr(value, "__len__"):  # so that a vast range is refused before it is listed
            super().checked(len(value))
        seeds = [SeedKind("").checked(seed) for seed in value]
        super().checked(len(seeds))
        if len(set(seeds)) < len(seeds):
            raise ValueError("a seed is given twice.")
        return seeds


class NumberKind(OptionKind):
    """A number from `least` to `most`. `advice` says so to a user who gave another."""

    typed_as = float

    def __init__(self, help: str, metavar: str, least: float, most: float, advice: str) -> None:
        super().__init__(help, metavar)
        self.least, self.most, self.advice = least, most, advice

    def checked(self, value: Any) -> object:
        if not (_is_a(Real, value) and self.least <= value <= self.most):
            raise ValueError(f"{self.advice}, not {_shown(value)}.")
        return value if isinstance(value, int) else float(value)

    def schema(self) -> dict[str, Any]:
        return {"minimum": self.least, "maximum": self.most}


class SpeedKind(NumberKind):
    """Simulated seconds for each real one."""

    def __init__(self, help: str) -> None:
        advice = "speed must be between 1e-6 and 1e12, where 1 is real time"
        super().__init__(help, "X", 1e-6, 1e12, advice)


class RateKind(NumberKind):
    """Messages a second, or 0 for no limit."""

    def __init__(self, help: str) -> None:
        advice = "give the most messages a second, from 0.01 on, or 0 for no limit"
        super().__init__(help, "N", 0.01, float("inf"), advice)

    def checked(self, value: Any) -> object:
        return 0 if value == 0 else super().checked(value)

    def schema(self) -> dict[str, Any]:
        return {"minimum": 0}


class DurationKind(OptionKind):
    """Text such as 90min, or a timedelta. It stays as it is given."""

    def __init__(self, help: str, shortest: str = "0s") -> None:
        super().__init__(help, "DURATION")
        self.shortest = shortest

    def checked(self, value: Any) -> object:
        if _microseconds(value) < _microseconds(self.shortest):
            raise ValueError(f"give {self.shortest} or more.")
        return value


class TimeoutKind(OptionKind):
    """Seconds of real time, given as a number or as a duration."""

    def __init__(self, help: str) -> None:
        super().__init__(help, "DURATION")

    def checked(self, value: Any) -> object:
        seconds = value if _is_a(Real, value) else _microseconds(value, "s") / SECOND
        if not 0 < seconds <= 1e6:
            raise ValueError("give a duration above 0 and of at most 11d, such as 60s.")
        return seconds


class PathKind(OptionKind):
    """The path of a file or folder. It stays as it is given."""

    typed_as = Path

    def checked(self, value: Any) -> object:
        if isinstance(value, Mapping) or hasattr(value, "spec"):
            raise ValueError(
                "give a path, not a dict or a loaded scenario. Save it as a file, or run it once "
                "and give the run's folder."
            )
        if not isinstance(value, str | os.PathLike) or "\0" in str(value):
            raise ValueError(f"give a path, not {_shown(value)}.")
        return value


class FolderKind(PathKind):
    """The path of a run, a batch or a corpus, or the object that opening it gives."""

    def checked(self, value: Any) -> object:
        if hasattr(value, "sql"):
            return value
        super().checked(value)
        return Path(value)


class ListKind(OptionKind):
    """Any number of values of one kind. One value stands for a list of one."""

    def __init__(self, item: OptionKind) -> None:
        super().__init__(item.help, item.metavar, typed_as=list[item.typed_as])  # type: ignore[name-defined]
        self.item = item

    def checked(self, value: Any) -> object:
        return [self.item.checked(each) for each in (value if _is_collection(value) else [value])]


class MappingKind(OptionKind):
    """Values by name. The terminal takes each as NAME=VALUE."""

    typed_as = list[str]

    def checked(self, value: Any) -> object:
        if not (isinstance(value, Mapping) and all(isinstance(key, str) for key in value)):
            raise ValueError(f"give a dict whose keys are text, not {_shown(value)}.")
        return dict(value)


class ObjectKind(OptionKind):
    """An object with the attribute `needs`, which the terminal makes from what is typed."""

    def __init__(self, help: str, metavar: str, typed_as: type, needs: str, example: str) -> None:
        super().__init__(help, metavar, typed_as=typed_as)
        self.needs, self.example = needs, example

    def checked(self, value: Any) -> object:
        if not hasattr(value, self.needs):
            raise ValueError(f"give an object such as {self.example}, not {_shown(value)}.")
        return value


def _is_a(kind: type, value: object) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


def _is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:g}" if value % 1 or value == 0 else repr(value)
    return quoted(value) if isinstance(value, str) else quoted(value)[1:-1]


def _microseconds(duration: object, bare_unit: str | None = None) -> int:
    from dwellsim.core.specs import parse_duration  # it loads pydantic, which help does not need

    return parse_duration(duration, bare_unit)
