"""Whole `dwellsim` processes, in yardsticks, beside Linac's time on the same input."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.yardstick import yardstick

# Linac (commit 9b8cb99) on its sample script 1,950 times over. It needs a Java server, so this
# was measured once, and the yardstick carries it to this machine.
LINAC_YARDSTICKS, LINAC_MB = 8.3, 615


def measure(*arguments, tries=5):
    """Median wall seconds and peak MB, with the compile cache warm; and the last output."""
    seconds, megabytes = [], []
    for _ in range(tries + 1):
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            command = [sys.executable, "-m", "dwellsim", *arguments]
            with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as process:
                output = process.stdout.read()
                _, status, usage = os.wait4(process.pid, 0)
            if status:
                raise SystemExit(f"{command} failed")
            seconds.append(time.perf_counter() - start)
            megabytes.append(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)
    return median(seconds[1:]), max(megabytes[1:]), output


def main(linac=None):
    unit = min(yardstick() for _ in range(2))
    print(f"One yardstick is {unit:.2f} s.\n")
    print("| Process | Readings | Seconds | Yardsticks | Peak MB |\n|---|---|---|---|---|")

    def row(name, *arguments):
        seconds, megabytes, output = measure(*arguments)
        readings = f"{json.loads(output)['summary']['readings']:,}" if "--json" in arguments else ""
        print(f"| {name} | {readings} | {seconds:.2f} | {seconds / unit:.2f} | {megabytes:.0f} |")
        return seconds / unit

    row("`--help`", "--help")
    row("`run apartment`", "run", "apartment", "--json")
    row("`run apartment --for 365d`", "run", "apartment", "--for", "365d", "--json")
    if linac is None:
        print("\nLinac's sample is left out, as no folder was given.")
        return
    text = json.loads((linac / "input.json").read_text())["input"]
    body = text[text.index("{") + 1 : text.rindex("}")]
    cost = {}
    with tempfile.TemporaryDirectory() as folder:
        for calls in (1, 1_950, 19_500):
            script = Path(folder, f"{calls}.ail")
            script.write_text(f"macro(meal){{{body}}} agent(Agent1){{{'meal(); ' * calls}}}")
            arguments = "run", linac.resolve() / "floorplan.json", "--script", script, "--json"
            cost[calls] = row(f"Linac's sample as a macro, x {calls:,}", *arguments)
        script.write_text(f"agent(Agent1){{{body * 1_950}}}")
        row("Linac's sample written out, x 1,950", *arguments)
    print(f"| Linac itself, written out, x 1,950 | 573,855 | | {LINAC_YARDSTICKS} | {LINAC_MB} |")
    month = (cost[19_500] - cost[1]) / 10
    print(
        f"\nWith the macro, the process is {LINAC_YARDSTICKS / cost[1_950]:.1f} times as fast "
        f"as Linac.\nStart-up aside, 1,950 calls take {month:.2f} yardsticks: "
        f"{LINAC_YARDSTICKS / month:.1f} times as fast."
    )
