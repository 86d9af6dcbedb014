"""Installs the last commit as users do, from a wheel and from a git URL, and tries it out.

Usage: python -m benchmarks.installs [wheel] [git]
Each goes into a new environment, which is then made read-only, with no other program on the PATH.
"""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

from benchmarks.needs import ROOT, program

#: For each extra, the words of a command that needs it.
NEEDS = {
    "board": "-m dwellsim deploy blind blind --out node --mqtt broker.example --wifi w --copy x",
    "cluster": "-m dwellsim batch starter --seeds 1 --scheduler 127.0.0.1 --out batch",
    "learn": "-m dwellsim forecast concourse --learn-seeds 2 --out forecast",
    "mosaik": "-m dwellsim.live.mosaik",
}


class Installed:
    def __init__(self, folder, source):
        self.folder, self.venv = folder, folder / "an environment"
        self.python, self.home = self.venv / "bin" / "python", folder / "home"
        self.home.mkdir()
        subprocess.run([sys.executable, "-m", "venv", self.venv], check=True)
        self.shell(f"'{self.python}' -m pip install --quiet '{source}'")
        self.env = {"PATH": str(self.python.parent), "HOME": str(self.home), "LANG": "C.UTF-8"}
        # Root may write anywhere, until it gives that right up.
        self.bound = [] if os.getuid() else [program("setpriv", "run this as another user")]
        self.bound += ["--bounding-set=-dac_override", "--inh-caps=-all"] if self.bound else []

    def shell(self, command):
        env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        subprocess.run(command, shell=True, check=True, env=env, stdout=subprocess.DEVNULL)

    def start(self, *words, **env):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        here = tempfile.mkdtemp(dir=self.folder)
        return subprocess.Popen(
            [*self.bound, *words], cwd=here, env=self.env | env, text=True, **pipes
        )

    def call(self, *words, fails=False, **env):
        """What it printed, and what it said on standard error."""
        process = self.start(*words, **env)
        printed, said = process.communicate(timeout=600)
        assert bool(process.returncode) == fails, (words, said)
        return printed, said


def lock(installed):
    subprocess.run(["chmod", "-R", "a-w", installed.venv], check=True)
    write = "import dwellsim; open(dwellsim.__file__ + '.new', 'w')"
    assert "PermissionError" in installed.call("python", "-c", write, fails=True)[1]
    return "the package folder cannot be written to"


def compiled_loops(installed):
    return {file: file.stat().st_mtime_ns for file in installed.home.rglob("*.nbc")}


def examples(installed):
    names = re.findall(r"^  (\S+)", installed.call("dwellsim", "examples")[0], re.M)
    assert len(names) == len(list(ROOT.glob("src/dwellsim/examples/*/scenario.yaml")))
    began = time.perf_counter()
    installed.call("dwellsim", "run", "apartment")
    first = time.perf_counter() - began
    for name in names:
        installed.call("dwellsim", "run", name)
    assert (saved := compiled_loops(installed))
    for name in names:
        installed.call("dwellsim", "run", name, "--for", "10min")
        assert compiled_loops(installed) == saved, name
    return f"{len(names)} examples run, and compile only once; the first run took {first:.0f} s"


def report(installed):
    out = installed.folder / "run"
    installed.call("dwellsim", "run", "starter", "--out", out)
    installed.call("dwellsim", "report", out)
    assert "<h1" in (out / "report.html").read_text(encoding="utf-8")
    return "a report is made"


def homeless(installed):
    for home in (installed.venv, installed.venv / "missing"):
        assert "NUMBA_CACHE_DIR" in installed.call("dwellsim", "run", "starter", HOME=str(home))[1]
    return "with a read-only home, or none, it runs and says how to keep the cache"


def studio(installed):
    server = installed.start("dwellsim", "serve", "--port", "0", "--no-browser")
    try:
        address = server.stdout.readline().split()[-1]
        fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
        files = re.findall(r'(?:src|href)="\.?/([^"]+)"', fetch(address).read().decode())
        assert any(file.endswith(".js") for file in files)
        assert all(fetch(address + file).read() for file in files)
        order = json.dumps({"scenario": "example:starter", "wait": True}).encode()
        asked = urllib.request.Request(
            f"{address}api/runs", order, {"Content-Type": "application/json"}
        )
        assert json.load(fetch(asked))["status"] == "complete"
    finally:
        server.send_signal(signal.SIGINT)
        server.communicate(timeout=30)
    return "the studio is served, and makes a run"


def extras(installed):
    subprocess.run(["chmod", "-R", "u+w", installed.venv], check=True)
    for extra, words in NEEDS.items():
        _, said = installed.call("python", *words.split(), fails=True)
        installed.shell(said.rpartition("Install it: ")[2])
        installed.call(
            "python", "-c", f"import dwellsim.core.extras as e; e.require('{extra}', '')"
        )
    return f"the commands that are named for {', '.join(NEEDS)} install them"


def wheel(folder):
    build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", folder]
    subprocess.run([*build, git_url(folder)], check=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    subprocess.run(["git", "clone", "--quiet", ROOT, folder / "clone"], check=True)
    return f"git+{(folder / 'clone').as_uri()}"


SOURCES = {"wheel": wheel, "git": git_url}

if __name__ == "__main__":
    for way in sys.argv[1:] or SOURCES:
        with tempfile.TemporaryDirectory() as folder:
            installed = Installed(Path(folder), SOURCES[way](Path(folder)))
            for check in (lock, examples, report, homeless, studio, extras):
                print(f"From {way}: {check(installed)}.", flush=True)
