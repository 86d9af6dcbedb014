"""Tells what each of a log's files is, and finds the files in a folder."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from dwellsim.core import limits
from dwellsim.core.errors import InputError, some
from dwellsim.core.result_files import BATCH_FILE, CORPUS_FILE
from dwellsim.core.specs.stamps import STAMP, UNIX
from dwellsim.core.textfiles.tables import HEAD, is_blank
from dwellsim.examples import SCENARIO_FILE
from dwellsim.runs.folder import INFO_FILE
from dwellsim.runs.logs.interval_layouts import IntervalLayout, interval_layout
from dwellsim.runs.logs.keys import is_key
from dwellsim.runs.logs.layouts import has_event_headings, is_row
from dwellsim.runs.logs.lines import first_characters, have_same_text
from dwellsim.runs.logs.other_formats import is_in_other_encoding, likely_format
from dwellsim.runs.logs.user_tables import TableLayout, table_layout
from dwellsim.runs.logs.wide_layouts import WideLayout, wide_layout

#: Kasteren's files have their key above the rows.
_HEAD_LINES, _HEAD_CHARACTERS = 4 * HEAD, 200_000
_ARAS_ROW = re.compile(r"(?:[01] ){5,}\d{1,4} \d{1,4}", re.ASCII)
_DESCRIPTIONS = re.compile(r"readme|description|licen[cs]e|\.(png|jpe?g|pdf|md)$", re.IGNORECASE)
#: The headings of the file that our `casas` export writes beside a log.
_INCIDENTS = re.compile(r"\W*kind\W+family\W+subject\W+start_time\W+end_time\b")
#: The names that the export of a corpus or a batch gives to its logs.
_ONE_OF_MANY = re.compile(r"(?:home|run)-\d+(?=-casas\.txt)")

#: A row for each reading, ARAS's day, a key to ids, no part of the log; or else the file's layout.
Form = Literal["events", "day", "key", "text"] | IntervalLayout | WideLayout | TableLayout


class LogFile(NamedTuple):
    """One file of a log."""

    path: Path
    #: Its first lines.
    head: list[str]
    form: Form
    #: Why it is not read, if it may hold rows all the same.
    reason: str | None = None

    @property
    def has_rows(self) -> bool:
        return self.form not in ("key", "text") and not isinstance(self.form, TableLayout)

    @property
    def needs_utf8(self) -> bool:
        """Whether it may be a part of the log, but cannot be read until it is saved as UTF-8."""
        name = self.path.name
        return not _DESCRIPTIONS.search(name) and is_in_other_encoding("".join(self.head), name)


def log_files(paths: Sequence[Path]) -> list[LogFile]:
    """The files, with those of each folder in place of the folder."""
    if not paths:
        raise InputError.at("the log", "name at least one file.")
    files = [
        each for path in paths for each in (_in_folder(path) if path.is_dir() else [_given(path)])
    ]
    whole: set[Path] = set()
    for file in files:
        if file.path.resolve() in whole:
            raise InputError.at(str(file.path), "this file is given twice.")
        whole.add(file.path.resolve())
    files = [_unless_packed_copy(each, whole) for each in files]
    if not any(each.has_rows for each in files):
        raise InputError.at(str(files[0].path), _why_no_log(files[0]))
    days = [each.path for each in files if each.form == "day"]
    if days and not any(each.form == "key" for each in files):
        beside = map(_found, sorted(days[0].parent.glob("[Rr][Ee][Aa][Dd][Mm][Ee]*")))
        files += [each for each in beside if each.form == "key"][:1]
    return files


def holds_log(folder: Path) -> bool:
    """Whether it is the folder of a data set, and not that of a scenario or a run."""
    ours = (SCENARIO_FILE, INFO_FILE)
    if not folder.is_dir() or any(any(folder.glob(pattern)) for pattern in ours):
        return False
    return any(each.has_rows or each.needs_utf8 for each in map(_found, _files_in(folder)))


def refuse_results(path: Path) -> None:
    """Raise InputError if it is a folder that dwellsim has written its results to."""
    kinds = {INFO_FILE: "a run folder", CORPUS_FILE: "a corpus", BATCH_FILE: "a batch"}
    for name, kind in kinds.items():
        if path.is_dir() and (path / name).is_file():
            advice = "Give it to query, report or export as it is."
            raise InputError.at(str(path), f"this is {kind} already, and needs no import. {advice}")


def aras_cells(line: str) -> list[int] | None:
    """The numbers of a row of ARAS, if the line is one."""
    cells = re.findall(r'[^\s,;|"]+', line)
    return list(map(int, cells)) if _ARAS_ROW.fullmatch(" ".join(cells)) else None


def _unless_packed_copy(file: LogFile, given: set[Path]) -> LogFile:
    plain = file.path.with_suffix("")
    is_beside = file.path.suffix.casefold() == ".gz" and plain.resolve() in given
    if is_beside and have_same_text(plain, file.path):
        return file._replace(form="text", reason=f"this is a packed copy of {plain.name}.")
    return file


def _files_in(folder: Path) -> list[Path]:
    try:
        return sorted(p for p in folder.iterdir() if p.is_file() and not p.name.startswith("."))
    except OSError as error:
        raise InputError.at(str(folder), f"cannot read this folder: {error.strerror}.") from None


def _in_folder(folder: Path) -> list[LogFile]:
    refuse_results(folder)
    files = list(map(_found, _files_in(folder)))
    for file in files:
        if file.needs_utf8:
            raise InputError.at(str(file.path), str(file.reason))
    if not any(each.has_rows for each in files):
        inner = [each.name for each in sorted(folder.iterdir()) if holds_log(each)]
        advice = f"Give one of the folders in it: {some(inner)}." if inner else "Name its files."
        raise InputError.at(str(folder), f"no file in this folder is a log. {advice}")
    intervals = [each.path.name for each in files if isinstance(each.form, IntervalLayout)]
    intervals = sorted({name.removesuffix(".gz") for name in intervals})
    runs = sorted({found[0] for each in files if (found := _ONE_OF_MANY.match(each.path.name))})
    if homes := runs if len(runs) > 1 else intervals if len(intervals) > 2 else None:
        message = f"this folder may hold several homes: {some(homes)}. Name the files of one."
        raise InputError.at(str(folder), message)
    return files


def _given(path: Path) -> LogFile:
    """A file that the user names must be part of the log, unless its name says otherwise."""
    file = _found(path)
    if file.form != "text" or _DESCRIPTIONS.search(path.name):
        return file
    start = "".join(file.head)
    if _INCIDENTS.match(start):
        return file
    if likely := likely_format(start):
        raise InputError.at(str(path), likely)
    return file._replace(form="events")


def _found(path: Path) -> LogFile:
    start = first_characters(path, _HEAD_CHARACTERS)
    head = [line[: limits.LINE] + "\n" for line in start.split("\n", _HEAD_LINES)[:_HEAD_LINES]]
    if _INCIDENTS.match(start):
        return LogFile(path, head, "text", "this lists a run's incidents, which are not imported.")
    if likely := likely_format(start):
        is_plainly_no_log = _DESCRIPTIONS.search(path.name) and not is_in_other_encoding(
            start, path.name
        )
        return LogFile(path, head, "text", None if is_plainly_no_log else likely)
    form: Form = "events"
    with suppress(ValueError):  # its reader will name the line that cannot be split
        form = _form(head, path.name)
    return LogFile(path, head, form)


def _form(head: list[str], name: str) -> Form:
    written = [line for line in head if not is_blank(line)]
    if 2 * sum(bool(aras_cells(line)) for line in written) >= len(written) > 0:
        return "day"
    if has_event_headings(head[:HEAD]) and not _DESCRIPTIONS.search(name):
        return "events"
    dated = [line for line in written if STAMP.search(line) or UNIX.match(line)]
    if not any(map(is_row, dated)) and (table := table_layout(head[:HEAD])):
        return table
    if not dated and is_key(head):
        return "key"
    if _DESCRIPTIONS.search(name) and 2 * len(dated) <= len(written):
        return "text"
    has_rows = 2 * len(dated) > len(written) or any(map(is_row, dated))
    return interval_layout(head) or wide_layout(head[:HEAD]) or ("events" if has_rows else "text")


def _why_no_log(file: LogFile) -> str:
    if file.form == "text":
        what = file.reason or "this describes a data set."
        return f"{what} Give the files with its readings, or their folder."
    what = "a key to ids" if file.form == "key" else "a table of sensors or labels"
    return f"this looks like {what}, and has no times. Give the log's own files with it."
