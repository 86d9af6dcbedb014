"""Tries a node's files on the MicroPython that is installed, before they are deployed."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from dwellsim.core.errors import InputError, SourceLocation, quoted
from dwellsim.core.units import SECOND
from dwellsim.live import trial_script
from dwellsim.nodes.blueprints import Blueprint
from dwellsim.scenario import Scenario

#: The script stops by itself after a few seconds, so only a step that hangs takes this long.
TIME_LIMIT_S = 30.0
#: The default heap of 2 MB breaks into pieces too small for a list that a board would hold.
_HEAP = "heapsize=64M"
_NUMBERS = (21.5, 22.0, 1.0, 450.0, 20.25, 45.0, -5.0)
_ROUNDS = 12
#: What a sound model may raise on made-up input, or where it needs the board itself.
_EXCUSABLE = (
    *("ValueError", "TypeError", "KeyError", "IndexError", "ZeroDivisionError"),
    *("ImportError", "ModuleNotFoundError", "OSError"),
)
_FRAME = re.compile(r'^ +File "(.*)", line (\d+)', re.MULTILINE)


class _Failure(NamedTuple):
    """A trial that failed, with its standard error."""

    output: str
    timed_out: bool

    def cause(self) -> str:
        """The exception, which follows the last frame of the traceback."""
        if self.timed_out:
            return f"it was still in one step after {TIME_LIMIT_S:g} s"
        lines = _FRAME.split(self.output)[-1].splitlines()
        unindented = [line for line in lines if line and line[0] not in " ,@"]
        return quoted(unindented[0])[1:-1].rstrip(".") if unindented else "it ended with no message"

    def advice(self) -> str:
        if self.timed_out:
            return "A model must not wait or loop in a step: set its `alarm`, and return"
        if self.cause().startswith("MemoryError"):
            return "A board has about 100 kB for all its models, so keep less"
        return (
            "MicroPython has only a part of Python and its library: see "
            "https://docs.micropython.org/en/latest/library/"
        )

    def place(self, sources: Mapping[str, str]) -> SourceLocation | None:
        """The innermost line of the traceback that is in one of the user's files."""
        for file, line in reversed(_FRAME.findall(self.output)):
            if Path(file).name in sources:
                return SourceLocation(sources[Path(file).name], int(line))
        return None


def try_on_micropython(
    scenario: Scenario,
    blueprint: Blueprint,
    files: Mapping[str, str | bytes],
    sources: Mapping[str, str],
) -> str:
    """Give a line for the user on how the trial went, or raise InputError if the node fails.

    `files` are the folder's, without its secrets. `sources` has the user's own file for each of
    its copies, by the copy's name.
    """
    program, node = shutil.which("micropython"), blueprint.data["name"]
    if program is None:
        return "Not tried on MicroPython: there is no `micropython` on the PATH."
    extra = {
        "secrets.json": {"wifi": None, "mqtt": None},
        "inputs.json": _inputs(scenario, blueprint),
    }
    with TemporaryDirectory(prefix="dwellsim-") as folder:
        for name, content in (dict(files) | {n: json.dumps(d) for n, d in extra.items()}).items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        failure = _run([str(Path(program).absolute()), "-X", _HEAP], folder)
        if failure is None:
            return f"Tried on MicroPython: {node} starts and runs."
        if trial_script.LOADED not in failure.output:
            return f"Not tried on MicroPython: {program} cannot run dwellsim: {failure.cause()}."
        place = failure.place(sources) or SourceLocation(scenario.file)
        started = trial_script.STARTED in failure.output
        if started and not failure.timed_out and _is_excusable_on_cpython(folder):
            return (
                f"Tried on MicroPython: {node} starts. It could not be tried further, since it "
                f"fails on made-up input in Python too: {place}: {failure.cause()}."
            )
    raise InputError.at(
        place,
        f"{node} {'fails' if started else 'cannot start'} on MicroPython: {failure.cause()}. "
        f"{failure.advice()}. Nothing was written.",
    )


def _inputs(scenario: Scenario, blueprint: Blueprint) -> list[tuple[int, Any, object]]:
    """Made-up values for each port that a sensor or a topic feeds, one every second."""
    feeds: list[tuple[Any, Sequence[object]]] = []
    for name, quantity, end in blueprint.senses:
        sensed = scenario.nodes.sensors[name]
        initial = sensed.properties[quantity]
        feeds.append((end, sensed.states or ([initial] if isinstance(initial, str) else _NUMBERS)))
    feeds += [
        (end, _NUMBERS) for _, takes, _, end in blueprint.data["subscribes"] if takes != "object"
    ]
    return [
        ((turn + 1) * SECOND, end, values[turn % len(values)])
        for turn in range(_ROUNDS)
        for end, values in feeds
    ]


def _is_excusable_on_cpython(folder: str) -> bool:
    failure = _run([sys.executable, "-S"], folder)
    return failure is not None and failure.cause().startswith(_EXCUSABLE)


def _run(interpreter: list[str], folder: str) -> _Failure | None:
    """Run the trial script. It cannot see this PC's MicroPython libraries, which a board lacks."""
    try:
        process = subprocess.Popen(
            [*interpreter, trial_script.__file__, f"{folder}/"],
            cwd=folder,
            # Python needs SYSTEMROOT to start on Windows.
            env={"MICROPYPATH": folder, "SYSTEMROOT": os.environ.get("SYSTEMROOT", "")},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )
    except OSError as error:
        return _Failure(str(error.strerror), timed_out=False)
    with process:
        try:
            output = process.communicate(timeout=TIME_LIMIT_S)[1]
            return _Failure(output, timed_out=False) if process.returncode else None
        except subprocess.TimeoutExpired:
            try:
                process.send_signal(signal.SIGINT)  # so that it prints where it is
                return _Failure(process.communicate(timeout=5)[1], timed_out=True)
            except (subprocess.TimeoutExpired, ValueError):  # Windows cannot send SIGINT
                return _Failure(trial_script.LOADED, timed_out=True)
        finally:
            process.kill()
