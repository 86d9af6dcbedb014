"""Makes a run folder of what deployed nodes printed on their consoles."""

import io
import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from dwellsim.core import limits
from dwellsim.core.errors import InputError, SourceLocation, quoted
from dwellsim.core.specs import LONGEST, Name, Spec
from dwellsim.core.specs.moments import check_timezone, localise, parse_moment
from dwellsim.core.textfiles.text import NOT_UTF8, opened, start_of
from dwellsim.messages.rows import SIGNALS, Interval, Rows, interval_rows
from dwellsim.runs.folder import COMPLETE, INFO_FILE, Run, open_run
from dwellsim.runs.record import blank_record, flushed_record
from dwellsim.runs.writing import RunWriter, create_folder, info_text
from dwellsim.world.row_buffer import RowBuffer

_MARK = "@dwellsim "
_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_ROW = TypeAdapter(tuple[int, str, str, float | None, str | None])
_ROWS_IN_A_PART = 200_000
_SNIFFED = 1_000_000


class _Header(Spec):
    node: Name
    scenario: Name
    timezone: str
    start: datetime
    seed: int


class _ConsoleLine(NamedTuple):
    place: SourceLocation
    #: None if it is garbled, as a serial line can be.
    content: _Header | tuple[Any, ...] | None


def is_board_log(file: Path) -> bool:
    start = start_of(file, _SNIFFED)
    if "\0".join(_MARK) in start:  # UTF-16, as PowerShell redirects
        raise InputError.at(str(file), NOT_UTF8)
    return _MARK in start


def import_board_logs(files: Sequence[Path], out: Path) -> Run:
    """Make the run folder `out`.

    Each node's times count from its own start. After a restart, they go on from its last row.
    """
    headers: dict[str, tuple[Path, _Header]] = {}
    for file in files:
        header = next((c for _, c in _lines(file) if isinstance(c, _Header)), None)
        if header is None:
            message = "this lacks the line that a node prints as it starts. Log from a reset on."
            raise InputError.at(str(file), message)
        if header.node in headers:
            message = f"{headers[header.node][0]} is of {quoted(header.node)} too. Join the two."
            raise InputError.at(str(file), message)
        for other, its in headers.values():
            if its.scenario != header.scenario:
                names = f"{quoted(header.scenario)}, and {other} of {quoted(its.scenario)}"
                raise InputError.at(
                    str(file), f"this is of the scenario {names}. Import them apart."
                )
        headers[header.node] = file, header
    first = next(iter(headers.values()))[1]
    start = first.start
    record = blank_record(first.scenario, first.seed, start)
    record["imported"] = True
    writer = RunWriter(create_folder(out, "", {INFO_FILE: info_text(record)}), start)
    copied = [_copy(file, header.node, writer) for file, header in headers.values()]
    writer.flush()
    record |= flushed_record(writer, max(end for end, _ in copied))
    record["summary"] |= {"nodes": list(headers), "garbled": sum(lost for _, lost in copied)}
    writer.write_info(record | {"status": COMPLETE})
    writer.wait()
    return open_run(writer.folder)


def _copy(file: Path, node: str, writer: RunWriter) -> tuple[int, int]:
    """Write one node's rows. Returns the time of the last, and the number of garbled lines."""

    def write(batch: Rows) -> None:
        writer.add(batch)
        if writer.rows_held >= _ROWS_IN_A_PART:
            writer.flush()

    rows = RowBuffer(SIGNALS, write)
    origin, last, garbled = None, 0, 0
    for place, content in _lines(file):
        if isinstance(content, _Header):
            if content.node != node:
                message = f"{quoted(content.node)} starts here, in the log of {quoted(node)}."
                raise InputError.at(place, f"{message} Give each node a file of its own.")
            if origin is not None:
                writer.add(interval_rows("incidents", [Interval(node, "restart", last, last)]))
            origin = last
        elif content is None or origin is None or not 0 <= origin + content[0] <= LONGEST:
            garbled += 1
        else:
            time, model, port, value, text = content
            last = max(last, origin + time)
            rows.add((origin + time, f"{node}.{model}", port, value, text, node))
    rows.flush()
    return last, garbled


def _lines(file: Path) -> Iterator[_ConsoleLine]:
    """Our lines in a console log. All else, such as boot messages and time stamps, is skipped."""
    with opened(file) as data, io.TextIOWrapper(data, "utf-8", "replace") as stream:
        for number, line in enumerate(iter(lambda: stream.readline(limits.PAYLOAD_BYTES), ""), 1):
            for text in _COLOURS.sub("", line).split(_MARK)[1:]:
                yield _ConsoleLine(SourceLocation(str(file), number), _parsed(text.strip()))


def _parsed(text: str) -> _Header | tuple[Any, ...] | None:
    try:
        if "\N{REPLACEMENT CHARACTER}" in text:
            return None
        if not text.startswith("{"):
            return _ROW.validate_json(text, strict=True)
        header = _Header.model_validate_json(text)
        zone = check_timezone(header.timezone)
        start = localise(parse_moment(header.start.isoformat(" ")), zone)
    except ValueError:
        return None
    return header.model_copy(update={"start": start})
