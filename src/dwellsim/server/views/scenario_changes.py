"""Where the scenarios of two runs differ, with their parameters and defaults filled in."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import islice, takewhile
from operator import eq
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from dwellsim.core.specs import parse_duration
from dwellsim.examples import SCENARIO_FILE
from dwellsim.scenario import Scenario
from dwellsim.scenario.saving import scenario_data

_MOST_CHANGES = 300
_MOST_CHARACTERS = 400  # of a value
_MOST_LINES_MATCHED = 1_000  # the time that matching takes grows with the square
#: A run's status shows these already.
_NOT_COMPARED = ("format", "name", "seed", "duration", "start")


class ScenarioChange(BaseModel):
    """One place where two scenarios differ."""

    place: str = Field(description="A dotted path, and in a script or data file its line.")
    values: tuple[str | None, str | None] = Field(description="Null in the one that lacks it.")
    parameter: str | None = Field(description="The one parameter that has these two values.")


class ScenarioChanges(BaseModel):
    """The first differences between two scenarios, and how many more there are."""

    shown: list[ScenarioChange]
    left_out: int


class _Difference(NamedTuple):
    place: str
    first: Any
    second: Any


def scenario_changes(
    first: Scenario, second: Scenario, parameters: tuple[Mapping[str, Any], Mapping[str, Any]]
) -> ScenarioChanges:
    varied = {
        name: (_plain(value), _plain(parameters[1][name]))
        for name, value in parameters[0].items()
        if name in parameters[1]
    }
    found = _differences((), _contents(first), _contents(second))
    shown = [
        ScenarioChange(
            place=place,
            values=(_text(a), _text(b)),
            parameter=_only_one_with(varied, (_plain(a), _plain(b))),
        )
        for place, a, b in islice(found, _MOST_CHANGES)
    ]
    return ScenarioChanges(shown=shown, left_out=sum(1 for _ in found))


def _only_one_with(varied: Mapping[str, object], values: object) -> str | None:
    """The parameter with these values, if only one has them. Its uses are not recorded."""
    names = [name for name, pair in varied.items() if pair == values]
    return names[0] if len(names) == 1 else None


def _contents(scenario: Scenario) -> Any:
    """With the text of each script and data file in place of its name."""
    data, files = scenario_data(scenario, SCENARIO_FILE, defaults=True, changes={})

    def filled(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: filled(each) for key, each in value.items()}
        return files.get(value, value) if isinstance(value, str) else value

    return filled({key: value for key, value in data.items() if key not in _NOT_COMPARED})


def _differences(path: tuple[str, ...], first: Any, second: Any) -> Iterator[_Difference]:
    place, both = ".".join(path), (first, second)
    if all(isinstance(each, dict) for each in both):
        for key in first | second:
            yield from _differences((*path, str(key)), first.get(key), second.get(key))
        orders = [key for key in first if key in second], [key for key in second if key in first]
        if path == ("people",) and orders[0] != orders[1]:  # it decides who gets which bed
            yield _Difference("the order of people", *orders)
    elif first == second:
        return
    elif all(isinstance(each, list) and all(isinstance(e, dict) for e in each) for each in both):
        yield from _differences(path, dict(enumerate(first)), dict(enumerate(second)))
    elif all(isinstance(each, str) for each in both) and "\n" in first + second:
        yield from _different_lines(place, first.splitlines(), second.splitlines())
    else:
        yield _Difference(place, first, second)


def _different_lines(place: str, first: list[str], second: list[str]) -> Iterator[_Difference]:
    """Lines have the first file's numbers. In long files, only the first difference is found."""
    same = sum(takewhile(bool, map(eq, first, second)))
    first, second = first[same:], second[same:]
    if max(len(first), len(second)) > _MOST_LINES_MATCHED:
        yield _Difference(f"{place}, from line {same + 1}", "\n".join(first), "\n".join(second))
        return
    for verdict, a, a_end, b, b_end in SequenceMatcher(None, first, second).get_opcodes():
        if verdict != "equal":
            texts = (
                "\n".join(lines) if lines else None for lines in (first[a:a_end], second[b:b_end])
            )
            yield _Difference(f"{place}, line {same + a + 1}", *texts)


def _plain(value: Any) -> Any:
    """A form of the value in which 300s equals 5min."""
    if isinstance(value, str):
        with suppress(ValueError):
            return "duration", parse_duration(value)
    return value


def _text(value: Any) -> str | None:
    if value is None:
        return None
    text = _written(value)
    return text if len(text) <= _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]}…"


def _written(value: Any) -> str:
    """Much as in a scenario's file, without the keys that hold nothing."""
    if isinstance(value, dict):
        given = (f"{key}: {_written(each)}" for key, each in value.items() if each not in ([], {}))
        return f"{{{', '.join(given)}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_written, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
