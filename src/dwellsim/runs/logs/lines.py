"""Reads the lines of a log's files, gzipped or not."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dwellsim.core import limits
from dwellsim.core.errors import InputError, SourceLocation
from dwellsim.core.textfiles.tables import BLANK_LINE
from dwellsim.core.textfiles.text import OVERLONG, lines_in, opened

_GZIP = b"\x1f\x8b"
_BLOCK = 4_000_000  # characters


class NumberedLines(NamedTuple):
    """Lines of a file without their line ends, and the number of each."""

    text: pa.Array
    number: NDArray[np.int32]

    def where(self, wanted: NDArray[np.bool_]) -> "NumberedLines":
        return NumberedLines(self.text.filter(wanted), self.number[wanted])


class LineBlock(NamedTuple):
    """Consecutive lines of a file in UTF-8, with their line ends."""

    data: NDArray[np.uint8]
    #: Where each line starts in `data`, and where the last one ends.
    starts: NDArray[np.int32]
    #: The number of its first line.
    first: int

    def line(self, row: int) -> str:
        return self.data[self.starts[row] : self.starts[row + 1]].tobytes().decode()


@contextmanager
def _text_of(path: Path) -> Iterator[IO[str]]:
    """The file's text. A byte that is not UTF-8 spoils only its own row."""
    with opened(path) as data:
        is_packed = data.read(len(_GZIP)) == _GZIP
        data.seek(0)
        plain = gzip.GzipFile(fileobj=data) if is_packed else data
        try:
            with io.TextIOWrapper(plain, "utf-8-sig", "replace") as stream:
                yield stream
        except (gzip.BadGzipFile, EOFError, zlib.error):
            message = "this gzip file is damaged or cut short. Fetch or pack it again."
            raise InputError.at(str(path), message) from None


def first_characters(path: Path, count: int) -> str:
    with _text_of(path) as stream:
        return stream.read(count)


def have_same_text(one: Path, other: Path) -> bool:
    with _text_of(one) as first, _text_of(other) as second:
        while (block := first.read(_BLOCK)) == second.read(_BLOCK):
            if not block:
                return True
    return False


def is_text(start: str) -> bool:
    """Whether a file that starts like this is UTF-8 text."""
    return "\0" not in start.partition("\n")[0] and not start.startswith("\ufffd\ufffd")


class LineReader:
    """The reader of the lines of all files of one log, which it holds to the limits."""

    def __init__(self) -> None:
        self.lines_left, self.characters_left = limits.LOG_ROWS, limits.LOG_CHARACTERS

    def one_by_one(self, path: Path) -> Iterator[str]:
        with _text_of(path) as stream:
            for line in lines_in(stream, str(path)):
                self.lines_left -= 1
                if self.lines_left < 0:
                    raise _too_long(path, f"{limits.LOG_ROWS:,} lines")
                yield line

    def below(self, path: Path, above: int) -> NumberedLines:
        """The lines after the first `above`, other than empty ones and comments."""
        texts, numbers = [pa.array([], pa.large_string())], [np.zeros(0, np.int32)]
        for block in self._texts(path):
            blank = pc.match_substring_regex(block.text, BLANK_LINE).to_numpy(False)
            kept = block.where(~blank & (block.number > above))
            texts.append(kept.text)
            numbers.append(kept.number)
        return NumberedLines(pa.concat_arrays(texts), np.concatenate(numbers))

    def blocks(self, path: Path) -> Iterator[LineBlock]:
        first = 1
        with _text_of(path) as stream:
            while text := stream.read(_BLOCK) + stream.readline(limits.LINE + 1):
                data = np.frombuffer(text.encode(), np.uint8)
                starts = np.flatnonzero(data[:-1] == ord("\n")) + 1
                block = LineBlock(data, np.r_[0, starts, len(data)].astype(np.int32), first)
                for row in np.flatnonzero(np.diff(block.starts) > limits.LINE).tolist():
                    if len(block.line(row).removesuffix("\n")) > limits.LINE:
                        raise InputError.at(SourceLocation(str(path), first + row), OVERLONG)
                self.lines_left -= len(starts) + 1
                if self.lines_left < 0:
                    raise _too_long(path, f"{limits.LOG_ROWS:,} lines")
                yield block
                first += len(starts) + 1

    def _texts(self, path: Path) -> Iterator[NumberedLines]:
        for block in self.blocks(path):
            text = block.data.tobytes().decode()
            self.characters_left -= len(text)
            if self.characters_left < 0:
                raise _too_long(path, f"{limits.LOG_CHARACTERS:,} characters")
            whole = pa.array([text.removesuffix("\n")], pa.large_string())
            lines = pc.split_pattern(whole, "\n").flatten()
            yield NumberedLines(lines, np.arange(len(lines), dtype=np.int32) + block.first)


def _too_long(path: Path, limit: str) -> InputError:
    return InputError.at(str(path), f"the log is over the limit of {limit}. Take a part of it.")
