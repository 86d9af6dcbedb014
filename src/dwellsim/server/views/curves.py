"""The measures of a run that can be charted, and their curves over time."""

import math
from typing import Any, NamedTuple

from dwellsim.runs import Run
from dwellsim.runs.queries import connected
from dwellsim.world.states import ACTIVE_STATES, STATE_SQL

_MOST_OF_A_KIND = 500
_LEAST_SHARE = 1e-7  # of a span; less is a rounding error


class ChartMeasure(NamedTuple):
    """Something that can be charted over time.

    `rows` is SQL for (time, value), in which $1, $2 and so on stand for `names`.
    """

    unit: str
    #: How a span's rows become one value. `mean`: their mean. `rate`: their sum for each minute.
    #: `total`: the mean over time of their running sum. `held`: the mean over time, if each value
    #: lasts until the next one, and null means that the value is not known.
    how: str
    rows: str
    names: tuple[str | None, ...] = ()


_WHOLE = {
    "readings": {"Readings": ChartMeasure("a minute", "rate", "SELECT time, 1 FROM readings")},
    "packets": {
        "Packets delivered": ChartMeasure(
            "%", "mean", "SELECT time, 100 * (received IS NOT NULL)::INT FROM packets"
        ),
        "Packet delay": ChartMeasure(
            "ms", "mean", "SELECT time, (epoch_us(received) - epoch_us(time)) / 1e3 FROM packets"
        ),
    },
    "links": {
        "Stations connected": ChartMeasure(
            "", "total", "SELECT time, 2 * (event = 'connected')::INT - 1 FROM links"
        )
    },
    "positions": {
        "People inside": ChartMeasure(
            "",
            "total",
            """SELECT time, lag(away, 1, true) OVER (PARTITION BY agent ORDER BY time, away)::INT
            - away::INT FROM positions WHERE NOT list_contains(string_split($1, chr(10)), agent)""",
        )
    },
    "things": {
        "Things in a place": ChartMeasure(
            "",
            "total",
            """SELECT time, 2 * (event = 'arrival')::INT - 1 FROM things
            WHERE sensor IS NULL AND event IN ('arrival', 'departure', 'retirement')""",
        ),
        "Refusals": ChartMeasure(
            "a minute", "rate", "SELECT time, 1 FROM things WHERE event = 'refusal'"
        ),
    },
}
_NUMBERS = "SELECT time, value FROM readings WHERE sensor = $1 AND property = $2"
# $3 and $4 are its own words for in use and at rest. A simulated sensor is installed in the state
# $5, and does not report that. A real log does not say how a sensor stood before its first row.
_IN_USE = f"""SELECT time,
    100 * CASE text WHEN $3 THEN 1 WHEN $4 THEN 0 ELSE ({STATE_SQL} <> 0)::INT END FROM (
        SELECT coalesce(max(appears), to_timestamp(-1e10)) - INTERVAL 1 MICROSECOND AS time,
            $1::TEXT AS sensor, NULL::DOUBLE AS value, $5::TEXT AS text
        FROM entities WHERE level = 'sensor' AND entity = $1
        UNION ALL SELECT time, sensor, value, text FROM readings
        WHERE sensor = $1 AND property = $2)"""
# The same rows, with no value while the sensor has dropped out, and its last one again after that.
_UNLESS_DROPPED_OUT = """SELECT time,
        if(sum(change) OVER so_far > 0, NULL, last_value(value IGNORE NULLS) OVER so_far)
    FROM (SELECT *, row_number() OVER () AS nth FROM (
        SELECT time, coalesce(value::DOUBLE, 'nan') AS value, 0 AS change
        FROM ({rows}) own(time, value)
        UNION ALL SELECT unnest([start_time, end_time]), NULL, unnest([1, -1])
        FROM incidents WHERE kind = 'dropout' AND subject = $1))
    WINDOW so_far AS (ORDER BY time, nth) ORDER BY time, nth"""
_REPORTED = f"""SELECT sensor, property, count(value) > 0, min(value) < max(value),
    min(text) FILTER (upper(text) IN {ACTIVE_STATES})
    FROM readings WHERE sensor IN (SELECT unnest($1)) GROUP BY ALL"""
_COUNTS = "SELECT time, 1 FROM readings WHERE sensor = $1 GROUP BY time, seq"
_SIGNAL = "SELECT time, value FROM signals WHERE model = $1 AND port = $2"
_DOING = """SELECT start_time, 1 FROM activities WHERE activity = $1
    UNION ALL SELECT end_time, -1 FROM activities WHERE activity = $1"""


def measures(run: Run) -> dict[str, ChartMeasure]:
    """All that can be charted, by label. Measures of the whole run come first."""
    found = {k: v for table, each in _WHOLE.items() if run.parts(table) for k, v in each.items()}
    if "fleet" not in run.summary:  # a building's things are never turned away
        found.pop("Refusals", None)
    if "People inside" in found:
        drones = "\n".join(run.info.get("drones", ()))
        found["People inside"] = found["People inside"]._replace(names=(drones,))
    with connected(run) as database:

        def distinct(query: str, *values: object) -> list[Any]:
            ordered = f"{query} ORDER BY ALL LIMIT {_MOST_OF_A_KIND}"
            return database.execute(ordered, values).fetchall()

        if sensors := list(run.info["sensors"]):
            failing = distinct("SELECT DISTINCT subject FROM incidents WHERE kind = 'dropout'")
            for sensor, *reported in distinct(_REPORTED, sensors):
                label, own = _of_sensor(sensor, run.info["sensors"][sensor], *reported)
                if own.how == "held" and (sensor,) in failing:
                    own = own._replace(rows=_UNLESS_DROPPED_OUT.format(rows=own.rows))
                found[f"{sensor}: {label}"] = own
        for model, port in distinct(
            "SELECT DISTINCT model, port FROM signals WHERE value NOT NULL"
        ):
            found[f"{model}: {port}"] = ChartMeasure("", "held", _SIGNAL, (model, port))
        for (activity,) in distinct("SELECT DISTINCT activity FROM activities"):
            found[f"Doing {activity}"] = ChartMeasure("people", "total", _DOING, (activity,))
    return found


def _of_sensor(
    sensor: str, about: dict[str, Any], name: str, numbers: bool, varies: bool, active: str | None
) -> tuple[str, ChartMeasure]:
    """The label and measure of one property, which may have `numbers` or an `active` word."""
    at_rest, in_use = about["states"] or (None, None if about["pulses"] or numbers else active)
    if in_use:
        first = about["initial"].get(name)
        names = sensor, name, in_use, at_rest, first if isinstance(first, str) else None
        label = in_use if len(about["properties"]) == 1 else f"{name} {in_use}"
        return label, ChartMeasure("% of the time", "held", _IN_USE, names)
    if not (varies if about["pulses"] else numbers):
        return "readings", ChartMeasure("a minute", "rate", _COUNTS, (sensor,))
    how = "mean" if about["pulses"] else "held"
    return name, ChartMeasure(about["properties"].get(name, ""), how, _NUMBERS, (sensor, name))


class _SpanSums(NamedTuple):
    """Sums over the rows of one span. Each change is also weighed by the share that follows it."""

    rows: int = 0
    change: float = 0
    weighed: float = 0
    #: The same for whether the value is known, which changes by 1 or -1.
    known_change: float = 0
    known_weighed: float = 0


def curve(run: Run, measure: ChartMeasure, since: float, until: float, bins: int) -> dict[str, Any]:
    """A value for each of `bins` equal spans, whose middles are `times`, in seconds of the run.

    A value covers the part of its span in which the measure is known. It is null after the run's
    end, while a sensor has no value, and if there is no row to take the mean of.
    """
    width = max(until - since, 1e-3) / bins
    spans = _spans(run, measure, since, width, bins)
    end = (run.summary.get("simulated_s", 0) - since) / width
    values: list[float | None] = []
    before = spans.get(-1, _SpanSums())
    level, known = before.change, before.known_change if measure.how == "held" else 1
    for n in range(bins):
        span, within = spans.get(n, _SpanSums()), min(max(end - n, 0), 1)
        level_after, known_after = level + span.change, known + span.known_change
        if measure.how == "mean":
            amount, share = span.change, float(span.rows)
        elif measure.how == "rate":
            amount, share = span.change * 60 / width, within
        else:
            amount = level + span.weighed - level_after * (1 - within)
            share = known + span.known_weighed - known_after * (1 - within)
        value = amount / share if share > _LEAST_SHARE else math.nan
        values.append(round(value, 9) if math.isfinite(value) else None)
        level, known = level_after, known_after
    times = [since + (n + 0.5) * width for n in range(bins)]
    return {"unit": measure.unit, "times": times, "values": values}


def _spans(
    run: Run, measure: ChartMeasure, since: float, width: float, bins: int
) -> dict[int, _SpanSums]:
    """The sums of each span, by its number. All rows before the first span are in span -1."""
    rows = f"""SELECT time, if(isfinite(value::DOUBLE), value, NULL) AS value
        FROM ({measure.rows}) rows(time, value)"""
    if measure.how == "held":
        rows = f"""SELECT time, level - lag(level, 1, 0) OVER earlier AS value,
                is_known - lag(is_known, 1, 0) OVER earlier AS known
            FROM (SELECT time, coalesce(value, 0) AS level, (value NOT NULL)::INT AS is_known,
                row_number() OVER () AS nth FROM ({rows}))
            WINDOW earlier AS (ORDER BY time, nth)"""
    else:
        rows = f"SELECT *, 0 AS known FROM ({rows}) WHERE value NOT NULL"
    place = f"(epoch_us(time) - {round((run.start.timestamp() + since) * 1e6)}) / {width * 1e6}"
    # A level that is set just as a span begins counts as known before it.
    nth = "floor(place)" if measure.how in ("mean", "rate") else "ceil(place) - 1"
    query = f"""SELECT nth, count(*), sum(value)::DOUBLE, sum(value * (nth + 1 - place))::DOUBLE,
            sum(known)::DOUBLE, sum(known * (nth + 1 - place))::DOUBLE
        FROM (SELECT *, {place} AS place, greatest({nth}, -1)::BIGINT AS nth FROM ({rows}))
        WHERE nth < {bins} GROUP BY nth"""
    with connected(run) as database:
        found = database.execute(query, measure.names).fetchall()
    return {nth: _SpanSums(*sums) for nth, *sums in found}
