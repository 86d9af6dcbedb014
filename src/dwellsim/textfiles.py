"""Reads a user's text file."""

from pathlib import Path

from dwellsim import limits
from dwellsim.errors import InputError, Place


def read_text(path: Path) -> str:
    """The file as UTF-8, without a byte-order mark, and with every line end as a newline."""
    try:
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise InputError.at(str(path), f"cannot read this file: {error.strerror}.") from None
    if len(data) > limits.FILE_BYTES:
        size = limits.FILE_BYTES // 1_000_000
        raise InputError.at(str(path), f"this file is larger than the limit of {size} MB.")
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        place = Place(str(path), data.count(b"\n", 0, error.start) + 1)
        raise InputError.at(place, "this is not UTF-8 text. Save the file as UTF-8.") from None
