"""An automation in lock-step: whether its runs repeat on a busy machine, and how fast they go."""

import os
import re
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import dwellsim
from benchmarks.needs import program
from benchmarks.table import Row, at_least
from tests.brokers import Mosquitto
from tests.homes import all_rows

FOLDER = Path(__file__).parent / "automation"
SCENARIO, PROGRAM = FOLDER / "automation.yaml", FOLDER / "program.py"
TRIES = 20
#: These give `apartment` the topics, the payloads and the valve that the program expects.
APARTMENT = {
    "mqtt.base": "zigbee2mqtt",
    "mqtt.topic": "{base}/{sensor}",
    "mqtt.payload": '{"{property}": {value}, "linkquality": 120}',
    "actuators.trv": {"type": "heater", "room": "living"},
}


def run_with(url, *arguments, scenario=SCENARIO, code=PROGRAM, **options):
    """The run, and whether it met its expectations. The program starts once the broker is up."""
    with ExitStack() as stack:

        def start_program(line):
            if found := re.match(r"Publishing on mqtt://127\.0\.0\.1:(\d+)", line):
                stack.enter_context(running(code, found[1], *arguments))

        link = dwellsim.Mqtt(url, lockstep=True, notify=start_program)
        try:
            return dwellsim.run(scenario, link=link, **options), True
        except dwellsim.ExpectationError as error:
            return error.run, False


@contextmanager
def running(*arguments):
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.kill()


def tries(folder, url, *arguments, **options):
    """How many of the runs passed, and how many different sets of tables they gave."""
    runs = [
        run_with(url, *arguments, out=tempfile.mkdtemp(dir=folder), **options) for _ in range(TRIES)
    ]
    return sum(passed for _, passed in runs), len({repr(all_rows(run)) for run, _ in runs})


def repeats(folder, name, url, *arguments):
    passed, different = tries(folder, url, *arguments)
    same = at_least(TRIES, passed * (different == 1), "with identical tables")
    yield Row(f"Lock-step, {name}", f"{passed} of {TRIES} pass", same)
    failed = TRIES - tries(folder, url, *arguments, "bug")[0]
    yield Row("The same with a bug", f"{failed} of {TRIES} fail", at_least(TRIES, failed, "fail"))


def speed(folder, name, url, *arguments, days=7):
    options = {"settings": APARTMENT, "duration": f"{days}d", "out": tempfile.mkdtemp(dir=folder)}
    summary = run_with(url, *arguments, scenario="apartment", **options)[0].summary
    ours = f"{summary['wall_s']:.0f} s, {summary['cpu_s']:.0f} CPU s, "
    ours += f"{summary['mqtt']['steps']:,} steps"
    times = days * 86_400 / summary["wall_s"]
    return Row(
        f"{days}d of `apartment` in lock-step, {name}",
        ours,
        at_least(1_000, times, "times real time"),
    )


def rows():
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder = Path(name)
        broker = Mosquitto(program("mosquitto"), folder, stock=True)
        stack.callback(broker.stop)
        cases = [
            ("Mosquitto", broker.url, "echo"),
            ("embedded", "embedded:0", "echo"),
            ("embedded, with no echo", "embedded:0"),
        ]
        with ExitStack() as loops:
            for _ in range(os.cpu_count() - int(os.getloadavg()[0])):  # for each idle core
                loops.enter_context(running("-c", "while True: pass"))
            for case in cases:
                yield from repeats(folder, *case)
        for case in cases:
            yield speed(folder, *case)
        nagle = Mosquitto(program("mosquitto"), folder, ["set_tcp_nodelay false"], stock=True)
        stack.callback(nagle.stop)
        name = "Mosquitto without `set_tcp_nodelay`"
        yield speed(folder, name, nagle.url, "echo")
