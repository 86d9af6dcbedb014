"""Each resident's daily habits, by which the households of a corpus are compared."""

from typing import NamedTuple

import duckdb
import pyarrow as pa


class DailyHabit(NamedTuple):
    """A column of `habits_of`, with its title and what it means."""

    column: str
    title: str
    about: str


HABITS = (
    DailyHabit("rising", "Hour of rising", "the median end of the last sleep before noon"),
    DailyHabit("asleep", "Hours asleep", "a day"),
    DailyHabit("out", "Hours out", "a day"),
    DailyHabit("outings", "Outings", "a day"),
    DailyHabit("meals", "Hours at meals", "a day, with cooking"),
    DailyHabit("leisure", "Hours of leisure", "a day, at home"),
)

# An activity's own time is its length less that of the activities directly inside it. So the time
# of each category is the sum of the lengths of its activities, less those of their children.
_HABITS = """
WITH own AS (
    SELECT home, agent, depth, category, start_time, end_time,
        epoch(end_time - start_time) / 3600 AS hours
    FROM activities JOIN people USING (home, agent)
    WHERE role = 'resident' AND home BETWEEN {first} AND {last}),
nested AS (
    SELECT own.*, parent.category AS around FROM own ASOF LEFT JOIN own parent
        ON own.home = parent.home AND own.agent = parent.agent AND own.depth - 1 = parent.depth
        AND own.start_time >= parent.start_time),
totals AS (
    SELECT home, agent, {totals},
        count(*) FILTER (category = 'out' AND around IS DISTINCT FROM 'out'
            AND NOT coalesce(was_out, false)) / $days AS outings
    FROM (SELECT *, start_time <= lag(end_time) OVER (
        PARTITION BY home, agent, category ORDER BY start_time, depth) AS was_out FROM nested)
    GROUP BY ALL),
mornings AS (
    SELECT home, agent, max(epoch(woke::TIME)) / 3600 AS hour
    FROM (SELECT *, make_timestamp(epoch_us(end_time)) AS woke FROM own WHERE category = 'sleep')
    WHERE hour(woke) BETWEEN 1 AND 11 GROUP BY home, agent, woke::DATE)
SELECT * FROM totals
LEFT JOIN (SELECT home, agent, median(hour) AS rising FROM mornings GROUP BY ALL)
    USING (home, agent) ORDER BY home, agent
"""
_HOMES_AT_ONCE = 200
_CATEGORIES = {"asleep": "sleep", "out": "out", "meals": "meal", "leisure": "leisure"}


def habits_of(database: duckdb.DuckDBPyConnection, days: float, homes: int) -> pa.Table:
    """A row for each resident of a corpus: `home`, `agent`, and each of HABITS."""
    totals = ", ".join(
        f"""sum(hours * ((category = '{category}')::INT
            - (around IS NOT DISTINCT FROM '{category}')::INT)) / $days AS "{column}" """
        for column, category in _CATEGORIES.items()
    )
    queries = (
        _HABITS.format(totals=totals, first=first, last=first + _HOMES_AT_ONCE - 1)
        for first in range(0, homes, _HOMES_AT_ONCE)
    )
    answers = (database.sql(query, params={"days": days}) for query in queries)
    return pa.concat_tables(answer.to_arrow_table() for answer in answers)
