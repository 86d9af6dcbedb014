"""Reads one file of a log into columns, and notes each row that cannot be read."""

from array import array
from collections.abc import Hashable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from dwellsim import limits
from dwellsim.errors import InputError, Place, quoted
from dwellsim.runs.logs.cells import Content, content
from dwellsim.runs.logs.layouts import FORM, Headed, is_empty, is_row, layout_of, undated
from dwellsim.runs.logs.notes import SHOWN, Notes
from dwellsim.runs.logs.stamps import Instant, Minute, instants
from dwellsim.units import MINUTE, SECOND

UNREAD, TITLES = "Rows that cannot be read", "Lines above the first row, taken for a title"
UNUSED = "Files with columns that are not imported"
ROUNDED = "Files whose times have no seconds, which a spreadsheet may have dropped"
_HEAD = 50
#: So many ONs and OFFs do not all come on the minute by chance.
_NO_CHANCE = 20


class Rows(NamedTuple):
    #: In Unix microseconds.
    time: NDArray[np.int64]
    #: An index into a list of `Content`. Rows repeat themselves, so each is worked out once.
    content: NDArray[np.int32]
    line: NDArray[np.int32]


class Reader:
    """Reads the files of one log."""

    def __init__(self, date_order: str | None, zone: ZoneInfo, notes: Notes) -> None:
        self.date_order, self.zone, self.notes = date_order, zone, notes
        self.contents: list[Content] = []
        self.lines_left = limits.LOG_ROWS

    def read(self, path: Path) -> Rows:
        file = str(path)
        self.first_fault: tuple[int, str] | None = None
        minutes: dict[Minute, int] = {}
        known: dict[Hashable, int] = {}
        minute_of, seconds_of, content_of, line_of = array("i"), array("d"), array("i"), array("i")
        lines = self._lines(path)
        head = list(islice(lines, _HEAD))
        layout, above = layout_of(head, file)
        self._note_titles(head[:above], file, headed=isinstance(layout, Headed))
        if isinstance(layout, Headed) and layout.unused:
            self.notes.add(UNUSED, Place(file, above), ", ".join(layout.unused))
        for number, line in enumerate(chain(head[above:], lines), above + 1):
            try:
                minute, seconds, rest = layout.split(line)
                if seconds >= 61:
                    raise ValueError(f"a minute has no second {seconds:g}.")
                if (code := known.get(rest)) is None:
                    self.contents.append(content(layout.cells(rest)))
                    code = known[rest] = len(self.contents) - 1
            except ValueError as error:
                if not is_empty(line):
                    self._unread(file, number, str(error))
                continue
            minute_of.append(minutes.setdefault(minute, len(minutes)))
            seconds_of.append(seconds)
            content_of.append(code)
            line_of.append(number)
        found = instants(list(minutes), file, self.date_order, self.zone)
        which, numbers = np.asarray(minute_of), np.asarray(line_of)
        good = self._note_bad_times(found, which, numbers, file)
        if not good.any():
            raise self._no_rows(file)
        seconds_in, codes = np.asarray(seconds_of), np.asarray(content_of)
        if not seconds_in.any():
            self._note_rounding(codes[good], Place(file, int(numbers[0])))
        kept = np.flatnonzero(good)
        if _newest_first(_times(found, which, seconds_in)[kept]):
            kept = kept[::-1]
        return Rows(_times(found, which[kept], seconds_in[kept]), codes[kept], numbers[kept])

    def _note_rounding(self, codes: NDArray[np.int32], place: Place) -> None:
        pulsing = np.array([each.text in ("ON", "OFF") for each in self.contents])
        if pulsing[codes].sum() >= _NO_CHANCE:
            self.notes.add(ROUNDED, place, "every ON and OFF is on the minute.")

    def _lines(self, path: Path) -> Iterator[str]:
        """A byte that is not UTF-8 spoils only its own row."""
        try:
            with path.open(encoding="utf-8-sig", errors="replace") as stream:
                for number, line in enumerate(
                    iter(lambda: stream.readline(limits.LOG_LINE), ""), 1
                ):
                    if number == 1 and ("\0" in line or line.startswith("\ufffd\ufffd")):
                        message = "this is not UTF-8 text. Unpack it, or save it as CSV in UTF-8."
                        raise InputError.at(str(path), message)
                    if len(line) == limits.LOG_LINE and not line.endswith("\n"):
                        message = f"this line is over the limit of {limits.LOG_LINE:,} characters."
                        raise InputError.at(Place(str(path), number), message)
                    self.lines_left -= 1
                    if self.lines_left < 0:
                        message = f"the log is over the limit of {limits.LOG_ROWS:,} lines."
                        raise InputError.at(str(path), f"{message} Take a part of it.")
                    yield line
        except OSError as error:
            raise InputError.at(str(path), f"cannot read this file: {error.strerror}.") from None

    def _note_titles(self, lines: list[str], file: str, headed: bool) -> None:
        for number, line in enumerate(lines[: len(lines) - headed], 1):
            if is_row(line) and not headed:
                self._unread(file, number, undated(line))
            elif not is_empty(line):
                self.notes.add(TITLES, Place(file, number), quoted(line.strip()))

    def _unread(self, file: str, line: int, message: str) -> None:
        self.first_fault = self.first_fault or (line, message)
        self.notes.add(UNREAD, Place(file, line), message)

    def _note_bad_times(
        self,
        found: list[Instant | str],
        which: NDArray[np.int32],
        lines: NDArray[np.int32],
        file: str,
    ) -> NDArray[np.bool_]:
        """Which rows have a good one."""
        good = np.array([isinstance(each, Instant) for each in found], bool)[which]
        bad = np.flatnonzero(~good)
        for row in bad[:SHOWN]:
            self._unread(file, int(lines[row]), str(found[which[row]]))
        if len(bad) > SHOWN:
            self.notes.counts[UNREAD] += len(bad) - SHOWN
        return good

    def _no_rows(self, file: str) -> InputError:
        if self.first_fault is None:
            return InputError.at(file, f"this log has no rows. {FORM}")
        line, message = self.first_fault
        return InputError.at(Place(file, line), f"{message} No row can be read. {FORM}")


def _newest_first(time: NDArray[np.int64]) -> bool:
    """Then its rows of one instant are backwards too, such as an OFF above its ON."""
    steps = np.diff(time)
    return bool((steps < 0).sum() > 2 * (steps > 0).sum() + 1)


def _times(
    found: list[Instant | str], which: NDArray[np.int32], seconds: NDArray[np.float64]
) -> NDArray[np.int64]:
    """In the hour that comes twice, the rows after the clock jumps back are of the second."""
    pairs = [each if isinstance(each, Instant) else (0, 0) for each in found]
    early, late = np.array(pairs, np.int64).T * SECOND
    time: NDArray[np.int64] = early[which] + np.rint(seconds * SECOND).astype(np.int64)
    twice = np.flatnonzero((early != late)[which])
    steps = np.diff(time[twice])
    for night in np.split(twice, np.flatnonzero(np.abs(steps) > 120 * MINUTE) + 1):
        if len(night) > 1 and (back := np.diff(time[night])).min() < -MINUTE:
            second = night[back.argmin() + 1 :]
            time[second] += (late - early)[which[second]]
    return time
