"""The example `bicing` beside a SimPy model of it, and with a million things."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time

import dwellsim
from dwellsim.devs import HOUR, Simulator
from dwellsim.scenario import World

MILLION = {"bikes": 1_000_000, "stations": 70_000}


def process(*words):
    """Its seconds on the wall, its peak MB, and what it printed."""
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        child = subprocess.Popen([sys.executable, "-m", *words, folder], stdout=subprocess.PIPE)
        printed = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        assert status == 0
        return time.perf_counter() - began, usage.ru_maxrss / 1e3, printed


def ours(hours, settings, turns):
    """The median of the whole process, its peak MB, the events, and the engine's CPU seconds."""
    options = [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]
    command = ["dwellsim", "run", "bicing", "--for", f"{hours}h", *options, "--json", "--out"]
    runs = [process(*command) for _ in range(turns)]
    events = sum(json.loads(runs[0][2])["summary"]["fleet"]["events"].values())
    scenario, engine = dwellsim.load("bicing", settings=settings), []
    for _ in range(turns):
        simulator = Simulator(World(scenario, 0), writer=lambda rows: None)
        simulator.run(1)  # which names and describes all entities
        began = time.process_time()
        simulator.run(hours * HOUR)
        engine.append(time.process_time() - began)
    seconds = statistics.median(run[0] for run in runs)
    return seconds, max(run[1] for run in runs), events, statistics.median(engine)


def main():
    process("dwellsim", "run", "bicing", "--for", "1h", "--out")  # to compile it all
    seconds, megabytes, printed = process("benchmarks.bicing_simpy")
    peer = seconds, megabytes, int(printed.split()[1]), float(printed.split()[0])
    day, million = ours(24, {}, 5), ours(1, MILLION, 1)
    print("| | Events | Process, s | ns an event | Peak MB | Engine, s | ns an event |")
    print("|---|---|---|---|---|---|---|")
    for name, (seconds, megabytes, events, engine) in {
        "SimPy, 24 h": peer,
        "`bicing`, 24 h": day,
        "A million things, 1 h": million,
    }.items():
        whole, alone = (f"{each:.2f} | {1e9 * each / events:.0f}" for each in (seconds, engine))
        print(f"| {name} | {events:,} | {whole} | {megabytes:.0f} | {alone} |")
    print(f"\nProcess: {peer[0] / day[0]:.1f} times as fast. Engine: {peer[3] / day[3]:.0f}.")


if __name__ == "__main__":
    main()
