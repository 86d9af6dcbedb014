"""Makes the lines of an export from whole columns: words, numbers and times as text."""

import json
import re
from collections.abc import Callable, Iterable
from datetime import tzinfo
from functools import cache
from typing import Any, TextIO, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dwellsim.core.specs.calendar import from_unix_time
from dwellsim.core.textfiles.formulas import escape_formula
from dwellsim.core.units import DAY, HOUR, SECOND
from dwellsim.export.coded import Coded, each_once, scalar
from dwellsim.messages.rows import NEVER
from dwellsim.runs.tables import arrow_array, arrow_numbers, arrow_texts, numpy_numbers

#: A part of each line: the same text in all, or a column.
Piece: TypeAlias = str | Coded | pa.Array
#: Neighbouring columns are joined word by word if they make no more pairs than this.
_FEW_PAIRS = 2_000
#: Between these sizes, Arrow writes a number with the same digits as Python.
_PLAIN_SIZES = (1e-4, 1e10)
_THURSDAY = 3  # the weekday of 1 January 1970
_NEEDS_QUOTES = re.compile(r'[",\r\n]')


def joined(pieces: Iterable[Piece]) -> pa.Array:
    """Each row's pieces as one text. It is null if one of them is."""
    merged: list[Piece] = []
    for piece in pieces:
        if merged and (both := _merged(merged[-1], piece)) is not None:
            merged[-1] = both
        else:
            merged.append(piece)
    columns = [
        scalar(each) if isinstance(each, str) else each.text() if isinstance(each, Coded) else each
        for each in merged
    ]
    return pc.binary_join_element_wise(*columns, scalar("")) if len(columns) > 1 else columns[0]


def _merged(left: Piece, right: Piece) -> Piece | None:
    """The two as one piece, if that is less work than to join them in each row."""
    if isinstance(left, str) and isinstance(right, str):
        return left + right
    if not isinstance(left, str | Coded) or not isinstance(right, str | Coded):
        return None
    sizes = [len(each.words) if isinstance(each, Coded) else 1 for each in (left, right)]
    if sizes[0] * sizes[1] > _FEW_PAIRS:
        return None
    if isinstance(left, Coded) and isinstance(right, Coded):
        firsts, seconds = map(arrow_numbers, np.divmod(np.arange(sizes[0] * sizes[1]), sizes[1]))
        words = joined([left.words.take(firsts), right.words.take(seconds)])
        return Coded(left.codes * sizes[1] + right.codes, words)
    codes = next(each.codes for each in (left, right) if isinstance(each, Coded))
    return Coded(codes, joined(e.words if isinstance(e, Coded) else e for e in (left, right)))


def joined_rows(texts: pa.Array, starts: NDArray[Any], between: str = "") -> pa.Array:
    """One text for each group of rows, which reaches from its start to the next."""
    if len(starts) == len(texts):
        return texts
    offsets = arrow_numbers(np.append(starts, len(texts)).astype(np.int32))
    if not between:  # the texts already lie side by side
        ends = arrow_numbers(_offsets(texts)[numpy_numbers(offsets)])
        return pa.Array.from_buffers(
            pa.string(), len(starts), [None, ends.buffers()[1], texts.buffers()[2]]
        )
    return pc.binary_join(pa.ListArray.from_arrays(offsets, texts), scalar(between))


def _offsets(texts: pa.Array) -> NDArray[np.int32]:
    return np.frombuffer(texts.buffers()[1], np.int32, len(texts) + 1, 4 * texts.offset)


def write_lines(file: TextIO, pieces: Iterable[Piece], ending: str = "\n") -> None:
    file.flush()
    file.buffer.write(text_bytes(joined([*pieces, ending])))


def text_bytes(texts: pa.Array) -> memoryview:
    """The texts side by side, in UTF-8."""
    offsets = _offsets(texts)
    return memoryview(texts.buffers()[2])[offsets[0] : offsets[-1]]


def filled(words: pa.Array, text: str) -> pa.Array:
    """With this text in place of null."""
    return words.fill_null(scalar(text)) if words.null_count else words


def replaced(words: pa.Array, rows: NDArray[np.bool_], texts: Iterable[str]) -> pa.Array:
    if not rows.any():
        return words
    return pc.replace_with_mask(words, arrow_numbers(rows), arrow_texts(list(texts)))


def rewritten(words: pa.Array, pattern: str, rewrite: Callable[[str], str]) -> pa.Array:
    """`rewrite` is called only for the words in which `pattern` is found, which are few."""
    rows = numpy_numbers(pc.match_substring_regex(words, pattern))
    return replaced(words, rows, map(rewrite, words.filter(arrow_numbers(rows)).to_pylist()))


def csv_cells(words: pa.Array) -> pa.Array:
    """In quotes if they need them, and never as formulas. A null is an empty cell."""

    def cell(word: str) -> str:
        safe = escape_formula(word)
        return '"' + safe.replace('"', '""') + '"' if _NEEDS_QUOTES.search(safe) else safe

    if _may_hold(words, b"-=+@\t'\",\r\n"):
        words = rewritten(words, rf"^[-=+@\t']|{_NEEDS_QUOTES.pattern}", cell)
    return filled(words, "")


def _may_hold(words: pa.Array, characters: bytes) -> bool:
    """For many words, this is far quicker than a regular expression."""
    data = bytes(words.buffers()[2] or b"")
    return any(each in data for each in characters)


def json_strings(words: pa.Array, only_ascii: bool = False) -> pa.Array:
    def escaped(word: str) -> str:
        return json.dumps(word, ensure_ascii=only_ascii)[1:-1]

    special = r'["\\]|[^ -~]' if only_ascii else r'["\\\x00-\x1f]'
    return filled(joined(['"', rewritten(words, special, escaped), '"']), "null")


def integer_texts(values: NDArray[np.int64]) -> pa.Array:
    """NEVER is null."""
    return arrow_array(values, pa.int64(), values != NEVER).cast(pa.string())


def number_texts(
    values: NDArray[np.float64], whole_ending: str = "", spell: Callable[[float], str] = repr
) -> Coded:
    """As Python writes them, with `whole_ending` for the `.0` of a whole number. NaN is null.

    `spell` writes those that are very small or very large.
    """
    encoded = arrow_array(values, pa.float64()).dictionary_encode()
    distinct = numpy_numbers(encoded.dictionary)
    words = arrow_array(distinct, pa.float64(), ~np.isnan(distinct)).cast(pa.string())
    if whole_ending:
        is_whole = (distinct == np.floor(distinct)).astype(np.int32)
        words = joined([words, Coded(is_whole, arrow_texts(["", whole_ending]))])
    odd = (np.abs(distinct) < _PLAIN_SIZES[0]) | (np.abs(distinct) >= _PLAIN_SIZES[1])
    words = replaced(words, odd, map(spell, distinct[odd].tolist()))
    return Coded(numpy_numbers(encoded.indices), words)


def count_texts(counts: NDArray[Any]) -> Coded:
    """Whole numbers from 0, or truth values as 0 and 1."""
    if (most := int(counts.max(initial=0))) < counts.size:
        return Coded(counts.astype(np.int32), integer_texts(np.arange(most + 1)))
    return each_once(integer_texts(counts.astype(np.int64)))


def decimal_texts(values: NDArray[np.float64], places: int) -> list[Piece]:
    """Numbers from 0 that are rounded to at most four `places`, as Python writes them."""
    whole, fraction = np.divmod(np.rint(values * 10**places).astype(np.int32), 10**places)
    return [count_texts(whole), Coded(fraction, _fractions(places))]


@cache
def _fractions(places: int) -> pa.Array:
    return arrow_texts([repr(n / 10**places)[1:] for n in range(10**places)])


def clock_texts(time: NDArray[np.int64], between: str = " ") -> pa.Array:
    """Microseconds from 1970 like `2025-03-04 06:00:00.000000`. NEVER is null."""
    texts = arrow_array(time, pa.timestamp("us"), time != NEVER).cast(pa.string())
    if between == " ":
        return texts
    starts = _offsets(texts)[:-1][time != NEVER]
    characters = np.frombuffer(texts.buffers()[2], np.uint8)  # which nothing else has seen yet
    characters[starts + len("2025-03-04")] = ord(between)
    return texts


def local_times(time: NDArray[np.int64], zone: tzinfo | None) -> NDArray[np.int64]:
    """What the zone's clock shows, in microseconds from 1970. NEVER stays."""

    def offsets(moments: NDArray[np.int64]) -> NDArray[np.int64]:
        found = (from_unix_time(each // SECOND, zone).utcoffset() for each in moments.tolist())
        return np.array([each.total_seconds() * SECOND if each else 0 for each in found], np.int64)

    known = time != NEVER
    hours = arrow_numbers(np.where(known, time, 0) // HOUR * HOUR).dictionary_encode()
    starts, which = numpy_numbers(hours.dictionary), numpy_numbers(hours.indices)
    at_start = offsets(starts)
    shift = at_start[which]
    changing = (at_start != offsets(starts + HOUR - SECOND))[which] & known
    seconds, which = np.unique(time[changing] // SECOND * SECOND, return_inverse=True)
    shift[changing] = offsets(seconds)[which]
    return np.where(known, time + shift, NEVER)


def weekdays(local: NDArray[np.int64]) -> NDArray[np.int64]:
    """For times from `local_times`. Monday is 0."""
    return (local // DAY + _THURSDAY) % 7


def offset_texts(offsets: NDArray[np.int64], with_minutes: bool) -> Coded:
    """Offsets from UTC like `+05:30`. A whole hour is like `+01`, unless it is `with_minutes`."""

    def text(offset: int) -> str:
        minutes, seconds = divmod(abs(offset) // SECOND, 60)
        sign = "-" if offset < 0 else "+"
        short = f"{sign}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}".removesuffix(":00")
        return short if with_minutes or seconds else short.removesuffix(":00")

    encoded = arrow_numbers(offsets).dictionary_encode()
    words = arrow_texts([text(each) for each in encoded.dictionary.to_pylist()])
    return Coded(numpy_numbers(encoded.indices), words)
