"""Makes activities of a file in which each row has a time, a label, and begin or end."""

from collections.abc import Sequence

from dwellsim.core.errors import SourceLocation
from dwellsim.runs.logs.activities import LabelledActivity, activities_from_marks
from dwellsim.runs.logs.rows import LogReader, LogRows


def marked_activities(
    reader: LogReader, file: str, rows: LogRows, people: Sequence[str]
) -> list[LabelledActivity]:
    """`rows` are those that the reader read last. They are no readings, so it forgets them."""
    order = rows.time.argsort(kind="stable")
    columns = (column[order].tolist() for column in (rows.time, rows.content, rows.line))
    marks = (
        (time, reader.contents[code], SourceLocation(file, line))
        for time, code, line in zip(*columns, strict=True)
    )
    found = activities_from_marks(marks, people, reader.notes)
    del reader.contents[int(rows.content.min()) :]
    return found
