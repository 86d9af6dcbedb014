"""Starts and stops the programs that a test runs against a home."""

import os
import subprocess
import sys
import traceback
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from paho.mqtt import client as paho

from dwellsim.core.errors import InputError, SimulatorError, at_option, quoted
from dwellsim.core.system import join_command, split_command

_STOPPING_S = 2.0


class ProgramsUnderTest:
    """The processes and paho clients of one test. `close` stops them all."""

    def __init__(self, host: str, port: int) -> None:
        self.host, self.port = host, port
        self.count = 0
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        #: What has ended the loops of clients.
        self._crashes: list[BaseException] = []
        self._stack = ExitStack()

    def launch(self, words: list[str], folder: Path | None) -> "subprocess.Popen[bytes]":
        """A single word that names no file is split as a shell would split it."""
        if len(words) == 1 and not os.path.exists(Path(folder or "", words[0])):
            with at_option("command"):
                words = split_command(words[0])
        if not words:
            raise InputError.at("command", "it is empty. Name the program to start.")
        words = [w.replace("{host}", self.host).replace("{port}", str(self.port)) for w in words]
        environment = os.environ | {"MQTT_HOST": self.host, "MQTT_PORT": str(self.port)}
        environment["PYTHONUNBUFFERED"] = "1"  # or a failed test would not show what it printed
        python = [sys.executable] if words[0].endswith(".py") else []
        try:
            process = subprocess.Popen([*python, *words], cwd=folder, env=environment)
        except OSError as error:
            message = f"cannot start {quoted(words[0])}: {error.strerror}."
            raise InputError.at("command", message) from None
        self._stack.callback(_stop, process)
        self.count += 1
        self._processes[join_command(words)] = process
        return process

    def connect(self, client: paho.Client) -> None:
        client.connect(self.host, self.port)
        loop = client.loop_forever

        def watched_loop(*arguments: Any, **keywords: Any) -> None:
            try:
                loop(*arguments, **keywords)
            except BaseException as error:  # pytest.fail raises no Exception
                self._crashes.append(error)

        # paho's thread calls this method, and has no other way to hand on a callback's error.
        vars(client)["loop_forever"] = watched_loop
        self._stack.callback(vars(client).pop, "loop_forever", None)
        client.loop_start()
        self._stack.callback(client.loop_stop)
        self._stack.callback(client.disconnect)
        self.count += 1

    def check_clients(self, step: int) -> None:
        """Raises an error if a callback of a client has raised one."""
        for error in self._crashes:
            trace = "".join(traceback.format_exception(error)).rstrip()
            raise SimulatorError(f"A connected client raised {error!r}, at step {step:,}.\n{trace}")

    def check_alive(self, step: int) -> None:
        """Raises an error if a program has ended, so that the run does not wait for it in vain."""
        self.check_clients(step)
        for command, process in self._processes.items():
            if (code := process.poll()) is not None:
                raise SimulatorError(
                    f"The program {command} ended with the code {code}, at step {step:,}."
                )

    def close(self) -> None:
        self._stack.close()


def _stop(process: "subprocess.Popen[bytes]") -> None:
    process.terminate()
    try:
        process.wait(_STOPPING_S)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
