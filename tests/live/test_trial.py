"""`deploy` tries a node on the MicroPython that is on the PATH."""

import os
import socket
from pathlib import Path

import pytest

import dwellsim
from dwellsim import Mqtt
from dwellsim.live import trial
from dwellsim.live.deploying import write_node_files
from tests.homes import write

MODEL = """\
from collections import deque
from dwellsim.devices import Device

class Own(Device):
    def __init__(self, name):
        super().__init__(name)
        self.input, self.out = self.input_port("input"), self.output_port("out")
        {init}

    def receive(self, bag):
        self.alarm = self.alarm or self.now + 600_000_000
        {receive}

    def wake(self):
        {wake}
"""
SCENARIO = """\
plan: {rooms: {hall: {rect: [0, 0, 4, 2]}}}
sensors: {air: {type: temperature, room: hall}}
nodes: {n: {models: {own: {type: own, input: air}}}}
"""


@pytest.fixture
def on_path(micropython, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(micropython).parent}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def server():
    """Where the node is told that its broker is. Nothing may connect to it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        yield listener.getsockname()[1]
        with pytest.raises(BlockingIOError):
            listener.accept()


POLLED = SCENARIO.replace(
    "own: {type: own, input: air}",
    "adc: {type: adc, input: air, driver: grove, period: 1s}, own: {type: own, input: adc}",
)


def said_of(port, init="pass", receive="pass", wake="pass", text=SCENARIO):
    plugin = write("mine.py", MODEL.format(init=init, receive=receive, wake=wake))
    scenario, said = dwellsim.load(write("s.yaml", text), plugins=plugin), []
    write_node_files(scenario, "n", "node", Mqtt(f"127.0.0.1:{port}").access(), notify=said.append)
    assert Path("node/main.py").exists()
    return said[0]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ({"init": "self.q = deque(maxlen=5)"}, r"mine\.py:8: n cannot start on MicroPython: TypeE"),
        ({"init": "import statistics"}, r"mine\.py:8: n cannot start .*no module named 'statis"),
        ({"wake": "a = [*[1], 2]"}, r"mine\.py:15: n cannot start on MicroPython: SyntaxError"),
        ({"receive": "bag[self.input][0].is_integer()"}, r"mine\.py:12: n fails on .*Attribute"),
        ({"receive": "40 < bag[self.input][0] < 80 and 'hot'.title()"}, r"mine\.py:12: n fails"),
        ({"init": "self.all = [0] * 20_000_000"}, r"mine\.py:8: .*MemoryError.*so keep less"),
        ({"wake": "'on'.title()"}, r"mine\.py:15: n fails on MicroPython: AttributeError"),
        ({"wake": "self.send(self.out, totl)"}, r"mine\.py:15: n fails on MicroPython: NameError"),
    ],
)
def test_a_model_that_fails_on_micropython_is_refused_with_its_line(on_path, server, code, message):
    with pytest.raises(dwellsim.InputError, match=message):
        said_of(server, **code)
    assert sorted(os.listdir()) == ["mine.py", "s.yaml"]


def test_a_sound_model_is_tried_with_no_connection_to_its_broker(on_path, server):
    said = said_of(server, init="self.q = deque((), 5)", wake="self.send(self.out, 1)")
    assert said == "Tried on MicroPython: n starts and runs."


def test_a_model_that_keeps_ten_minutes_of_samples_is_deployed(on_path, server):
    code = {"init": "self.kept = []", "receive": "self.kept += bag[self.input]"}
    said = said_of(server, **code, wake="self.kept = []", text=POLLED)
    assert said == "Tried on MicroPython: n starts and runs."


def test_a_model_gets_no_socket_in_the_trial(on_path, server):
    wake = (
        f"import socket; socket.socket().connect(socket.getaddrinfo('127.0.0.1', {server})[0][4])"
    )
    assert "mine.py:15: OSError: there is no network in this trial" in said_of(server, wake=wake)


def test_a_model_that_refuses_the_made_up_input_in_python_too_is_deployed(on_path, server):
    said = said_of(server, receive="{0: 1}[bag[self.input][0]]")
    assert "n starts. It could not be tried further" in said and "mine.py:12: KeyError" in said


def test_a_model_that_hangs_is_stopped_and_refused(on_path, server, monkeypatch):
    monkeypatch.setattr(trial, "TIME_LIMIT_S", 5)
    with pytest.raises(
        dwellsim.InputError, match=r"mine\.py:12: .* still in one step after 5 s.*`alarm`"
    ):
        said_of(server, receive="while True: pass")


def test_without_a_working_micropython_it_deploys_and_says_that_it_did_not_try(server, monkeypatch):
    monkeypatch.setenv("PATH", str(Path.cwd()))
    assert said_of(server) == "Not tried on MicroPython: there is no `micropython` on the PATH."
    os.rename("node", "first")
    write("micropython", "not a program").chmod(0o755)
    assert "micropython cannot run dwellsim: Exec format error" in said_of(server)
