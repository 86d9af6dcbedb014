"""Shows how long people took to get out after an alarm, and the worst queues."""

from collections.abc import Iterator
from typing import Any

from dwellsim.core.blocks import PageBlock, table
from dwellsim.core.errors import some
from dwellsim.messages.home import DANGER
from dwellsim.messages.tables import EVACUATION, QUEUES
from dwellsim.world.declarations import RUN_START
from dwellsim.world.results import MOST_NAMED, WORST_ROWS, LayerResults, ReportContext, only_worst

#: A queue needs attention if someone stood in it for this long.
_LONG_WAIT_S = 30
_EVENTS = {RUN_START: "the start of the run", DANGER: "the first danger"}
_ALARMS = """SELECT alarm, strftime(any_value(alarm_time), '%H:%M:%S'), count(*), max(seconds),
    list(agent ORDER BY agent) FILTER (seconds IS NULL)
    FROM evacuation GROUP BY alarm ORDER BY any_value(alarm_time), alarm"""
#: Whoever never left counts as later than all who did.
_TIMES = """count(*), count(seconds), min(seconds),
    quantile_disc(coalesce(seconds, 'infinity'::DOUBLE), [0.5, 0.95]), max(seconds)
    FROM evacuation WHERE alarm = $alarm"""
_NEVER_LEFT = f"""SELECT agent, room, floor, coalesce(
        (SELECT min(kind) FROM incidents WHERE subject = agent AND start_time >= alarm_time
            AND kind IN ('overcome', 'removed')), 'still inside') AS outcome
    FROM evacuation WHERE alarm = $alarm AND seconds IS NULL
    ORDER BY outcome, agent LIMIT {WORST_ROWS}"""
_QUEUES = f"""SELECT place, kind, floor, strftime(start_time, '%a %H:%M:%S'),
    epoch(end_time - start_time), people, most_people, mean_wait_s, longest_wait_s, count(*) OVER ()
    FROM queues ORDER BY people * mean_wait_s DESC, start_time, place LIMIT {WORST_ROWS}"""


class EvacuationResults(LayerResults):
    """What the report says of evacuations and queues."""

    def concerns(self, report: ReportContext) -> Iterator[str]:
        for alarm, _, count, _, stayed in _alarms(report):
            if stayed:
                yield (
                    f"{len(stayed):,} of the {count:,} inside had not got out by the end of the "
                    f"run, after {_EVENTS.get(alarm, alarm)}: {some(stayed, MOST_NAMED)}."
                )
        query = f"""SELECT place, most_people, longest_wait_s FROM queues
            WHERE longest_wait_s >= {_LONG_WAIT_S} ORDER BY longest_wait_s DESC, place LIMIT 1"""
        for place, most, longest in report.rows(query) if report.has_rows(QUEUES) else ():
            yield f"People waited up to {_time(longest)} at {place}, in a queue of up to {most:,}."

    def planning(self, report: ReportContext) -> Iterator[PageBlock]:
        for alarm, clock, count, last, stayed in _alarms(report):
            about = f"Times count from {_EVENTS.get(alarm, alarm)}, at {clock}."
            if not stayed:
                about += f" All {count:,} who were inside got out, the last after {_time(last)}."
            columns = "Who", "People", "Got out", "First", "Half", "95 %", "Last"
            yield table("Evacuation", columns, _times(report, alarm), about)
            if stayed:
                about = f"{len(stayed):,} never got out.{only_worst(len(stayed), 'evacuation')}"
                columns_of_people = "Person", "Room at the alarm", "Floor", "Outcome"
                yield table("", columns_of_people, report.rows(_NEVER_LEFT, alarm=alarm), about)
        if report.has_rows(QUEUES):
            yield _queues(report)


def _alarms(report: ReportContext) -> list[tuple[Any, ...]]:
    return list(report.rows(_ALARMS)) if report.has_rows(EVACUATION) else []


def _times(report: ReportContext, alarm: str) -> Iterator[list[object]]:
    groups = [
        f"SELECT 'Everyone', {_TIMES}",
        f"SELECT 'From floor ' || floor, {_TIMES} GROUP BY floor ORDER BY floor DESC",
        f"""SELECT 'By ' || exit, {_TIMES} AND exit IS NOT NULL GROUP BY exit
            ORDER BY max(seconds) DESC, exit LIMIT {WORST_ROWS}""",
    ]
    for query in groups:
        found = list(report.rows(query, alarm=alarm))
        if len(found) > 1 or query is not groups[1]:
            for who, count, left, first, shares, last in found:
                yield [who, count, left, *map(_time, (first, *shares, last))]


def _queues(report: ReportContext) -> PageBlock:
    found = list(report.rows(_QUEUES))
    rows = [
        [f"{place} ({kind})", floor, start, _time(lasts), people, most, _time(mean), _time(longest)]
        for place, kind, floor, start, lasts, people, most, mean, longest, _ in found
    ]
    about = f"By the time that people spent in them.{only_worst(found[0][-1], 'queues')}"
    columns = "At", "Floor", "From", "Lasted", "People", "Most at once", "Mean wait", "Longest wait"
    return table("Queues", columns, rows, about)


def _time(seconds: float | None) -> str:
    if seconds is None or seconds == float("inf"):
        return "never"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes >= 2 else f"{seconds:.0f} s"
