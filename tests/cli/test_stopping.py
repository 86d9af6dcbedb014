"""Real processes that are stopped, or cannot write. Each waits at a known point for its signal."""

import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

RUN = str(Path(__file__).parents[1] / "runs" / "format_1" / "run")
ENDLESS = "SELECT sum(hash(a.range * b.range)) FROM range(10000000) a, range(10000000) b"
EXPORT = "export", RUN, "--format", "csv", "--out", "out.csv"
MAIN = "\nfrom dwellsim.cli import main; main()"
#: Says that it is ready from another thread, once DuckDB has been at work for a while.
WHEN_BUSY = """
import sys, threading, time
import dwellsim.cli.query_output
def announce(since=time.process_time()):
    while time.process_time() < since + 0.7:
        time.sleep(0.01)
    print("ready", file=sys.stderr, flush=True)
threading.Thread(target=announce, daemon=True).start()
"""
#: An export that writes a little, and then does something else for ever.
STALLED = """
import sys, time
from dwellsim.export.formats import FORMATS, ExportFormat, export
def wait():
    print("ready", file=sys.stderr, flush=True)
    time.sleep(600)
def write(job, file):
    file.write("half"), file.flush()
    {}
FORMATS["csv"] = ExportFormat(write, ".csv")
"""


def stopped(program, *arguments, by=signal.SIGINT):
    """The exit code, what it said after `ready`, and the files that it left."""
    Path("temp").mkdir()
    with subprocess.Popen(
        [sys.executable, "-c", program, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"TMPDIR": str(Path("temp").absolute())},
        preexec_fn=lambda: signal.signal(by, signal.SIG_DFL),
    ) as process:
        try:
            assert process.stderr.readline() == "ready\n"
            process.send_signal(by)
            code = process.wait(120)
        finally:
            process.kill()
        left = [str(path) for path in Path().rglob("*") if path != Path("temp")]
        return code, process.stderr.read(), left


@pytest.mark.parametrize(
    "sql",
    [
        ENDLESS,
        f"CREATE TABLE t AS {ENDLESS}",
        "FROM range(100000000000) WHERE hash(range) = 1",
    ],
)
def test_ctrl_c_ends_an_endless_query(sql):
    assert stopped(WHEN_BUSY + MAIN, "query", RUN, sql) == (130, "", [])


def test_ctrl_c_ends_a_query_whose_pipe_is_full():
    program = """
import select, sys, threading, time
def announce():
    while select.select([], [1], [], 0)[1]:
        time.sleep(0.01)
    print("ready", file=sys.stderr, flush=True)
threading.Thread(target=announce, daemon=True).start()
"""
    assert stopped(program + MAIN, "query", RUN, "FROM range(100000000000)") == (130, "", [])


def test_ctrl_c_in_a_query_from_python_is_a_keyboard_interrupt():
    asking = f"""
try: dwellsim.open_run({RUN!r}).sql({ENDLESS!r})
except KeyboardInterrupt: sys.exit(7)"""
    assert stopped(WHEN_BUSY + asking) == (7, "", [])


@pytest.mark.parametrize("module", ["dwellsim.core.errors", "typer", "duckdb"])
def test_ctrl_c_while_a_command_loads_is_quiet(module):
    program = f"""
import sys, time
def hook(event, given):
    if event == "import" and given[0] == {module!r}:
        print("ready", file=sys.stderr, flush=True)
        time.sleep(600)
sys.addaudithook(hook)"""
    assert stopped(program + MAIN, *EXPORT) == (130, "", [])


@pytest.mark.parametrize("by", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_stopped_export_leaves_no_draft(by):
    assert stopped(STALLED.format("wait()") + MAIN, *EXPORT, by=by) == (128 + by, "", [])


@pytest.mark.parametrize(
    "library",
    [
        "try: wait()\n    except KeyboardInterrupt: raise ImportError",
        "try: wait()\n    except KeyboardInterrupt: time.sleep(600)",
        "type('Held', (), {'__del__': lambda _: wait()})(); time.sleep(600)",
    ],
    ids=["turns it into another error", "swallows it", "cannot raise it"],
)
def test_ctrl_c_ends_a_command_whatever_a_library_does_with_it(library):
    assert stopped(STALLED.format(library) + MAIN, *EXPORT) == (130, "", [])


def test_a_command_that_puts_a_signal_off_still_exits_with_its_number():
    later = """from dwellsim.core.interrupts import deferring_signals
    with deferring_signals(lambda: None) as signals:
        print("ready", file=sys.stderr, flush=True)
        while not signals: time.sleep(0.01)
    raise KeyboardInterrupt"""
    assert stopped(STALLED.format(later) + MAIN, *EXPORT, by=signal.SIGHUP) == (129, "", [])


def test_a_killed_python_program_leaves_no_draft():
    call = f"import dwellsim; export(dwellsim.open_run({RUN!r}), 'csv', 'out.csv')"
    assert stopped(STALLED.format("wait()") + call, by=signal.SIGTERM) == (-signal.SIGTERM, "", [])


def test_a_stopped_import_leaves_no_folder(tmp_path_factory):
    log = tmp_path_factory.mktemp("log") / "log.txt"
    log.write_text("2025-03-04 06:00:00 M1 ON")
    stall = "from dwellsim.runs.writing import RunWriter as W; W.write_info = lambda *_: wait()"
    program = STALLED.format("") + stall + MAIN
    assert stopped(program, "import", log, "--out", "run", by=signal.SIGTERM) == (143, "", [])


def command(*arguments, **options):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    words = [sys.executable, "-m", "dwellsim", *arguments]
    done = subprocess.run(words, stderr=subprocess.PIPE, text=True, env=environment, **options)
    return done.returncode, done.stderr


@pytest.mark.parametrize("words", [["--version"], ["query", RUN, "FROM range(100000000000)"]])
def test_a_closed_pipe_ends_a_command_quietly(words):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe:
        assert command(*words, stdout=pipe) == (141, "")


def test_a_file_that_is_too_large_is_named():
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    assert command(*EXPORT, preexec_fn=limit) == (1, "out.csv: File too large.\n")
    assert not os.listdir()
    with open("answer.csv", "w") as file:
        ended = command("query", RUN, "FROM range(100)", stdout=file, preexec_fn=limit)
    assert ended == (1, "standard output: File too large.\n")
