"""The web of a stored run as it stood at any moment."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from itertools import pairwise

import duckdb

from dwellsim.core.errors import InputError, quoted
from dwellsim.core.options import Option
from dwellsim.core.specs import format_duration
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.specs.episodes import offset_of, parse_when
from dwellsim.options.defaults import DEFAULT_HISTORY
from dwellsim.options.results import CollectionOptions
from dwellsim.retrieval.web import WebOfThings, epoch_us
from dwellsim.runs import Run
from dwellsim.runs.queries import rows_of

# The latest of each entity, and the latest of each kind, which say where it is. They come
# entity by entity, which is quicker to take in than the order of time.
_EVENTS = """
WITH known AS MATERIALIZED (
    FROM (SELECT row_number() OVER () AS serial, * FROM things)
    WHERE {within}),
chosen AS (
    SELECT unnest(max(serial, {history})) AS serial FROM known GROUP BY thing, sensor
    UNION SELECT max(serial) FROM known GROUP BY thing, sensor, event)
SELECT epoch_us(time), epoch_us(received), thing, sensor, event, space, via, state
FROM known SEMI JOIN chosen USING (serial) ORDER BY thing, sensor, serial"""
_READINGS = """
WITH known AS NOT MATERIALIZED (FROM readings WHERE {within})
SELECT epoch_us(time), epoch_us(received), sensor, seq, property, value, text
FROM known JOIN (SELECT sensor, property, max(seq, {history})[-1] AS first FROM known GROUP BY ALL)
    USING (sensor, property)
WHERE seq >= first ORDER BY sensor, seq, property"""


def moment_in(run: Run, at: str | timedelta | datetime | None) -> int:
    """Microseconds from the start of the run; by default its end."""
    length = epoch_us(run.end) - epoch_us(run.start)
    try:
        when = at if isinstance(at, datetime) else length if at is None else parse_when(at)
        offset = offset_of(when, Calendar(run.start))
    except ValueError:
        example = f'90min or "{run.start:%Y-%m-%d %H:%M}"'
        raise InputError.at(
            Option.AT, f"{quoted(at)} is no time. Write it like {example}."
        ) from None
    if not 0 <= offset <= length:
        span = f"{run.start:%Y-%m-%d %X}, and lasts {format_duration(length)}"
        raise InputError.at(Option.AT, f"this is outside the run, which starts at {span}.")
    return offset


def blank_web(run: Run, history: int = DEFAULT_HISTORY) -> WebOfThings:
    return WebOfThings(epoch_us(run.start), CollectionOptions.fields()["history"].checked(history))


def require_entities(run: Run) -> None:
    if not run.parts("entities"):
        raise InputError.at(str(run.path), "this run has no fleet and no building to describe.")


def web_at(
    run: Run,
    database: duckdb.DuckDBPyConnection,
    offset: int,
    history: int = DEFAULT_HISTORY,
) -> WebOfThings:
    """The web with all that had been received by then."""
    return next(web_through(run, database, [offset], history))


def web_through(
    run: Run,
    database: duckdb.DuckDBPyConnection,
    offsets: Iterable[int],
    history: int = DEFAULT_HISTORY,
) -> Iterator[WebOfThings]:
    """The web at each of these rising times. The same object is updated and yielded each time."""
    web = blank_web(run, history)
    require_entities(run)
    web.add("entities", database.sql("FROM entities").to_arrow_table())
    for before, offset in pairwise([-1, *offsets]):
        first, last = (f"make_timestamptz({web.start + time})" for time in (before + 1, offset))
        # Nothing is received before it happens, and the files are indexed by `time`.
        within = f"received BETWEEN {first} AND {last} AND time <= {last}"
        for table, query in (("things", _EVENTS), ("readings", _READINGS)):
            web.take(table, rows_of(database.sql(query.format(history=history, within=within))))
        yield web
