"""Sorts readings into intervals, whether they come late, twice, out of order or not at all."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from dwellsim.core import limits
from dwellsim.messages.rows import NEVER
from dwellsim.study.arrays import Flags, Floats, Integers
from dwellsim.study.forecast.channels import ChannelValues
from dwellsim.study.forecast.questions import ForecastQuestions

_MISSED = 3  # periods, after which a sensor counts as silent


class ReadingInterval(NamedTuple):
    """What the readings say of one interval. The arrays have an item for each channel."""

    since: int
    until: int
    summary: Floats
    #: The latest value, and its time.
    held: Floats
    newest: Integers
    #: Whether its summary can be relied on.
    usable: Flags
    #: Whether it is overdue.
    silent: Flags
    stale: bool
    #: For each check and target, the quantity by the sensors, or NaN.
    quantities: Floats


class Inbox:
    """A buffer that collects readings as they arrive, and hands them on one interval at a time."""

    def __init__(self, questions: ForecastQuestions, start: int) -> None:
        self.questions, self.channels, self.start, self.now = (
            questions,
            questions.channels,
            start,
            start,
        )
        self.held = self.channels.initial * (np.nan if start else 1)
        self.newest = np.full(len(self.channels), NEVER)
        self.waiting: dict[tuple[int, int, float], None] = {}
        self.counts: Counter[str] = Counter()

    def add(self, time: int, channel: int, value: float) -> None:
        """Take one reading. A late one still counts, unless its channel has a newer one."""
        newest = self.newest[channel]
        if math.isnan(value):
            self.counts["unreadable"] += 1
        elif (time, channel, value) in self.waiting or time == newest:
            self.counts["repeated"] += 1
        elif time < newest:
            self.counts["superseded"] += 1
        elif len(self.waiting) >= limits.READINGS_WAITING:
            self.counts["dropped"] += 1
        else:
            self.waiting[time, channel, value] = None
            self.counts["late" if time < self.now else "on time"] += 1

    def extend(self, heard: ChannelValues) -> None:
        """Take readings that have arrived by the end of the next interval."""
        possible = self.now + self.questions.interval + self.questions.leeway
        for time, channel, value in zip(*(column.tolist() for column in heard), strict=True):
            if time > possible:
                self.counts["from the future"] += 1
            else:
                self.add(time, channel, value)

    def close(self) -> ReadingInterval:
        """End the next interval, and return what its readings say."""
        questions, channels, since = self.questions, self.channels, self.now
        self.now = until = since + questions.interval
        due = [reading for reading in self.waiting if reading[0] < until]
        self.waiting = {reading: None for reading in self.waiting if reading[0] >= until}
        heard = ChannelValues.of(
            [ChannelValues._make(map(np.array, zip(*due, strict=True)))] if due else []
        )
        summary = channels.summary(self.held, heard, since, until)
        quantities = questions.as_sensed(self.held, heard, questions.checks(since, until))
        self.held, self.newest = heard.after(self.held), self.newest.copy()
        self.newest[heard.channel] = heard.time
        quiet = until - self.newest.clip(self.start)
        stale = bool(quiet.min() > questions.stale)
        patience = np.maximum(_MISSED * channels.period, questions.stale)
        silent = stale | ((channels.period > 0) & (quiet > patience))
        fresh = np.bincount(heard.channel, minlength=len(channels)) > 0
        usable = (fresh | channels.on_change) & ~silent & ~np.isnan(summary)
        quantities[:, silent[questions.sensed]] = np.nan
        parts = summary, self.held, self.newest, usable, silent, stale, quantities
        return ReadingInterval(since, until, *parts)
