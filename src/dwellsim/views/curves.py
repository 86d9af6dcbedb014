"""What can be charted of a run, and each such curve over time."""

import math
from typing import Any, NamedTuple

from dwellsim.errors import InputError, unknown
from dwellsim.runs import Run
from dwellsim.runs.queries import connected

_MOST_OF_A_KIND = 500


class Measure(NamedTuple):
    """`rows` is SQL for (time, value), in which $1 and $2 stand for `names`."""

    unit: str
    #: The mean of a bin's values; their sum for each `rate`; or a running `total`.
    how: str
    rows: str
    names: tuple[str, ...] = ()


_WHOLE = {
    "readings": {"Readings": Measure("a minute", "rate", "SELECT time, 1 FROM readings")},
    "packets": {
        "Packets delivered": Measure(
            "%", "mean", "SELECT time, 100 * (received IS NOT NULL)::INT FROM packets"
        ),
        "Packet delay": Measure(
            "ms", "mean", "SELECT time, (epoch_us(received) - epoch_us(time)) / 1e3 FROM packets"
        ),
    },
    "links": {
        "Stations connected": Measure(
            "", "total", "SELECT time, 2 * (event = 'connected')::INT - 1 FROM links"
        )
    },
    "positions": {
        "People inside": Measure(
            "",
            "total",
            """SELECT time, lag(away, 1, true) OVER (PARTITION BY agent ORDER BY time, away)::INT
            - away::INT FROM positions WHERE NOT list_contains(string_split($1, chr(10)), agent)""",
        )
    },
    "things": {
        "Things in a place": Measure(
            "",
            "total",
            """SELECT time, 2 * (event = 'arrival')::INT - 1 FROM things
            WHERE sensor IS NULL AND event IN ('arrival', 'departure', 'retirement')""",
        ),
        "Refusals": Measure(
            "a minute", "rate", "SELECT time, 1 FROM things WHERE event = 'refusal'"
        ),
    },
}
_NUMBERS = "SELECT time, value FROM readings WHERE sensor = $1 AND property = $2"
_COUNTS = "SELECT time, 1 FROM readings WHERE sensor = $1 GROUP BY time, seq"
_SIGNAL = "SELECT time, value FROM signals WHERE model = $1 AND port = $2"
_DOING = """SELECT start_time, 1 FROM activities WHERE activity = $1
    UNION ALL SELECT end_time, -1 FROM activities WHERE activity = $1"""


def measures(run: Run) -> dict[str, Measure]:
    """By their labels, those of the whole run first."""
    found = {k: v for table, each in _WHOLE.items() if run.parts(table) for k, v in each.items()}
    if "People inside" in found:
        drones = "\n".join(run.info.get("drones", ()))
        found["People inside"] = found["People inside"]._replace(names=(drones,))
    with connected(run) as database:

        def distinct(query: str, *values: object) -> list[Any]:
            ordered = f"{query} ORDER BY ALL LIMIT {_MOST_OF_A_KIND}"
            return database.execute(ordered, values).fetchall()

        if sensors := list(run.info["sensors"]):
            query = """SELECT sensor, property, min(value) < max(value) FROM readings
                WHERE sensor IN (SELECT unnest($1)) GROUP BY ALL"""
            for sensor, name, varies in distinct(query, sensors):
                if varies:
                    unit = run.info["sensors"][sensor]["properties"].get(name, "")
                    found[f"{sensor}: {name}"] = Measure(unit, "mean", _NUMBERS, (sensor, name))
                else:
                    found[f"{sensor}: readings"] = Measure("a minute", "rate", _COUNTS, (sensor,))
        for model, port in distinct(
            "SELECT DISTINCT model, port FROM signals WHERE value NOT NULL"
        ):
            found[f"{model}: {port}"] = Measure("", "mean", _SIGNAL, (model, port))
        for (activity,) in distinct("SELECT DISTINCT activity FROM activities"):
            found[f"Doing {activity}"] = Measure("people", "total", _DOING, (activity,))
    return found


def curve(run: Run, label: str, since: float, until: float, bins: int) -> dict[str, Any]:
    """A value for each of `bins` equal spans, whose middles are `times`, in seconds of the run.

    A mean is null where there was no value.
    """
    known = measures(run)
    if label not in known:
        raise InputError.at("measure", unknown("measure", label, known))
    unit, how, rows, names = known[label]
    width = max(until - since, 1e-3) / bins
    nth = f"greatest(floor((epoch(time) - {run.start.timestamp() + since}) / {width}), -1)::BIGINT"
    query = f"""SELECT {nth} AS nth, {"avg" if how == "mean" else "sum"}(value)::DOUBLE
        FROM ({rows}) rows(time, value) GROUP BY ALL HAVING nth < {bins}"""
    with connected(run) as database:
        found = dict(database.execute(query, names).fetchall())
    values, total = [], found.get(-1, 0)
    for n in range(bins):
        if how == "total":
            values.append(total := total + found.get(n, 0))
        else:
            values.append(found.get(n) if how == "mean" else found.get(n, 0) * 60 / width)
    return {
        "unit": unit,
        "times": [since + (n + 0.5) * width for n in range(bins)],
        "values": [
            value if value is not None and math.isfinite(value) else None for value in values
        ],
    }
