"""A real `dwellsim serve` in a process of its own."""

import os
import signal
import subprocess
import sys
import time

import httpx


class Server:
    def __init__(self, folder, *options, env=None):
        self.folder = folder
        self.process = subprocess.Popen(
            [sys.executable, "-m", "dwellsim", "serve", str(folder), "--port", "0", *options],
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | (env or {}),
        )
        self.address = self.process.stdout.readline().split()[-1]
        self.api = httpx.Client(base_url=f"{self.address}api", timeout=200, trust_env=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.api.close()
        self.process.send_signal(signal.SIGINT)
        self.process.communicate(timeout=30)

    def get(self, path, **params):
        return succeeded(self.api.get(path, params=params))

    def post(self, path, **body):
        return succeeded(self.api.post(path, json=body))

    def run(self, example, **choices):
        """The id of a run of it, which by default is over."""
        return self.post("runs", scenario=f"example:{example}", **{"wait": True} | choices)["id"]


def succeeded(answer):
    assert answer.is_success, answer.text
    return answer.json()


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found
