"""Starts and stops the programs that a test runs against a home."""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from paho.mqtt import client as paho

from dwellsim.core.errors import SimulatorError
from dwellsim.core.system import join_command

_STOPPING_S = 2.0


class ProgramsUnderTest:
    """The processes and paho clients of one test. `close` stops them all."""

    def __init__(self, host: str, port: int) -> None:
        self.host, self.port = host, port
        self.count = 0
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._stack = ExitStack()

    def launch(self, words: list[str], folder: Path | None) -> "subprocess.Popen[bytes]":
        words = [w.replace("{host}", self.host).replace("{port}", str(self.port)) for w in words]
        environment = os.environ | {"MQTT_HOST": self.host, "MQTT_PORT": str(self.port)}
        environment["PYTHONUNBUFFERED"] = "1"  # or a failed test would not show what it printed
        python = [sys.executable] if words[0].endswith(".py") else []
        process = subprocess.Popen([*python, *words], cwd=folder, env=environment)
        self._stack.callback(_stop, process)
        self.count += 1
        self._processes[join_command(words)] = process
        return process

    def connect(self, client: paho.Client) -> None:
        client.connect(self.host, self.port)
        client.loop_start()
        self._stack.callback(client.loop_stop)
        self._stack.callback(client.disconnect)
        self.count += 1

    def check_alive(self, step: int) -> None:
        """Raises an error if a process has ended, so that the run does not wait for it in vain."""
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
