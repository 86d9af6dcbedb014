"""Reads a user's text file: whole, line by line, or just its start."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from dwellsim.core import limits
from dwellsim.core.errors import InputError, SourceLocation

NOT_UTF8 = "this is not UTF-8 text. Save the file as UTF-8."
OVERLONG = f"this line is over the limit of {limits.LINE:,} characters."


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """Open a file to read its bytes. An OSError becomes an InputError."""
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise InputError.at(str(path), f"cannot read this file: {error.strerror}.") from None


def read_text(path: Path) -> str:
    """The file as UTF-8, without a byte-order mark, and with every line end as a newline."""
    with opened(path) as file:
        data = file.read(limits.FILE_BYTES + 1)
    if len(data) > limits.FILE_BYTES:
        size = limits.FILE_BYTES // 1_000_000
        raise InputError.at(str(path), f"this file is larger than the limit of {size} MB.")
    # Published weather files have place names and comments in many encodings, which nothing reads.
    errors = "replace" if path.suffix.casefold() == ".epw" else "strict"
    try:
        return data.decode("utf-8-sig", errors).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        place = SourceLocation(str(path), data.count(b"\n", 0, error.start) + 1)
        raise InputError.at(place, NOT_UTF8) from None


def lines_in(stream: IO[str], file: str) -> Iterator[str]:
    """The lines of a file that may be too large to hold. An overlong line is an error."""
    for number, line in enumerate(iter(lambda: stream.readline(limits.LINE + 1), ""), 1):
        if len(line) > limits.LINE and not line.endswith("\n"):
            raise InputError.at(SourceLocation(file, number), OVERLONG)
        yield line


def start_of(path: Path, size: int) -> str:
    """The first characters of a file, to tell its kind by. Empty if it cannot be read."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as stream:
            return stream.read(size)
    except OSError:
        return ""
