"""Errors that are meant for users: each says where, what is wrong and what to do."""

from bisect import bisect
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from itertools import islice
from typing import NamedTuple

from dwellsim.core import limits
from dwellsim.core.options import mentions, spelled

#: Comparing names is slow, so a misspelling is compared with only this many names around it.
_COMPARED = 600
#: The path to a value in a file, such as ("people", "ada", "speed").
KeyPath = tuple[str | int, ...]


class SourceLocation(NamedTuple):
    """A place in the user's input. `file` may also be an `Option`, for a faulty argument."""

    file: str
    line: int | None = None
    column: int | None = None

    def __str__(self) -> str:
        return ":".join(str(part) for part in self if part is not None)


class Problem(NamedTuple):
    """One thing that is wrong with the input, and where."""

    place: SourceLocation
    message: str

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


class DwellsimError(Exception):
    """A failure whose message is all that the user needs."""

    @property
    def marked(self) -> str:
        """The message, before its `Option` marks are spelled for a front end."""
        return super().__str__()

    def __str__(self) -> str:
        return spelled(self.marked)


class RunError(DwellsimError):
    """A run could not start, go on or be opened."""


class SimulatorError(RunError):
    """The failure of a plugged-in or outside simulator."""


class InputError(DwellsimError):
    """The error for bad input. It has everything that is wrong, one problem to a line."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.marked_problems = list(problems)
        super().__init__(self.marked_problems)

    @property
    def problems(self) -> list[Problem]:
        """Each has a `place` and a `message`."""
        return [
            Problem(place._replace(file=spelled(place.file)), spelled(message))
            for place, message in self.marked_problems
        ]

    @property
    def marked(self) -> str:
        lines = [str(problem) for problem in self.marked_problems]
        if len(lines) >= limits.PROBLEMS:
            lines.append(f"Stopped looking after {limits.PROBLEMS} problems.")
        return "\n".join(lines)

    @classmethod
    def at(cls, place: SourceLocation | str, message: str) -> "InputError":
        return cls([Problem(SourceLocation(place) if isinstance(place, str) else place, message)])


@contextmanager
def at_option(place: SourceLocation | str) -> Iterator[None]:
    """Turn a ValueError inside into an InputError about that option or place."""
    try:
        yield
    except ValueError as error:
        raise InputError.at(place, str(error)) from None


class UnknownName(ValueError):
    """The error for a name that the scenario does not define."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.name = name


class Problems:
    """A list of problems, which are shown together. `locate` finds a value's line."""

    def __init__(self, locate: Callable[[KeyPath], SourceLocation]) -> None:
        self.locate = locate
        self.found: dict[Problem, None] = {}
        #: Names whose own definition is at fault. A use of one is not a further problem.
        self.broken_names: set[str] = set()
        #: The paths of values that have been reported already. They get no further problems.
        self.excused: set[KeyPath] = set()

    def add(self, where: KeyPath | SourceLocation, message: str) -> None:
        if where in self.excused:
            return
        place = where if isinstance(where, SourceLocation) else self.locate(where)
        self.found[Problem(place, message)] = None
        if len(self.found) >= limits.PROBLEMS:
            self.raise_any()

    def unknown(
        self, where: KeyPath | SourceLocation, what: str, name: str, known: Iterable[str]
    ) -> None:
        """Record that there is no `what` of that name, unless its definition is at fault."""
        if name not in self.broken_names:
            self.add(where, unknown(what, name, known))

    @contextmanager
    def at(self, where: KeyPath) -> Iterator[None]:
        """Record a ValueError inside as a problem with the value at that path."""
        try:
            yield
        except ValueError as error:
            if not (isinstance(error, UnknownName) and error.name in self.broken_names):
                self.add(where, str(error))

    def absorb(self, error: InputError) -> None:
        """Record all the problems of an error."""
        for problem in error.marked_problems:
            self.add(*problem)

    def raise_any(self) -> None:
        if self.found:
            raise self.error() from None

    def error(self) -> InputError:
        return InputError(sorted(self.found, key=_options_first))


def _options_first(problem: Problem) -> tuple[bool, str, int]:
    file, line, _ = problem.place
    return not mentions(file), file, line or 0


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` is most likely a misspelling of."""
    by_lower_case = {candidate.casefold(): candidate for candidate in known}
    wanted, tried = name.casefold()[: limits.NAME_LENGTH], sorted(by_lower_case)
    first = max(bisect(tried, wanted) - _COMPARED // 2, 0) if len(tried) > _COMPARED else 0
    close = get_close_matches(wanted, tried[first : first + _COMPARED], n=1)
    return by_lower_case[close[0]] if close else None


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """Say that there is no such thing, and name the likely one or else the choices."""
    names = list(dict.fromkeys(known))
    message = f"there is no {what} named {quoted(name)}."
    if close := nearest(name, names):
        return f"{message} Did you mean {quoted(close)}?"
    if not names:
        return message
    return f"{message} Known: {', '.join(names[:15])}{', …' if len(names) > 15 else '.'}"


def quoted(text: object) -> str:
    """The user's text for a message: in quotes, on one line, harmless to a terminal."""
    shown = "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text)[:81])
    return f'"{shown}"' if len(shown) <= 80 else f'"{shown[:79]}…"'


def counted(number: int, noun: str) -> str:
    """A number with its noun, such as "1 room" or "3 rooms"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: Collection[str], most: int = 12) -> str:
    """The first few names, and how many more there are."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(islice(names, most)) + more
