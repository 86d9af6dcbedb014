"""The scales of a chart's axes, and where their ticks go."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import numpy as np

_DAY_S = 86_400
_TIME_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1_800, 3_600, 7_200, 10_800, 21_600)
_TIME_STEPS_S += tuple(_DAY_S * n // 2 for n in (1, 2, 4, 8, 14, 28))  # type: ignore[assignment]
_MOST_TIME_TICKS = 12


class Scale(NamedTuple):
    """The values at the two ends of an axis, and the value and text of each tick."""

    low: float
    high: float
    ticks: Sequence[tuple[float, str]] = ()
    is_logarithmic: bool = False

    def share(self, values: Any) -> Any:
        """How far along the axis each value is, from 0 to 1."""
        values = np.asarray(values, np.float64)
        if self.is_logarithmic:
            return np.log(values / self.low) / math.log(self.high / self.low)
        return (values - self.low) / (self.high - self.low)


def number_scale(low: float, high: float, ticks: int = 5, least_step: float = 0) -> Scale:
    """A scale for numbers, with at most about that many ticks, at round values."""
    if not high - low > 1e-9 * max(abs(low), abs(high)):
        slack = max(0.5, abs(low) / 100)
        low, high = low - slack * (low != 0), high + slack
    rough = max((high - low) / ticks, least_step)
    power = 10 ** math.floor(math.log10(rough))
    step = next(n * power for n in (1, 2, 5, 10) if n * power >= rough * (1 - 1e-9))
    numbers = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    is_plain = step >= 1e-6 and max(abs(low), abs(high)) < 1e7
    form = f",.{max(0, -math.floor(math.log10(step)))}f" if is_plain else ".3g"
    return Scale(low, high, [(n * step, format(n * step, form)) for n in numbers])


def scale_around(values: Any, from_zero: bool = False) -> Scale:
    """A scale that holds all the finite values, with a small margin."""
    finite = np.asarray(values, np.float64)[np.isfinite(values)].clip(-1e300, 1e300)
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    margin = (high - low) / 20
    return number_scale(0 if from_zero else low - margin, high + margin, 6)


def logarithmic_scale(low: float, high: float) -> Scale:
    powers = range(math.ceil(math.log10(low) - 1e-9), math.floor(math.log10(high) + 1e-9) + 1)
    values = [10.0**power for power in powers]
    if not values or high > 3 * values[-1]:
        values.append(high)
    return Scale(low, high, [(v, f"{v:,.0f}" if v >= 10 else f"{v:.2g}") for v in values], True)


def row_scale(names: Sequence[str], every: int = 1) -> Scale:
    """Rows from the top down. The middle of the first is at 0."""
    return Scale(len(names) - 0.5, -0.5, list(enumerate(names))[::every])


def time_scale(start: datetime, end: datetime) -> Scale:
    """A scale in seconds since 1970, with ticks by the clock of `start`'s time zone."""
    first, last = start.timestamp(), max(end.timestamp(), start.timestamp() + 1e-3)
    rough = (last - first) / _MOST_TIME_TICKS
    midnight = start.replace(hour=0, minute=0, second=0, microsecond=0)
    if rough > _TIME_STEPS_S[-1]:
        months = next((n for n in (1, 2, 3, 6) if n * 31 * _DAY_S >= rough), None)
        months = months or 12 * math.ceil(rough / (365 * _DAY_S))
        numbers = range(12 * start.year, 12 * end.year + 12, months)
        moments = [midnight.replace(n // 12, n % 12 + 1, 1) for n in numbers]
        texts = [f"{moment:%b %Y}" for moment in moments]
    else:
        step = next(each for each in _TIME_STEPS_S if each >= rough)
        skipped = int((start - midnight).total_seconds() // step)
        count = int((last - first + 3_600 * (step >= 300)) // step) + 2  # the clocks may go forward
        moments = [midnight + timedelta(seconds=(skipped + n) * step) for n in range(count)]
        moments = [datetime.fromtimestamp(each.timestamp(), start.tzinfo) for each in moments]
        texts = [_time_text(moment, step) for moment in moments]
    ticks = {moment.timestamp(): text for moment, text in zip(moments, texts, strict=True)}
    return Scale(first, last, [tick for tick in ticks.items() if first <= tick[0] <= last])


def _time_text(moment: datetime, step_s: int) -> str:
    if step_s < 60:
        return f"{moment:%H:%M:%S}"
    return f"{moment:%H:%M}" if moment.hour or moment.minute else f"{moment:%a %d %b}"
