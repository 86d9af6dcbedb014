"""How a file of intervals is laid out: Kasteren's, Ordóñez's, or any table with start and end."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from dwellsim.core.errors import quoted
from dwellsim.core.specs.stamps import STAMP
from dwellsim.core.textfiles.tables import cells_of, heading, is_blank, separator_of
from dwellsim.runs.logs.layouts import HEADINGS, LABEL_HEADINGS, is_row

_EDGES = {
    "start": r"(start|begin|from|onset)(s|ed)?(at|time|timestamp|datetime)?|timestart",
    "end": r"(end|stop|to|until|finish)(s|ed)?(at|time|timestamp|datetime)?|timeend",
    "start_date": r"(start|begin)date|datestart",
    "end_date": r"(end|stop)date|dateend",
}
_ROLES = {
    "label": (*LABEL_HEADINGS, "activityid", "activityname", "adl"),
    "sensor": (*(name for name in HEADINGS["sensor"] if name not in ("id", "name")), "location"),
    "id": ("id", "name"),
    "type": ("type", "sensortype"),
    "room": ("place", "room", "area"),
    "value": ("val", *HEADINGS["value"]),
    "agent": HEADINGS["agent"],
    "date": HEADINGS["date"],
}
_TWO_HEADINGS = re.compile(r"\W*start\W?time\W+end\W?time(.*)", re.IGNORECASE)
_RULE = re.compile(r"[-=\s,;|\"]*")


class IntervalLayout(NamedTuple):
    """The layout of a file whose rows have a start and an end."""

    #: The number of lines above the first row.
    above: int
    #: The role of each cell after the times, or of each column if there is a `separator`. It is
    #: empty if the file has no headings.
    roles: list[str]
    #: None if the two times come first, so that any mix of tabs and spaces may follow them.
    separator: str | None = None
    #: The headings that have no role.
    unused: tuple[str, ...] = ()


def interval_layout(head: Sequence[str]) -> IntervalLayout | None:
    """The layout of a file with these first lines, if it is a file of intervals."""
    first = next((number for number, line in enumerate(head) if is_row(line)), len(head))
    rows = [line for line in head[first:] if not is_blank(line)]
    times_first = 2 * sum(map(_starts_with_two_times, rows)) > len(rows)
    for number, line in reversed(list(enumerate(head[: first + 1]))):
        after = _TWO_HEADINGS.match(line)
        above = number + 1 + (number + 1 < len(head) and bool(_RULE.fullmatch(head[number + 1])))
        if after and (times_first or not rows):
            return _with_roles(above, cells_after_times(after[1]), None)
        separator = separator_of(line)
        layout = _with_roles(above, cells_of(line.lstrip("# ").rstrip("\n"), separator), separator)
        if {"start", "end"} <= set(layout.roles):
            return layout
    return IntervalLayout(first, []) if times_first else None


def cells_after_times(rest: str, count: int = 0) -> list[str]:
    """The cells in what follows a row's two times. `count` is how many are expected, if known."""
    rest = rest.strip().removeprefix('"') if rest.startswith('"') else rest.strip()
    if rest.startswith((",", ";", "|")):
        cells = [cell.strip() for cell in cells_of(rest[1:], rest[0])]
        return cells[: max((n + 1 for n, cell in enumerate(cells) if cell), default=0)]
    cells = [cell.strip().strip('"') for cell in re.split(r"\s*\t\s*|\s{2,}", rest) if cell]
    return cells if len(cells) >= count > 0 or len(cells) > 1 else rest.replace('"', "").split()


def _with_roles(above: int, headings: list[str], separator: str | None) -> IntervalLayout:
    roles = [_role(heading(name)) for name in headings]
    for edge in ("start", "end"):  # "Start date" may hold the time of day too
        if edge not in roles and f"{edge}_date" in roles:
            roles[roles.index(f"{edge}_date")] = edge
    roles = [role if role not in roles[:column] else "" for column, role in enumerate(roles)]
    unused = (name for name, role in zip(headings, roles, strict=True) if name and not role)
    return IntervalLayout(above, roles, separator, tuple(map(quoted, unused)))


def _role(name: str) -> str:
    edges = (edge for edge, pattern in _EDGES.items() if re.fullmatch(pattern, name))
    return next(edges, "") or next((role for role, names in _ROLES.items() if name in names), "")


def _starts_with_two_times(line: str) -> bool:
    line = re.sub(r"(?<=:\d\d),(?=\d{8})", ";", line)  # the comma is no decimal comma
    start = STAMP.match(line)
    return bool(start and STAMP.match(line[start.end() :].lstrip(",;|")))
