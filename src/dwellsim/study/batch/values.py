"""Turns the values of `--vary` into combinations: a whole grid, or a sample of it."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

from dwellsim.core import limits
from dwellsim.core.errors import InputError, at_option, quoted
from dwellsim.core.options import Option
from dwellsim.core.specs import format_duration, parse_duration
from dwellsim.core.units import SECOND
from dwellsim.devs import Stream

NUMBER = re.compile(r"[+-]?([0-9]{1,18}(\.[0-9]{0,18})?|\.[0-9]{1,18})([eE][+-]?[0-9]{1,2})?")
WHOLE = re.compile(r"[+-]?[0-9]{1,18}")
_PIECE = re.compile(r'("[^"]*"(?=\s*(?:,|$)))|(.)', re.DOTALL)
_RANGE = re.compile(r"([^:,]+?)\.\.([^:,]+)(?::([^,]*))?")


@dataclass(frozen=True)
class VariedRange:
    """A range of evenly spaced values, each given as text. Durations count in seconds."""

    first: Decimal
    step: Decimal
    count: int
    of_durations: bool

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: int) -> str:
        value = self.first + self.step * range(self.count)[index]
        return (
            format_duration(int(value * SECOND)) if self.of_durations else f"{value.normalize():f}"
        )


Values = list[str] | VariedRange


def amount(text: str) -> tuple[Decimal, bool] | None:
    """A number, or a duration in seconds; and whether it is a duration."""
    if NUMBER.fullmatch(text):
        return Decimal(text), False
    with suppress(ValueError):
        return Decimal(parse_duration(text)) / SECOND, True
    return None


def read_values(key: str, given: str | Iterable[str], sampled: bool) -> Values:
    with at_option(Option.VARY.entry(key)):
        if isinstance(given, str) and (found := _range(given, sampled)):
            return found
        values = [value.strip() for value in (_split(given) if isinstance(given, str) else given)]
        if not values or not all(values):
            raise ValueError("a value is missing. Write them like 1,2,5 or 1..5.")
        seen = set()
        for value in values:
            if (meaning := amount(value) or value) in seen:
                raise ValueError(f"{quoted(value)} is given twice.")
            seen.add(meaning)
    return values


def _split(text: str) -> list[str]:
    """Split at the commas outside all brackets. A value in double quotes is taken whole."""
    values, depth = [""], 0
    for quote, mark in _PIECE.findall(text):
        if quote and not depth and not values[-1].strip():
            values[-1] = quote[1:-1]
            continue
        values[-1] += quote
        if not mark:
            continue
        depth += (mark in "([{") - (mark in ")]}")
        if mark == "," and not depth:
            values.append("")
        else:
            values[-1] += mark
    return values


def _range(text: str, sampled: bool) -> VariedRange | None:
    match = _RANGE.fullmatch(text)
    written = [part.strip() for part in match.groups() if part is not None] if match else []
    amounts = [found for part in written if (found := amount(part))]
    if not written or not (amount(written[0]) and amount(written[1])):
        return None
    units = {is_duration for value, is_duration in amounts if value}
    if len(amounts) < len(written) or len(units) > 1:
        raise ValueError("a range is all numbers or all durations, as in 0..1:0.25 or 1s..9s:2s.")
    first, last, of_durations = amounts[0][0], amounts[1][0], True in units
    if last <= first:
        raise ValueError("a range goes from the lower value to the higher.")
    if len(amounts) == 3:
        step = amounts[2][0]
    elif all(map(WHOLE.fullmatch, written)):
        step = Decimal(1)
    elif sampled:  # fine enough for a thousand values, and still short to read
        step = Decimal(1).scaleb((last - first).adjusted() - 3)
        step = max(step, Decimal(1) / SECOND) if of_durations else step
    else:
        raise ValueError(
            "this range needs a step, as in 0.5..2:0.25 or 1s..9s:2s; or a sample "
            f"({Option.SAMPLE})."
        )
    if step <= 0:
        raise ValueError("the step must be above 0.")
    if (last - first) / step >= 2**53:
        raise ValueError("the step is too small for this range.")
    return VariedRange(first, step, int((last - first) // step) + 1, of_durations)


def points(axes: Mapping[str, Values], sample: int | None, seeds: int) -> list[dict[str, str]]:
    sizes = [len(values) for values in axes.values()]
    combinations = math.prod(sizes)
    if (runs := seeds * (sample or combinations)) > limits.BATCH_RUNS:
        message = f"{runs:,} runs are more than the limit of {limits.BATCH_RUNS:,}."
        advice = f"Take fewer seeds ({Option.SEEDS}), or a sample of the values ({Option.SAMPLE})."
        raise InputError.at("batch", f"{message} {advice}")
    if sample and sample > combinations:
        message = f"the values have only {combinations:,} to choose from, not {sample:,}."
        raise InputError.at(Option.SAMPLE, message)
    chosen = _sample(sizes, sample) if sample else itertools.product(*map(range, sizes))
    return [{key: axes[key][n] for key, n in zip(axes, row, strict=True)} for row in chosen]


def _sample(sizes: list[int], count: int) -> list[tuple[int, ...]]:
    """A Latin hypercube, always the same one. Points that coincide are replaced by more."""
    stream = Stream(0, "batch", "sample")
    chosen: dict[tuple[int, ...], None] = {}
    while len(chosen) < count:
        columns = []
        for size in sizes:
            strata = sorted(range(count), key=lambda _: stream.bits())
            columns.append([(n * size + stream.below(size)) // count for n in strata])
        chosen |= dict.fromkeys(zip(*columns, strict=True))
    return sorted(list(chosen)[:count])
