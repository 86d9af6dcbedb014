"""What a whole process costs."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float  # on the wall
    cpu_seconds: float  # with those of its children
    megabytes: float
    printed: str

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"

    @property
    def summary(self):
        """Of a `dwellsim run --json`."""
        return json.loads(self.printed)["summary"]


def measure(*words, module="dwellsim", tries=1, env=None):
    """Run `python -m module words` in an empty folder: the median times and the peak memory.

    Linux counts the caller's peak as the child's too, so call this before growing large.
    """
    costs = [_once([sys.executable, "-m", module, *map(str, words)], env) for _ in range(tries)]
    seconds, cpu_seconds, megabytes, printed = zip(*costs, strict=True)
    return Cost(median(seconds), median(cpu_seconds), max(megabytes), printed[-1])


def warm(example, duration="1h"):
    """Fill the compile cache."""
    measure("run", example, "--for", duration)


def _once(command, env):
    # An installed package has its bytecode, so a checkout must be allowed to keep it too.
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | (env or {})
    paths = str(Path(__file__).parents[1]), env.get("PYTHONPATH")  # for `benchmarks` itself
    env["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.PIPE) as process:
            printed = process.stdout.read().decode()
            _, status, used = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
    if status:
        raise RuntimeError(f"{command} failed")
    megabytes = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Cost(seconds, used.ru_utime + used.ru_stime, megabytes, printed)
