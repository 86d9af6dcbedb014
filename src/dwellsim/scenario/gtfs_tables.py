"""The text tables of a GTFS feed, in a zip archive or a folder."""

import csv
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

from dwellsim import limits
from dwellsim.errors import InputError, Place

_MOST_MEMBERS = 10_000
_TITLE_LINES = 10


class Tables:
    """Files are found by their own name in any letter case, and nothing is unpacked to disk."""

    def __init__(self, home: str) -> None:
        self.home = home
        self.openers: dict[str, tuple[str, Callable[[], IO[bytes]]]] = {}

    def __contains__(self, name: str) -> bool:
        return f"{name}.txt" in self.openers

    def rows(
        self, name: str, needed: Sequence[str], optional: Sequence[str] = ()
    ) -> Iterator[tuple[Place, list[str]]]:
        """The cells of these columns. An optional one that is missing is empty."""
        if name not in self:
            raise InputError.at(self.home, f"this feed has no {name}.txt.")
        file, opener = self.openers[f"{name}.txt"]
        line = 0
        try:
            with io.TextIOWrapper(opener(), "utf-8-sig", newline="") as stream:
                lines = iter(lambda: stream.readline(limits.PAYLOAD_BYTES * 10), "")
                skipped, header = _header(lines, needed[0], file)
                reader = csv.reader(
                    chain([header], lines),
                    delimiter=max(",;\t", key=header.count),
                    skipinitialspace=True,
                )
                names = [cell.strip().casefold() for cell in next(reader)]
                if missing := [column for column in needed if column not in names]:
                    raise InputError.at(
                        Place(file, skipped + 1), f"this has no column {missing[0]}."
                    )
                places = [names.index(c) if c in names else None for c in (*needed, *optional)]
                for cells in reader:
                    line = skipped + reader.line_num
                    if any(cells):
                        yield (
                            Place(file, line),
                            [
                                "" if n is None or n >= len(cells) else cells[n].strip()
                                for n in places
                            ],
                        )
        except UnicodeDecodeError:
            raise InputError.at(file, "this is not UTF-8 text. Save the file as UTF-8.") from None
        except (
            csv.Error,
            zipfile.BadZipFile,
            zlib.error,
            lzma.LZMAError,
            EOFError,
            RuntimeError,
        ) as error:
            raise InputError.at(Place(file, line + 1), f"this cannot be read: {error}.") from None


def _header(lines: Iterator[str], column: str, file: str) -> tuple[int, str]:
    for skipped, line in zip(range(_TITLE_LINES), lines, strict=False):
        if column in line.casefold():
            return skipped, line
    raise InputError.at(Place(file, 1), f"this has no column {column}.")


@contextmanager
def opened(paths: Sequence[Path]) -> Iterator[Tables]:
    tables = Tables(str(paths[0]))
    with ExitStack() as stack:
        sizes = []
        for path in paths:
            if path.suffix.casefold() == ".zip":
                _check_size(path, [path.stat().st_size])
                try:
                    archive = stack.enter_context(zipfile.ZipFile(path))
                except (zipfile.BadZipFile, NotImplementedError, ValueError):
                    raise InputError.at(
                        str(path), "this is not a zip archive, or is cut short."
                    ) from None
                # zipfile never gives more than a member declares.
                for member in archive.infolist():
                    name = member.filename.replace("\\", "/").rpartition("/")[2].casefold()
                    tables.openers.setdefault(
                        name, (f"{path}/{name}", partial(archive.open, member))
                    )
                    sizes.append(member.file_size)
            else:
                for file in sorted(path.glob("*.*")) if path.is_dir() else [path]:
                    tables.openers[file.name.casefold()] = str(file), partial(io.FileIO, file)
                    sizes.append(file.stat().st_size)
            _check_size(path, sizes)
        yield tables


def _check_size(path: Path, sizes: list[int]) -> None:
    if sum(sizes) > limits.ARCHIVE_BYTES or len(sizes) > _MOST_MEMBERS:
        limit = f"{limits.ARCHIVE_BYTES // 1_000_000:,} MB in {_MOST_MEMBERS:,} files"
        raise InputError.at(
            str(path), f"this holds more than the limit of {limit}. Take a part of it."
        )
