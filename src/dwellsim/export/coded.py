"""Columns of text in which each distinct word is held, and worked on, once."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dwellsim.runs.tables import (
    arrow_numbers,
    arrow_texts,
    combined_keys,
    first_rows,
    numbered,
    numpy_numbers,
    one_array,
)

NULL = pa.nulls(1, pa.string())


class Coded(NamedTuple):
    """A column of text: for each row, the position of its word. A word may be null."""

    codes: NDArray[Any]
    words: pa.Array

    def at(self, rows: NDArray[Any] | slice) -> "Coded":
        """These rows, with no more words than rows."""
        found = Coded(self.codes[rows], self.words)
        return each_once(found.text()) if len(self.words) > len(found.codes) else found

    def text(self) -> pa.Array:
        return self.words.take(arrow_numbers(self.codes))

    def mapped(self, change: Callable[[pa.Array], pa.Array]) -> "Coded":
        return Coded(self.codes, change(self.words))

    def position_in(self, names: pa.Array) -> NDArray[Any]:
        """For each row, where its word is among the `names`, or -1."""
        found = pc.index_in(self.words, names, skip_nulls=True)
        return np.asarray(numpy_numbers(found, -1)[self.codes])

    def where(self, rows: NDArray[np.bool_], other: "Coded") -> "Coded":
        """Its own words in these rows, and the other's elsewhere."""
        codes = np.where(rows, self.codes, other.codes + len(self.words))
        return Coded(codes, pa.concat_arrays([self.words, other.words]))


def coded(column: pa.Array | pa.ChunkedArray) -> Coded:
    """The column, whose last word is null."""
    encoded = one_array(column).dictionary_encode()
    words = pa.concat_arrays([encoded.dictionary.cast(pa.string()), NULL])
    return Coded(numpy_numbers(encoded.indices, len(words) - 1), words)


def each_once(words: pa.Array) -> Coded:
    """The column that has a word for each row."""
    return Coded(np.arange(len(words), dtype=np.int32), words)


def distinct_rows(*columns: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
    """The first row with each combination of these codes, and which of those each row is like."""
    which = numbered(arrow_numbers(combined_keys(*columns)))
    return first_rows(which), which


def scalar(text: str) -> pa.Scalar:
    """As `pyarrow.scalar`, which imports pandas."""
    return arrow_texts([text])[0]


class PairIndex:
    """The position of each pair of words among some, such as a sensor's with its property's."""

    def __init__(self, firsts: pa.Array, seconds: pa.Array) -> None:
        self._columns = coded(firsts), coded(seconds)
        keys = self._keys(*(each.codes for each in self._columns))
        self._order = np.append(keys.argsort(kind="stable"), -1)
        self._sorted = np.append(keys[self._order[:-1]], np.iinfo(np.int64).max)

    def _keys(self, first: NDArray[Any], second: NDArray[Any]) -> NDArray[np.int64]:
        keys = first.astype(np.int64) * len(self._columns[1].words) + second
        return np.where((first < 0) | (second < 0), -1, keys)

    def find(self, first: Coded, second: Coded) -> NDArray[Any]:
        """For each row, the position of its pair, or -1."""
        firsts, seconds = self._columns
        keys = self._keys(first.position_in(firsts.words), second.position_in(seconds.words))
        places = self._sorted.searchsorted(keys)
        return np.where(self._sorted[places] == keys, self._order[places], -1)
