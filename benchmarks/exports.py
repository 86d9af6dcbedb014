"""Exports and the import of a log, as whole processes, at one size and at ten times that."""

import shutil
import tempfile
from pathlib import Path

from benchmarks.processes import measure
from benchmarks.table import Row, at_most
from benchmarks.yardstick import yardstick

HALL = """duration: 10min
plan: {rooms: {hall: {rect: [0, 0, 60, 60]}}}
sensors: {pir: {type: motion, room: hall}}
crowds: {guest: {count: %d, in: hall, movement: stand}}
"""
FLEET = ("bicing", "--set", "bikes=100000", "--set", "stations=7000", "--for", "25min")
# Forty sensors take turns, with a pulse every four seconds.
LONG_LOG = """COPY (SELECT
    strftime(make_timestamp(1600000000000000 + 2000003 * n), '%Y-%m-%d %H:%M:%S.%f'),
    'M0' || 10 + n // 2 % 40, if(n % 2 = 0, 'ON', 'OFF') FROM range(10000000) rows(n))
TO '{file}' (HEADER false)"""
RADIO = ("fleet.things.bike.radio={}", "fleet.lorawan={channels: 8, gateways: {mast: {count: 10}}}")


def simulated(folder, *words):
    """The folder of the run, and its millions of readings."""
    return folder, measure("run", *words, "--out", folder, "--json").summary["readings"] / 1e6


def exported(run, format, keep=False):
    out = run.with_suffix(f".{format}")
    cost = measure("export", run, "--format", format, "--out", out)
    Path(f"{out}.incidents.csv").unlink(missing_ok=True)
    if not keep:
        out.unlink()
    return cost


def imported(run, format):
    exported(run, format, keep=True)
    log, out = run.with_suffix(f".{format}"), run.with_suffix(".imported")
    cost = measure("import", log, "--timezone", "Europe/Copenhagen", "--out", out)
    log.unlink()
    shutil.rmtree(out)
    return cost


def judged(title, cost, millions, unit):
    ours = f"{cost.cpu_seconds:.2f} CPU s, {cost.megabytes:,.0f} MB"
    each = cost.cpu_seconds / unit / millions
    return Row(title, ours, at_most(2, each, "yardsticks a million"))


def growth(title, small, large):
    ours = f"{large.cpu_seconds:.2f} CPU s, {large.megabytes:,.0f} MB"
    return Row(title, ours, at_most(12, large.cpu_seconds / small.cpu_seconds, "times"))


def rows():
    unit = yardstick()
    with tempfile.TemporaryDirectory() as folder:
        year, millions = simulated(Path(folder, "year"), "apartment", "--for", "365d")
        tenth, _ = simulated(Path(folder, "tenth"), "apartment", "--for", "876h")
        jobs = [("`export` as", exported, each) for each in ("csv", "casas", "windows", "jsonl")]
        jobs += [("`import` of", imported, each) for each in ("casas", "csv")]
        for title, job, format in jobs:
            cost = job(year, format)
            yield judged(f"{title} `{format}`, a year of `apartment`", cost, millions, unit)
            yield Row("The same, memory", "", at_most(500, cost.megabytes, "MB"))
            yield growth("The same, beside a tenth of it", job(tenth, format), cost)
        settings = [word for each in RADIO for word in ("--set", each)]
        city, millions = simulated(Path(folder, "city"), "bicing", "--for", "8h", *settings)
        yield judged(
            "`export` as `csv`, `bicing` on LoRaWAN", exported(city, "csv"), millions, unit
        )
        fleet, millions = simulated(Path(folder, "fleet"), *FLEET)
        for format in ("csv", "windows"):
            cost = exported(fleet, format)
            yield judged(f"`export` as `{format}`, 100,000 things", cost, millions, unit)
            yield Row("The same, memory", "", at_most(500, cost.megabytes, "MB"))
        cost = long_log(Path(folder), fleet)
        yield judged("`import` of a log of ten million rows", cost, 10, unit)
        yield Row("The same, memory", "", at_most(500, cost.megabytes, "MB"))
        few, many = (hall(Path(folder), count) for count in (300, 3_000))
        score = at_most(3, many.cpu_seconds / unit, "yardsticks")
        yield Row("`windows` of 3,000 people", f"{many.cpu_seconds:.2f} CPU s", score)
        yield growth("The same, beside a tenth of it", few, many)


def long_log(folder, any_run):
    """Another process writes it, since this one's peak memory would count as the import's."""
    measure("query", any_run, LONG_LOG.format(file=(log := folder / "long.csv")))
    cost = measure("import", log, "--out", log.with_suffix(""))
    log.unlink()
    return cost


def hall(folder, people):
    file = folder / f"hall{people}.yaml"
    file.write_text(HALL % people)
    measure("run", file, "--out", file.with_suffix(""))
    return exported(file.with_suffix(""), "windows")
