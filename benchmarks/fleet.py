"""The example `bicing` beside a SimPy model of it, and with a million things."""

import time
from statistics import median

import simpy

import dwellsim
from benchmarks.processes import measure, warm
from benchmarks.table import Row, at_least, at_most
from dwellsim.devs import HOUR

TENFOLD = {"bikes": 60_000, "stations": 4_210}
MILLION = {"bikes": 1_000_000, "stations": 70_000}


def process(hours, settings, tries):
    """Its cost, and the events that it made."""
    options = [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]
    cost = measure("run", "bicing", "--for", f"{hours}h", *options, "--json", tries=tries)
    return cost, sum(cost.summary["fleet"]["events"].values())


def engine(hours, settings, tries):
    """CPU seconds, without building the model or writing."""
    scenario, seconds = dwellsim.load("bicing", settings=settings), []
    for _ in range(tries):
        live = dwellsim.LiveRun(scenario, 0)
        live.run_until(1)
        live.catch_up()  # which names and describes all entities
        began = time.process_time()
        live.run_until(hours * HOUR)
        live.catch_up()
        seconds.append(time.process_time() - began)
    return median(seconds)


def rows():
    warm("bicing")
    peer = measure(".", module="benchmarks.bicing_simpy")
    name, their_engine = f"SimPy {simpy.__version__}", float(peer.printed.split()[0])
    (day, events), (million, more) = process(24, {}, 3), process(1, MILLION, 1)
    larger, longer = process(24, TENFOLD, 1)[0], process(4 * 24, {}, 1)[0]
    yield Row(
        f"`bicing`, a day of {events / 1e6:.1f} million events",
        f"{day.cpu_seconds:.2f} CPU s, {day.seconds:.2f} s",
        at_least(30, peer.cpu_seconds / day.cpu_seconds, "times as fast"),
        f"{name}: {peer.cpu_seconds:.1f} CPU s",
    )
    memory = at_most(500, day.megabytes, "MB")
    yield Row("The same, memory", "", memory, f"{name}: {peer.megabytes:.0f} MB")
    yield Row("The same, memory for four days", "", at_most(500, longer.megabytes, "MB"))
    growth = at_most(12, larger.cpu_seconds / day.cpu_seconds, "times the time")
    yield Row("The same, ten times the things", f"{larger.cpu_seconds:.1f} CPU s", growth)
    alone = engine(24, {}, 5)
    ratio = at_least(60, their_engine / alone, "times as fast")
    yield Row("The same, engine", f"{alone:.2f} s", ratio, f"{name}: {their_engine:.1f} s")
    for title, small, large in (
        ("A million things, an hour", day.cpu_seconds, million.cpu_seconds),
        ("The same, engine", alone, engine(1, MILLION, 1)),
    ):
        growth = at_most(3, large / more / (small / events), "times the cost of an event")
        yield Row(title, f"{large:.1f} CPU s", growth)
    yield Row("The same, memory", "", at_most(4_000, million.megabytes, "MB"))
