"""The text tables of a GTFS feed, row by row. A row that cannot be read is left out and noted."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice

from dwellsim.core import limits
from dwellsim.core.errors import InputError, SourceLocation, quoted
from dwellsim.core.textfiles import tables
from dwellsim.core.textfiles.tables import HEAD, check_width, heading, rows_in, separator_of
from dwellsim.core.textfiles.text import lines_in
from dwellsim.fleet.notes import FeedNotes
from dwellsim.importers.feed_files import FeedFile, check_size

_NEEDED = ("stops", "trips", "stop_times")
_OPTIONAL = ("routes", "calendar", "agency", "calendar_dates", "shapes", "frequencies", "feed_info")
FILES = [f"{table}.txt" for table in (*_NEEDED, *_OPTIONAL)]
_OPEN_QUOTE = re.compile(r'(^|(?<=[,;\t|]))"(?=[^"]*$)')
_CLOSING_QUOTE = re.compile(r'[^"]*"([,;\t|]|\s*$)')
_LINES_IN_A_CELL = 20


class GtfsTables:
    """The tables of one feed. Files are found by their name in any letter case."""

    def __init__(self, files: Sequence[FeedFile], home: str, notes: FeedNotes) -> None:
        self.home, self.notes = home, notes
        self.files: dict[str, FeedFile] = {}
        for file in (file for file in files if file.name in FILES):
            if (first := self.files.setdefault(file.name, file)).path != file.path:
                message = f"this is a second feed, after {first.path}. Import one at a time."
                raise InputError.at(file.path, message)
        check_size(home, sum(file.size for file in self.files.values()), len(self.files))
        #: The names of the files of which something could not be read.
        self.faulty: set[str] = set()

    def rows(
        self, name: str, needed: Sequence[str], optional: Sequence[str] = ()
    ) -> Iterator[tuple[SourceLocation, list[str]]]:
        """The cells of these columns. An optional column or table that is missing is empty."""
        if (file := self.files.get(f"{name}.txt")) is None:
            if name in _NEEDED:
                raise InputError.at(self.home, f"this feed has no {name}.txt.")
            return
        most = limits.LOG_ROWS if name in ("stop_times", "shapes") else limits.FEED_ROWS
        with file.text() as stream:
            lines = lines_in(stream, file.path)
            yield from self._columns(islice(lines, most), name, needed, optional, file.path)
            if any(lines):
                message = f"this has more than the limit of {most:,} rows. Take a part of it."
                raise InputError.at(file.path, message)

    def leave_out(self, place: SourceLocation, cause: object, parts: str = "Rows") -> None:
        self.faulty.add(next(n for n, file in self.files.items() if file.path == place.file))
        self.notes.add_fault(f"{parts} that cannot be read, and are left out", place, str(cause))

    def _columns(
        self,
        lines: Iterator[str],
        name: str,
        needed: Sequence[str],
        optional: Sequence[str],
        file: str,
    ) -> Iterator[tuple[SourceLocation, list[str]]]:
        above, header = _header(lines, [*needed, *optional][0])
        if not header and name not in _NEEDED:
            self.notes.add("Files that are empty", f"{name}.txt")
            return
        rows = rows_in(chain([header], _quotes_closed(lines)), separator_of(header), file, above)
        names = list(map(heading, next(rows).cells)) if header else []
        if missing := [column for column in needed if heading(column) not in names]:
            place, message = SourceLocation(file, above + 1), f"this has no column {missing[0]}."
            if name in (*_NEEDED, "calendar"):
                raise InputError.at(place, message)
            self.leave_out(place, message, "Files")
            for _ in lines:  # so that they count towards the limit, and no further
                pass
            return
        width, columns = len(names), map(heading, (*needed, *optional))
        wanted = [names.index(column) if column in names else width for column in columns]
        blanks = [""] * (width + 1)  # for short rows, and for the columns that are not there
        for row in rows:
            try:
                if len(row.cells) > width:
                    check_width(row.cells, width)
            except ValueError as error:
                self.leave_out(SourceLocation(file, row.line), error)
            else:
                cells = row.cells + blanks
                yield SourceLocation(file, row.line), [cells[column] for column in wanted]


def _header(lines: Iterator[str], column: str) -> tuple[int, str]:
    """The number of lines above the header, and its text.

    The header is the first line that has the column, or else the first with any text.
    """
    first = 0, ""
    for above, line in enumerate(islice(lines, HEAD)):
        if heading(column) in map(heading, line.split(separator_of(line))):
            return above, line
        if not first[1] and not tables.is_blank(line):
            first = above, line.replace('"', "")
    return first


def _quotes_closed(lines: Iterator[str]) -> Iterator[str]:
    """The lines, less any opening quote that is not closed soon and would swallow the rest."""
    for line in lines:
        if not (line.count('"') % 2 and _OPEN_QUOTE.search(line)):
            yield line
            continue
        held = [line]
        for following in islice(lines, _LINES_IN_A_CELL):
            held.append(following)
            if '"' in following:
                break
        if not (held[1:] and held[-1].count('"') % 2 and _CLOSING_QUOTE.match(held[-1])):
            held = [_OPEN_QUOTE.sub("", each) if each.count('"') % 2 else each for each in held]
        yield from held


@lru_cache(10_000)  # millions of calls share a few thousand numbers
def whole_number(text: str) -> int:
    """The text as a whole number from 0 up. Raises ValueError."""
    try:
        found = tables.number(text)
    except ValueError:
        found = None
    if found is None or found < 0 or found % 1:
        raise ValueError(f"{quoted(text)} is not a whole number.")
    return int(found)
