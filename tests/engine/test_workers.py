"""The worker processes that batches and the server share."""

import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import psutil
import pytest

from dwellsim.core.compile_progress import on_compile, report_compiling
from dwellsim.core.errors import DwellsimError, RunError
from dwellsim.engine.workers import Worker, WorkerDied, WorkerPool

JOBS = """
import signal, threading, time
from concurrent.futures import Future
from pathlib import Path
from dwellsim.core.errors import RunError

listening = Future()

class Awkward(RunError):
    def __init__(self, first, second):
        super().__init__(f"{first} and {second}")

def fail_awkwardly():
    raise Awkward("this", "that")

def wait_for_sigterm():
    caught = []
    signal.signal(signal.SIGTERM, lambda *_: caught.append(True))
    listening.set_result("listening")
    while not caught:
        time.sleep(0.01)
    Path("tidied").touch()
    return "interrupted"

def has_begun():
    return listening
"""


@pytest.fixture
def jobs(tmp_path, monkeypatch):
    (tmp_path / "worker_jobs.py").write_text(JOBS)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    yield __import__("worker_jobs")
    del sys.modules["worker_jobs"]


def unguarded_script(body):
    """Started as a terminal would, with its own process group."""
    head = "import os, time, worker_jobs\nfrom dwellsim.engine.workers import Worker\n"
    Path("script.py").write_text(head + body)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "script.py"], start_new_session=True, **pipes)


def test_a_worker_gives_results_and_errors_whatever_its_jobs_print_or_read(jobs, capfd):
    Path("pickle.py").write_text("raise SystemExit('this file was imported')")
    sys.path.append(sys.path.pop(0))  # the current folder comes last
    with Worker("test") as worker:
        worker.submit(print, "noise")
        assert worker.submit(os.read, 0, 1).result() == b""
        with pytest.raises(ZeroDivisionError):
            worker.submit(divmod, 1, 0).result()
        with pytest.raises(DwellsimError, match=r"^this and that$"):
            worker.submit(jobs.fail_awkwardly).result()
        with pytest.raises(TypeError, match="pickle"):
            worker.submit(open, os.devnull).result()
        assert worker.submit(len, bytes(3_000_000)).result() == 3_000_000
    assert capfd.readouterr() == ("", "noise\n")


def test_a_job_can_be_asked_questions_and_interrupted(jobs):
    with Worker("test") as worker:
        job = worker.submit(jobs.wait_for_sigterm)
        assert worker.ask(jobs.has_begun).result() == "listening" and not job.done()
        worker.interrupt()
        assert job.result() == "interrupted"


def test_a_pool_keeps_its_workers_and_replaces_one_that_dies_or_is_late():
    def pid():
        with pool.borrow() as worker:
            return worker.submit(os.getpid).result()

    with closing(WorkerPool(partial(Worker, "test"))) as pool:
        first = pid()
        assert pid() == first != os.getpid()
        with pytest.raises(WorkerDied, match="exit code 3"), pool.borrow() as worker:
            worker.submit(os._exit, 3).result()
        second = pid()
        with pytest.raises(TimeoutError), pool.borrow() as worker:
            worker.submit(time.sleep, 60).result(timeout=0.01)
        assert not psutil.pid_exists(second)
        third = pid()
    assert len({first, second, third}) == 3 and not psutil.pid_exists(third)
    with pytest.raises(RunError, match="stopped"):
        pid()


def test_a_pool_can_have_a_worker_ready_before_it_is_needed():
    started = []
    with closing(WorkerPool(lambda: started.append(Worker("test")) or started[-1])) as pool:
        pool.keep_one_ready()
        pool.keep_one_ready()
        assert len(started) == 1 and [pool.take()] == started


@pytest.mark.parametrize("grace_s", [0, 60])
def test_a_busy_worker_ends_with_a_parent_that_is_killed(jobs, grace_s):
    script = unguarded_script(
        f"worker = Worker('test', grace_s={grace_s})\n"
        "worker.submit(worker_jobs.wait_for_sigterm)\n"
        "print(worker.ask(worker_jobs.has_begun).result(), flush=True)\n"
        "time.sleep(60)"
    )
    assert script.stdout.readline() == b"listening\n"
    script.kill()
    assert script.communicate(timeout=30) == (b"", b"")  # the worker holds stderr until it ends
    assert Path("tidied").exists() == bool(grace_s)


def test_ctrl_c_does_not_reach_a_worker_even_as_it_starts(jobs):
    script = unguarded_script(
        "import signal\n"
        "signal.signal(signal.SIGINT, lambda *_: None)\n"
        "worker = Worker('test')\n"
        "while not worker.ready.done():\n"
        f"    os.killpg(0, {signal.SIGINT:d})\n"
        "    time.sleep(0.005)\n"
        "print(worker.submit(pow, 2, 10).result())"
    )
    assert script.communicate(timeout=60) == (b"1024\n", b"")


def test_the_parent_hears_what_a_worker_is_compiling():
    heard = []
    with on_compile(heard.append), Worker("test") as worker:
        for text in ("Compiling a loop", ""):
            worker.submit(report_compiling, text).result(timeout=60)
            assert worker.compiling == text
    assert heard == ["Compiling a loop", ""]
