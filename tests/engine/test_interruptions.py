"""Real processes, stopped in the middle of a run."""

import errno
import json
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import dwellsim
from tests.homes import corridor, tiles

COMMAND = [sys.executable, "-m", "dwellsim", "run", "corridor.json", "--out", "run"]


@pytest.fixture(autouse=True)
def long_scenario(in_empty_folder):
    sensors = {"mat": {"type": "floor", "tiles": tiles(*range(10)), "period": "1s"}}
    corridor("goto(9, 0); wait(100); goto(0, 0);" * 5 + "wait(1000d);", sensors)


def has_readings(folder):
    return folder.exists() and dwellsim.open_run(folder).parts("readings")


def is_the_start_of_the_whole_run(run):
    count = run.readings.num_rows
    whole = dwellsim.run("corridor.json", duration=f"{count}s")
    return run.readings.equals(whole.readings) and count >= (run.end - run.start).total_seconds()


@pytest.mark.parametrize(
    ("sent", "code", "cause"),
    [
        (signal.SIGINT, 130, "Ctrl-C"),
        (signal.SIGTERM, 143, "SIGTERM"),
        (signal.SIGKILL, -9, "killed"),
    ],
)
def test_a_stopped_run_opens_and_says_that_it_is_incomplete(sent, code, cause):
    with subprocess.Popen(
        [*COMMAND, "--speed", "500"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        deadline = time.monotonic() + 120
        while not has_readings(Path("run")) and time.monotonic() < deadline:
            time.sleep(0.05)
        process.send_signal(sent)
        assert "Traceback" not in process.stderr.read()
    run = dwellsim.open_run("run")
    assert (process.returncode, run.status) == (code, "incomplete")
    assert cause in run.caveat()
    assert run.readings.num_rows > 0
    assert is_the_start_of_the_whole_run(run)


def test_a_disk_that_takes_no_more_leaves_a_run_that_opens():
    # This fills the compile cache, which the limit would hit.
    dwellsim.run("corridor.json", duration="1s")

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4_000, 4_000))

    done = subprocess.run(COMMAND, capture_output=True, text=True, preexec_fn=limit_files)
    assert done.returncode == 1
    assert done.stderr.startswith("Cannot write to run: File too large.\nThe run so far is in run")
    run = dwellsim.open_run("run")
    assert "incomplete (Cannot write" in run.caveat()
    assert run.sql("SELECT count(*) AS n FROM readings")["n"].to_pylist() == [0]
    assert not list(Path("run").rglob(".*"))
    assert json.loads(Path("run/run.json").read_text())["status"] == "incomplete"


def test_parts_written_before_the_disk_filled_are_kept(monkeypatch):
    write_bytes = Path.write_bytes

    def until_full(path, data):
        if "00000002" in path.name:
            write_bytes(path, data[:100])
            raise OSError(errno.ENOSPC, "No space left on device")
        return write_bytes(path, data)

    with monkeypatch.context() as patch, pytest.raises(dwellsim.RunError, match="No space left"):
        patch.setattr(Path, "write_bytes", until_full)
        dwellsim.run("corridor.json", out="run")
    run = dwellsim.open_run("run")
    assert len(run.parts("readings")) == 2
    assert is_the_start_of_the_whole_run(run)
