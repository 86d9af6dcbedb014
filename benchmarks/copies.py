"""Many homes on one broker: their start, speed and memory, and whether every reading arrives.

`python -m benchmarks.copies HOMES BROKER [COUNT [DURATION [START]]]` runs one case, such as
`apartment embedded 50 5min`, and prints all its figures.
"""

import json
import re
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import dwellsim
from benchmarks.needs import program
from benchmarks.processes import warm
from benchmarks.table import Row, at_least, at_most
from tests.brokers import Mosquitto

COUNT, SPEED, DURATION = 500, 60, "45min"
#: People are getting up, which makes these the busiest hours.
MORNING = "2025-03-03 07:00"
_COMPARED = """
WITH stored AS (SELECT DISTINCT home, sensor, seq FROM readings WHERE received IS NOT NULL),
heard AS (
    SELECT split_part(topic, '/', 3)::BIGINT AS home, payload->>'sensor' AS sensor,
        (payload->>'seq')::BIGINT AS seq
    FROM read_json('{file}', columns = {{topic: 'VARCHAR', payload: 'JSON'}}))
SELECT (SELECT count(*) FROM stored) AS stored, (SELECT count(*) FROM heard) AS heard,
    (SELECT count(*) FROM (FROM stored EXCEPT FROM heard)) AS missing
"""


def measured(homes, broker, count=COUNT, duration=DURATION, start=MORNING):
    """The figures of one command, and the readings that mosquitto_sub got."""
    with ExitStack() as stack:
        folder, url = Path(stack.enter_context(tempfile.TemporaryDirectory())), "embedded:0"
        if broker == "mosquitto":
            mosquitto = Mosquitto(program("mosquitto"), folder, stock=True)
            stack.callback(mosquitto.stop)
            url = mosquitto.url
        command = [sys.executable, "-m", "dwellsim", "run", homes, "--copies", str(count), "--json"]
        command += ["--mqtt", url, "--speed", str(SPEED), "--for", duration, "--wait", "1s"]
        command += ["--set", f"start={start}", "--out", str(folder / "load")]
        began = time.perf_counter()
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        run = stack.enter_context(subprocess.Popen(command, text=True, **pipes))
        stack.callback(run.kill)
        line = run.stderr.readline()
        connected_s = time.perf_counter() - began
        if not (port := re.search(r"Publishing on mqtt://127.0.0.1:(\d+)", line)):
            raise RuntimeError(line + run.stderr.read())
        listen = [program("mosquitto_sub"), "-h", "127.0.0.1", "-p", port[1], "-q", "1"]
        listen += ["-t", "dwellsim/+/+/sensors/#", "-F", '{"topic": "%t", "payload": %p}']
        file = stack.enter_context((folder / "heard.json").open("w"))
        listener = stack.enter_context(subprocess.Popen(listen, stdout=file))
        stack.callback(listener.kill)
        printed, errors = run.communicate()
        whole_s = time.perf_counter() - began
        if run.returncode:
            raise RuntimeError(errors)
        time.sleep(0.5)
        listener.terminate()
        listener.wait()
        copies = dwellsim.open_copies(folder / "load")
        counts = copies.sql(_COMPARED.format(file=file.name)).to_pylist()[0]
        figures = json.loads(printed)["figures"] | counts | {"whole_s": whole_s}
        # The command's own figure lacks the start of Python, so all before the first line is added.
        return figures | {"start_s": figures["start_s"] + connected_s, "said": errors}


def rows():
    warm("apartment")
    for homes in ("apartment", "random"):
        for broker in ("mosquitto", "embedded"):
            got = measured(homes, broker)
            print(f"  {got}", file=sys.stderr)
            rate = f"{got['messages_per_s']:,.0f} messages/s, 99 % within {got['late_p99_s']:.2f} s"
            speed = at_least(0.99 * SPEED, got["speed"], "times real time")
            yield Row(f"{COUNT} of `{homes}`, {broker}", rate, speed)
            yield Row("The same, start", "", at_most(30, got["start_s"], "s"))
            yield Row("The same, memory", "", at_most(2_000, got["peak_mb"], "MB"))
            missing = at_most(0, got["missing"], "missing")
            yield Row("The same, readings", f"{got['heard']:,} of {got['stored']:,}", missing)


if __name__ == "__main__":
    print(json.dumps(measured(*sys.argv[1:]), indent=1))
