"""Splits a block of a log's lines at once.

A line's shape is its text with 0 for each digit. A log has few shapes, and lines of one shape have
their cells and the parts of their times in the same places. So each shape is split once.
"""

from array import array
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dwellsim.core.specs.stamps import Minute, Span, StampColumn, unix_minute
from dwellsim.runs.logs.lines import LineBlock
from dwellsim.runs.tables import (
    arrow_numbers,
    arrow_texts,
    combined_keys,
    first_rows,
    numbered,
    numpy_numbers,
)

_MOST_SHAPES = 100_000
#: A block is read line by line if over half of its lines, and more than these, have a new shape.
_MANY_NEW = 10_000
_ZERO = ord("0")
#: What stands between the texts of several spans. No line holds it.
BETWEEN = "\r"


class ShapedLines(NamedTuple):
    """A block of lines, with the spans of each one's shape."""

    block: LineBlock
    shape: NDArray[np.int32]
    #: For the start and the end, each span and each shape: how many bytes into the line it is.
    spans: NDArray[np.int32]
    #: For each span and shape: a number for its text, if that has no digit, and else -1.
    words: NDArray[np.int32]
    #: For each shape, whether it has spans. Other lines have only empty ones.
    is_known: NDArray[np.bool_]

    def lengths(self, span: int) -> NDArray[np.int32]:
        return np.asarray((self.spans[1, span] - self.spans[0, span])[self.shape])

    def text(self, span: int, rows: NDArray[np.intp]) -> pa.Array:
        """That span of these lines, which are in order."""
        edges = np.zeros(2 * len(rows) + 1, np.int32)
        starts, shape = self.block.starts[rows], self.shape[rows]
        for edge in (0, 1):
            edges[edge:-1:2] = starts + self.spans[edge, span][shape]
        edges[-1] = len(self.block.data)
        wanted = arrow_numbers(np.arange(0, 2 * len(rows), 2, dtype=np.int32))
        return _texts(edges, self.block.data).take(wanted)

    def distinct(
        self, spans: Sequence[int], rows: NDArray[np.intp]
    ) -> tuple[list[str], NDArray[np.int32]]:
        """The distinct texts of these spans, joined by BETWEEN, and which of them each line has."""
        shape, words = self.shape[rows], self.words[list(spans)]
        keys = combined_keys(*(words + 1))[shape]
        for span, has_digits in zip(spans, words < 0, strict=True):
            if has_digits.any():
                own = slice(None) if has_digits.all() else np.flatnonzero(has_digits[shape])
                texts = np.zeros(len(rows), np.int32)
                texts[own] = numbered(self.text(span, rows[own]))
                keys = combined_keys(keys, texts)
        which = numbered(arrow_numbers(keys))
        firsts = rows[first_rows(which)]
        columns = (self.text(span, firsts) for span in spans)
        return pc.binary_join_element_wise(*columns, arrow_texts([BETWEEN])[0]).to_pylist(), which

    def stamps(self, first: int, rows: NDArray[np.intp]) -> tuple[StampColumn, NDArray[np.bool_]]:
        """The timestamps of these lines, and which lines have one that is in range.

        Their spans are those of `stamp_spans`, from the span `first` on.
        """
        day, hour, minute, seconds, suffix, unix = range(first, first + 6)
        found = StampColumn.empty(len(self.shape))
        is_unix = self.lengths(unix)[rows] > 0
        written, counted = rows[~is_unix], rows[is_unix]
        if len(written):
            hours, found.which[written] = self.distinct([day, hour, suffix], written)
            parts = (each.split(BETWEEN) for each in hours)
            found.minutes.extend((date, f"{clock}00", rest) for date, clock, rest in parts)
            at = self.block.starts[written] + self.spans[0, minute][self.shape[written]]
            tens, ones = self.block.data[at] - _ZERO, self.block.data[at + 1] - _ZERO
            found.later[written] = 10 * tens + ones
            exact = written[self.lengths(seconds)[written] > 0]
            text = self.text(seconds, exact)
            if b"," in bytes(text.buffers()[2] or b""):
                text = pc.replace_substring(text, ",", ".")
            found.seconds[exact] = numpy_numbers(text.cast(pa.float64()))
        if len(counted):
            self._add_unix_times(found, counted, unix, seconds)
        is_valid = np.zeros(len(self.shape), np.bool_)
        is_valid[rows] = True
        return found, is_valid & (found.later < 60) & (found.seconds < 61)

    def _add_unix_times(
        self, found: StampColumn, rows: NDArray[np.intp], whole: int, fraction: int
    ) -> None:
        hour, second = np.divmod(numpy_numbers(self.text(whole, rows).cast(pa.int64())), 3600)
        which = numbered(arrow_numbers(hour))
        found.which[rows] = which + len(found.minutes)
        minutes: list[Minute] = [unix_minute(3600 * n) for n in hour[first_rows(which)].tolist()]
        found.minutes.extend(minutes)
        found.later[rows], found.seconds[rows] = np.divmod(second, 60)
        digits = self.lengths(fraction)
        rows = rows[digits[rows] > 0]
        parts = numpy_numbers(self.text(fraction, rows).cast(pa.int64()))
        found.seconds[rows] += parts / 10.0 ** digits[rows]


class ShapeTable:
    """The spans of each shape of line in one file.

    `spans_of` gives `width` spans for a shape, or raises ValueError if each line must be split.
    """

    def __init__(self, spans_of: Callable[[str], list[Span]], width: int) -> None:
        self.spans_of, self.width = spans_of, width
        self.known: dict[str, bytes] = {}
        self.words = {"": 0}
        self.unknown = bytes(4 * (3 * width + 1))

    def shaped(self, block: LineBlock) -> ShapedLines:
        digits = block.data - np.uint8(_ZERO)
        digits *= digits < 10
        encoded = _texts(block.starts, block.data - digits).dictionary_encode()
        shapes = encoded.dictionary.to_pylist()
        if len(self.known) > _MOST_SHAPES:
            self.known, self.words = {}, {"": 0}
        new = [each for each in shapes if each not in self.known]
        if len(new) <= max(_MANY_NEW, len(encoded) // 2):
            self.known |= {each: self._entry(each.removesuffix("\n")) for each in new}
        entries = b"".join([self.known.get(each, self.unknown) for each in shapes])
        table = np.frombuffer(entries, np.int32).reshape(len(shapes), -1).T.copy()
        starts_ends_words = table[:-1].reshape(3, self.width, -1)
        spans, words = starts_ends_words[:2], starts_ends_words[2]
        return ShapedLines(block, numpy_numbers(encoded.indices), spans, words, table[-1] > 0)

    def _entry(self, shape: str) -> bytes:
        try:
            spans = self.spans_of(shape)
        except ValueError:
            return self.unknown
        texts = [shape[start:end] for start, end in spans]
        words = [-1 if "0" in t else self.words.setdefault(t, len(self.words)) for t in texts]
        edges = [span[edge] for edge in (0, 1) for span in spans]
        if not shape.isascii():
            edges = [len(shape[:edge].encode()) for edge in edges]
        return array("i", [*edges, *words, 1]).tobytes()


def _texts(offsets: NDArray[np.int32], data: NDArray[np.uint8]) -> pa.Array:
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)
