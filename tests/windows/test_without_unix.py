"""The commands, in processes that lack what Windows lacks with a legacy code page."""

import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import dwellsim
from tests.brokers import until
from tests.cosim import test_outsiders as outsiders
from tests.homes import all_rows, write
from tests.servers import Server, eventually

PLUGIN = """
import sys
from dwellsim.sensors import PeriodicSensor

class UnusedSensor(PeriodicSensor):
    properties = {"level": "always 0"}

    def read(self, samples):
        return {"level": 0}

assert sys.modules["fcntl"] is None, "this process has the modules of Unix"
"""
IMPORT_ALL = """
import importlib, pkgutil, dwellsim
names = [each.name for each in pkgutil.walk_packages(dwellsim.__path__, "dwellsim.")]
# The others are programs, for a PC or for MicroPython.
for name in names:
    if not name.endswith("__main__") and not name.startswith("dwellsim.live.board."):
        importlib.import_module(name)
print(len(names))
"""


@pytest.fixture(autouse=True)
def without_unix(monkeypatch):
    folder = str(Path(__file__).with_name("without_unix"))
    monkeypatch.setenv("PYTHONPATH", folder, prepend=os.pathsep)
    monkeypatch.setenv("PYTHONWARNDEFAULTENCODING", "1")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    write("check.py", PLUGIN)


def python(*words):
    done = subprocess.run([sys.executable, *words], capture_output=True, encoding="cp1252")
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    return done.stdout


def command(line):
    return python("-m", "dwellsim", *shlex.split(line))


def test_every_module_can_be_imported():
    assert int(python("-c", IMPORT_ALL)) > 500


def test_a_run_has_the_same_rows_and_can_be_queried_exported_and_reported():
    assert "bed" in command("check starter --plugin check.py")
    command("run starter --for 2h --out wohnung-ü")
    expected = dwellsim.run("starter", duration="2h")
    assert all_rows(dwellsim.open_run("wohnung-ü")) == all_rows(expected)
    counted = command("query wohnung-ü \"SELECT count(*), '☃' FROM readings\"")
    assert str(expected.readings.num_rows) in counted
    command("export wohnung-ü --format xes --out log.xes")
    assert b"<trace>" in Path("log.xes").read_bytes()
    command("report wohnung-ü --out page.html")
    assert b"<html" in Path("page.html").read_bytes()


def test_an_outside_simulator_gives_the_same_rows_through_pipes_and_one_that_dies_is_replaced():
    expected, home = outsiders.run(outsiders.visitor()), outsiders.home()
    places = (f"--cosim=guest={outsiders.visitor(*mishap)}" for mishap in (["killed"], []))
    python("-m", "dwellsim", "run", str(home), "--out", "run", *places)
    assert all_rows(dwellsim.open_run("run")) == all_rows(expected)
    assert len(dwellsim.open_run("run").summary["lost"]["guest"]) == 1 and not outsiders.alive()


def test_a_script_with_no_guard_makes_a_batch():
    call = "batch('starter', seeds=2, duration='1h', plugins=['check.py'], out='b', workers=1)"
    write("script.py", f"import dwellsim\nprint('once')\ndwellsim.{call}")
    assert python("script.py") == "once\n"
    assert dwellsim.open_batch("b").runs["status"].to_pylist() == ["complete"] * 2


def test_ctrl_c_ends_a_run_which_keeps_its_rows():
    words = [sys.executable, "-m", "dwellsim", "run", "starter", "--speed", "60", "--out", "run"]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        try:
            until(lambda: Path("run/readings").exists())
        finally:
            process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate(timeout=30)[1]
    assert process.returncode == 130
    assert json.loads(Path("run/run.json").read_bytes())["stopped_by"] == "Ctrl-C"


def test_the_server_runs_answers_sql_cancels_a_study_and_saves_a_run_as_it_stops(tmp_path):
    with Server(tmp_path, "--plugin", "check.py") as server:
        id = server.run("starter", paused=True, wait=False)
        assert server.post(f"runs/{id}/control", do="step", length="1h")["at"] == 3600
        assert server.post(f"runs/{id}/sql", sql="SELECT 6 * 7")["rows"] == [["42"]]
        asked = {"kind": "batch", "scenario": "example:starter", "duration": "1h", "seeds": 1000}
        study = server.post("studies", **asked)["id"]
        eventually(lambda: server.get(f"studies/{study}")["share"])
        assert server.post(f"studies/{study}/cancel")["status"] == "cancelled"
    run = dwellsim.open_run(tmp_path / "runs" / id)
    assert (run.info["stopped_by"], run.summary["simulated_s"]) == ("SIGTERM", 3600)
