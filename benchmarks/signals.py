"""Measures, on the example `family`, the signals by which a simulated home gives itself away.

`python -m benchmarks.signals` prints the figures of docs/explanation/validation.md.
"""

import argparse
import tempfile
from pathlib import Path

import dwellsim

#: Each reading, with the seconds until that sensor's next.
_HELD = """held AS (SELECT *, epoch(lead(time) OVER (PARTITION BY sensor ORDER BY seq) - time) AS s
    FROM readings JOIN sensors USING (sensor))"""
#: Each stretch in which a meter is above its level at rest: its minutes and its kWh.
_CYCLES = """
marked AS (SELECT *, value > if(type = 'water', 0, 15) AS is_on,
    count(*) FILTER (value <= if(type = 'water', 0, 15) AND s > if(object_kind IN
        ('washer', 'dryer', 'dishwasher'), 600, 0)) OVER (PARTITION BY sensor ORDER BY seq) AS nth
    FROM held WHERE type IN ('power', 'water') AND object IS NOT NULL),
cycles AS (SELECT object_kind AS kind, epoch(max(time + to_seconds(s)) - min(time)) / 60 AS minutes,
    sum(value * s) / 3.6e6 AS kwh FROM marked WHERE is_on AND s NOT NULL GROUP BY sensor, kind, nth)
"""
QUERIES = {
    "Open, in s: median, and share over a minute": """
        SELECT CASE WHEN on_exit THEN 'front door' WHEN object_kind = 'fridge' THEN 'fridge'
            ELSE 'inner doors and cupboards' END, median(s), avg((s > 60)::INT)
        FROM held WHERE text = 'OPEN' GROUP BY ROLLUP (1) ORDER BY 1""",
    "Motion events, and those that share a microsecond": """
        SELECT count(*), count(*) - count(DISTINCT time) FROM held WHERE type = 'motion'""",
    "Share of climate readings on the quarter hour": """
        SELECT avg((epoch_us(time) % 900000000 = 0)::INT) FROM held
        WHERE type IN ('temperature', 'humidity', 'co2')""",
    "Smallest step of a thermometer": """
        SELECT min(step) FROM (SELECT round(abs(value - lag(value) OVER (PARTITION BY sensor
            ORDER BY seq)), 6) AS step FROM held WHERE type = 'temperature') WHERE step > 0""",
    "Cycles: number, mean minutes, their 10th and 90th percentile, mean kWh": """
        SELECT kind, count(*), avg(minutes), quantile_cont(minutes, 0.1),
            quantile_cont(minutes, 0.9), avg(kwh) FROM cycles GROUP BY kind ORDER BY kind""",
    "The fridge: W while it runs, and kWh a day": """
        SELECT sum(value * s) / sum(s) FILTER (value > 15), sum(value * s) / sum(s) * 0.024
        FROM held WHERE object_kind = 'fridge' AND type = 'power'""",
    "Mains: kWh a day, and W at the 5th, 50th and 95th percentile of minutes": """
        SELECT avg(value) * 0.024, quantile_cont(value, 0.05), median(value),
            quantile_cont(value, 0.95)
        FROM (SELECT unnest(range(min(time), max(time), INTERVAL 1 MINUTE)) AS moment FROM readings)
        ASOF JOIN (FROM readings WHERE sensor = 'mains') ON moment >= time""",
    "Share of dinner time with two or more, and with all, while all are at home": """
        SELECT avg((eating > 1)::INT), avg((eating = 4)::INT) FROM (
            SELECT moment, count(*) AS eating FROM activities, unnest(range(
                date_trunc('minute', start_time) + INTERVAL 1 MINUTE, end_time, INTERVAL 1 MINUTE)
            ) AS moments(moment) WHERE activity = 'dinner' GROUP BY moment)
        WHERE NOT EXISTS (FROM activities JOIN people USING (agent) WHERE role = 'resident'
            AND category = 'out' AND moment BETWEEN start_time AND end_time)""",
}


def figures(run):
    for title, query in QUERIES.items():
        answer = run.sql(f"WITH {_HELD}, {_CYCLES} {query}")
        yield title, list(zip(*(column.to_pylist() for column in answer.columns), strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    with tempfile.TemporaryDirectory() as folder:
        seed, out = parser.parse_args().seed, Path(folder, "run")
        for title, rows in figures(dwellsim.run("family", seed=seed, duration="56d", out=out)):
            print(title)
            for row in rows:
                print("  ", *(round(n, 3) if isinstance(n, float) else n for n in row))


if __name__ == "__main__":
    main()
