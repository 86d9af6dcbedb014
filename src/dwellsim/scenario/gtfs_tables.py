"""The text tables of a GTFS feed, in a zip archive or a folder."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO

from dwellsim import limits
from dwellsim.errors import InputError, Place, at_option
from dwellsim.textfiles.tables import HEAD, check_width, heading, rows_in, separator_of
from dwellsim.textfiles.text import NOT_UTF8, lines_in, opened

_NEEDED = ("stops", "trips", "stop_times")
_DAMAGED = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, OSError)


class Tables:
    """Files are found by their own name in any letter case, and nothing is unpacked to disk."""

    def __init__(self, home: str) -> None:
        self.home = home
        self.openers: dict[str, tuple[str, Callable[[], IO[bytes]]]] = {}

    def rows(
        self, name: str, needed: Sequence[str], optional: Sequence[str] = ()
    ) -> Iterator[tuple[Place, list[str]]]:
        """The cells of these columns. An optional column or table that is missing is empty."""
        if f"{name}.txt" not in self.openers:
            if name in _NEEDED:
                raise InputError.at(self.home, f"this feed has no {name}.txt.")
            return
        file, opener = self.openers[f"{name}.txt"]
        most = limits.LOG_ROWS if name in ("stop_times", "shapes") else limits.FEED_ROWS
        try:
            with io.TextIOWrapper(opener(), "utf-8-sig") as stream:
                lines = lines_in(stream, file)
                yield from _columns(islice(lines, most), needed, optional, file)
                if any(lines):
                    message = f"this has more than the limit of {most:,} rows. Take a part of it."
                    raise InputError.at(file, message)
        except UnicodeDecodeError:
            raise InputError.at(file, NOT_UTF8) from None
        except _DAMAGED as error:
            raise InputError.at(file, f"this cannot be read: {error}.") from None


def _columns(
    lines: Iterator[str], needed: Sequence[str], optional: Sequence[str], file: str
) -> Iterator[tuple[Place, list[str]]]:
    above, header = _header(lines, needed[0], file)
    rows = rows_in(chain([header], lines), separator_of(header), file, above)
    names = list(map(heading, next(rows).cells))
    if missing := [column for column in needed if heading(column) not in names]:
        raise InputError.at(Place(file, above + 1), f"this has no column {missing[0]}.")
    width = len(names)
    wanted = [names.index(c) if c in names else width for c in map(heading, (*needed, *optional))]
    for row in rows:
        if len(row.cells) > width:
            with at_option(Place(file, row.line)):
                check_width(row.cells, width)
        yield Place(file, row.line), list(map(row.cell, wanted))


def _header(lines: Iterator[str], column: str, file: str) -> tuple[int, str]:
    for above, line in enumerate(islice(lines, HEAD)):
        if heading(column) in map(heading, line.split(separator_of(line))):
            return above, line
    raise InputError.at(Place(file, 1), f"this has no column {column}.")


@contextmanager
def feed_tables(paths: Sequence[Path]) -> Iterator[Tables]:
    tables = Tables(str(paths[0]))
    with ExitStack() as stack:
        sizes = []
        for path in paths:
            if path.suffix.casefold() == ".zip":
                stream = stack.enter_context(opened(path))
                _check_size(path, [path.stat().st_size])
                try:
                    archive = stack.enter_context(zipfile.ZipFile(stream))
                except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError):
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
                for file in sorted(path.glob("*.[tT][xX][tT]")) if path.is_dir() else [path]:
                    tables.openers[file.name.casefold()] = str(file), partial(io.FileIO, file)
                    with opened(file):
                        sizes.append(file.stat().st_size)
            _check_size(path, sizes)
        yield tables


def _check_size(path: Path, sizes: list[int]) -> None:
    if sum(sizes) > limits.ARCHIVE_BYTES or len(sizes) > limits.ARCHIVE_FILES:
        limit = f"{limits.ARCHIVE_BYTES // 1_000_000:,} MB in {limits.ARCHIVE_FILES:,} files"
        raise InputError.at(
            str(path), f"this holds more than the limit of {limit}. Take a part of it."
        )
