"""Faults of a sensor: when they come, and what they do to its readings."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from dwellsim.compiled import normals
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.specs.episodes import FOREVER, Episodic
from dwellsim.devs import DAY, SECOND, Stream
from dwellsim.messages.faults import FaultType
from dwellsim.messages.rows import Interval

Integers = NDArray[np.int64]
#: The faults that change a number, and so need a sensor that reports one.
NUMERIC = ("noise", "bias", "drift")
_FALSE_TRIGGER_LASTS = 3 * SECOND


class SensorFault(Episodic):
    """A fault of a sensor. By default it lasts for the whole run."""

    type: FaultType = Field(description="What goes wrong.")
    size: float | None = Field(
        None,
        ge=-1e9,
        le=1e9,
        description="How large it is, in the sensor's unit: the standard deviation of `noise`, "
        "the `bias`, the `drift` in a day, or the spike of a `false_trigger`. For `clock_skew`, "
        "it is the seconds gained in a day.",
    )
    offset: float = Field(
        0,
        ge=-1e9,
        le=1e9,
        description="For `clock_skew`: how many seconds the clock is ahead from the outset.",
    )

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.size is None and (
            self.type in NUMERIC or (self.type == "clock_skew" and not self.offset)
        ):
            raise ValueError(f"{self.type} needs a size.")
        if self.size is not None and self.type in ("stuck", "dropout"):
            raise ValueError(f"{self.type} takes no size.")
        if self.offset and self.type != "clock_skew":
            raise ValueError("only clock_skew takes an offset.")
        if self.every is not None and self.length() == FOREVER:
            raise ValueError("a fault that comes again needs lasts.")
        return self

    def length(self) -> int:
        return self.lasts or (_FALSE_TRIGGER_LASTS if self.type == "false_trigger" else FOREVER)


class FaultPeriods(NamedTuple):
    """The episodes of one fault that touch a stretch of time, in order."""

    fault: SensorFault
    key: int
    start: Integers
    end: Integers

    def covers(self, since: int, until: int) -> bool:
        """Whether the fault neither comes nor goes in that time."""
        return bool(self.start.item(0) < since and self.end.item(0) >= until)

    def at(self, times: Integers) -> tuple[NDArray[np.bool_], Integers]:
        """For each of these ordered times: whether the fault is there, and if so since when."""
        if len(self.start) == 1 and len(times) and self.start[0] <= times[0]:
            return times < self.end[0], self.start
        latest = np.searchsorted(self.start, times, "right") - 1
        return (latest >= 0) & (times < self.end[latest]), self.start[latest]


class SensorFaults:
    """The state of the faults of one sensor.

    Until the sensor is `installed`, it has a dropout that is not recorded as an incident.
    """

    def __init__(
        self,
        faults: Sequence[SensorFault],
        installed: int,
        sensor: str,
        seed: int,
        calendar: Calendar,
    ) -> None:
        self.installed = installed  # 0 once that is past
        # A size of 0 switches a fault off, and so it is no incident.
        real = [n for n, fault in enumerate(faults) if fault.size or fault.type not in NUMERIC]
        self.faults, self.sensor, self.calendar = tuple(faults[n] for n in real), sensor, calendar
        self.times = [Stream(seed, sensor, f"fault {n} times") for n in real]
        self.noise = [Stream(seed, sensor, f"fault {n} noise") for n in real]
        #: For each fault, the start of the episode that is going on, or else of the next.
        self.start = [
            f.first(calendar, s.exponential) for f, s in zip(self.faults, self.times, strict=True)
        ]

    def advance(self, until: int, ended: list[Interval]) -> list[FaultPeriods]:
        """The episodes since the last call. Those that are over are added to `ended`."""
        found = []
        if self.installed:
            absence = np.array([0]), np.array([self.installed])
            found.append(FaultPeriods(SensorFault(type="dropout"), 0, *absence))
            self.installed *= self.installed >= until
        for number, fault in enumerate(self.faults):
            starts = []
            while (start := self.start[number]) < until:
                starts.append(start)
                if (end := start + fault.length()) >= until:
                    break
                ended.append(Interval(self.sensor, fault.type, start, end))
                self.start[number] = fault.after(end, self.times[number].exponential)
            if starts:
                begins = np.array(starts)
                found.append(
                    FaultPeriods(fault, self.noise[number].key, begins, begins + fault.length())
                )
        return found

    def next_edge(self, since: int) -> int:
        """When a fault next begins or ends."""
        pairs = zip(self.faults, self.start, strict=True)
        edges = [start if start >= since else start + fault.length() for fault, start in pairs]
        return min([*edges, self.installed or FOREVER])

    def redraw(self, now: int) -> None:
        """Draw the random episodes that have not begun again. Their gaps have no memory."""
        for number, fault in enumerate(self.faults):
            if self.start[number] > now:
                self.start[number] = fault.first(self.calendar, self.times[number].exponential, now)

    def going_on(self, end: int) -> list[Interval]:
        pairs = zip(self.faults, self.start, strict=True)
        return [
            Interval(self.sensor, fault.type, start, end) for fault, start in pairs if start < end
        ]


def has(kind: str, episodes: Sequence[FaultPeriods]) -> bool:
    return any(each.fault.type == kind for each in episodes)


def during(kind: str, episodes: Sequence[FaultPeriods], times: Integers) -> NDArray[np.bool_]:
    there = np.zeros(len(times), np.bool_)
    for each in episodes:
        if each.fault.type == kind:
            there |= each.at(times)[0]
    return there


def error(episodes: Sequence[FaultPeriods], times: Integers) -> NDArray[np.float64]:
    """What noise, bias, drift and spikes add to a number."""
    total = np.zeros(len(times))
    for each in episodes:
        if (kind := each.fault.type) in NUMERIC or kind == "false_trigger":
            there, since = each.at(times)
            shape: Any = normals(np.uint64(each.key), times) if kind == "noise" else 1
            total += (
                there
                * (each.fault.size or 0)
                * ((times - since) / DAY if kind == "drift" else shape)
            )
    return total


def reported(episodes: Sequence[FaultPeriods], times: Integers) -> Integers:
    """The times by the sensor's own clock."""
    shown = times
    for each in episodes:
        if each.fault.type == "clock_skew":
            there, since = each.at(times)
            ahead = each.fault.offset + (each.fault.size or 0) * (times - since) / DAY
            shown = shown + there * np.rint(ahead * SECOND).astype(np.int64)
    return shown


def frozen(stuck: NDArray[np.bool_]) -> Integers:
    """For each sample, which value it shows: its own, counted from 1, or the last sound one."""
    return np.maximum.accumulate(np.where(stuck, 0, np.arange(1, len(stuck) + 1)))
