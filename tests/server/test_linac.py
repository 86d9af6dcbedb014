"""Linac's REST calls. The answers are those in its controllers and its ControllerTest."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import dwellsim
from benchmarks.linac_agreement import READINGS
from dwellsim.core import limits
from dwellsim.core.errors import RunError
from dwellsim.server import linac_slots
from tests.brokers import until
from tests.homes import linac_plan, linac_sensor
from tests.servers import eventually

PLAN, INPUT, SIMULATOR = "roomConfig/floorplan", "simulation/input", "simulation/simulator"
SETTINGS = {
    "clock": "2021-05-01T07:00:00.000000000",
    "instantSimulation": True,
    "relativeTime": 1.0,
    "mqttOutput": False,
    "qualityOfService": 0,
    "mqttHost": "127.0.0.1",
    "mqttPort": "1883",
    "rootTopic": "smarthome",
    "seed": None,
    "csvOutput": False,
    "csvFileName": "test",
}


class Client:
    def __init__(self, server, slot):
        self.api, self.base = server.api, f"{server.address}{slot and f'linac/{slot}/'}api/"

    def get(self, path):
        return self.api.get(self.base + path)

    def post(self, path, body):
        return self.api.post(
            self.base + path, **{"json" if isinstance(body, dict) else "content": body}
        )

    def prepare(self, script="goto(2,0);"):
        """The agent takes a second for each tile, and is on the sensor's after 1.5 s."""
        sensor = linac_sensor(
            "door", "PresenceSensor", [(2, 0)], [(2, 0)], walkable=True, triggerFrequency=10**10
        )
        plan = json.loads(linac_plan("A...", passiveSensors=[sensor]).read_text())
        assert self.post(PLAN, plan).text == "consumed"
        assert self.post(INPUT, f"agent(A){{{script}}}").text == "consumed"
        return plan

    def simulate(self, **changes):
        return self.post(SIMULATOR, SETTINGS | changes)


@pytest.fixture
def client(server, tmp_path):
    return Client(server, tmp_path.name)


def run_of(server, answer):
    assert (answer.status_code, answer.text) == (200, "consumed")
    return dwellsim.open_run(server.folder / "runs" / answer.headers["dwellsim-run"])


def test_linacs_three_files_posted_as_its_client_does_give_a_run(server, linac_samples):
    client = Client(server, "")
    for path, name in ((PLAN, "floorplan"), (INPUT, "input"), (SIMULATOR, "simulator")):
        body = json.loads((linac_samples / f"{name}.json").read_text())
        assert not body.get("mqttOutput")
        answer = client.post(path, body)
        assert (answer.text, answer.headers["content-type"][:10]) == ("consumed", "text/plain")
    (listed,) = (run for run in server.get("runs") if run["id"] == answer.headers["dwellsim-run"])
    assert listed["status"] == "complete"
    assert run_of(server, answer).summary["readings"] == pytest.approx(READINGS[0], rel=0.2)


def test_the_system_calls_answer_as_linacs(server):
    client = Client(server, "")
    assert client.get("system/ping").text == "pong"
    for family, names in {
        "active": ["Faucet", "Television", "Toilet"],
        "passive": ["FloorSensor", "FloorSensorGlobal", "PresenceSensor", "ProximitySensor"],
    }.items():
        classes = client.get(f"system/{family}Sensors").json()
        assert classes == [f"entities.library.{name}" for name in names]


def test_calls_out_of_order_get_linacs_words(client):
    assert client.get(PLAN).content == b""
    answer = client.post(INPUT, "agent(A){goto(1,0);}")
    assert (answer.status_code, answer.text) == (200, "ERROR: no floorplan has been instantiated")
    assert client.simulate().text == "ERROR: no instructions input has been instantiated"


def test_what_is_refused_says_why_and_leaves_the_slot_as_it_was(client):
    plan = client.prepare()
    stranger = linac_sensor("s", "Mine", [], []) | {"type": "this.py"}
    for path, body, status, start in (
        (PLAN, plan | {"width": -5}, 200, "ERROR: floorplan.json:1: width"),
        (PLAN, plan | {"passiveSensors": [stranger]}, 200, "ERROR: floorplan.json:1:"),
        (
            PLAN,
            {"plan": {"map": "."}, "script": "x.ail"},
            200,
            "ERROR: floorplan.json: this is not",
        ),
        (PLAN, "{", 400, "ERROR: this is not valid JSON"),
        (INPUT, "agent(A){\ngoto(5,5);}", 200, "ERROR: input:2:"),
        (INPUT, b"\xff", 200, "ERROR: input:1: this is not UTF-8"),
        (INPUT, " " * (limits.FILE_BYTES + 1), 413, "ERROR: this is larger"),
        (SIMULATOR, "[]", 200, "ERROR: simulator.json"),
        (SIMULATOR, SETTINGS | {"clock": "soon"}, 200, "ERROR: simulator.json: start"),
        (
            SIMULATOR,
            {"instantSimulation": False},
            200,
            "ERROR: simulator.json:1: give relativeTime",
        ),
    ):
        answer = client.post(path, body)
        assert (answer.status_code, answer.text[: len(start)]) == (status, start)
    assert client.get(PLAN).json() == plan
    assert client.get("simulation/Input").text == "agent(A){goto(2,0);}"


def test_the_clock_and_seed_are_taken_and_the_csv_stays_in_the_run_folder(server, client):
    client.prepare()
    wanted = {"seed": 7357, "csvOutput": True, "csvFileName": "../../day", "caseID": 4}
    run = run_of(server, client.simulate(**wanted))
    assert run.seed == 7357
    assert Path(run.path, "day.csv").read_text() == (
        "4,2021-05-01T07:00:01.500000000,PresenceSensor,door,{triggered=true}\n"
    )
    assert client.get(SIMULATOR).json() == SETTINGS | wanted


def test_a_slow_run_in_one_slot_does_not_disturb_another(server):
    slow, quick = Client(server, "slow"), Client(server, "quick")
    slow.prepare("wait(9999);")
    with ThreadPoolExecutor() as pool:
        pending = pool.submit(slow.simulate, instantSimulation=False, relativeTime=0.1, seed=0)
        (id,) = eventually(
            lambda: [
                run["id"]
                for run in server.get("runs")
                if (run["name"], run["status"]) == ("linac slow", "live")
            ]
        )
        try:
            quick.prepare("wait(5);")
            other = run_of(server, quick.simulate())
            assert other.summary["simulated_s"] == 5
            assert server.get(f"runs/{id}/frame")["live"]["speed"] == 10
            assert not pending.done()
        finally:
            server.post(f"runs/{id}/control", do="stop")
        assert run_of(server, pending.result()).seed not in (0, other.seed)
    assert "9999" in slow.get(INPUT).text


def test_readings_reach_mosquitto_on_the_root_topic_in_linacs_form(server, client, mosquitto):
    broker = mosquitto()
    peer = broker.peer("home/flat")
    client.prepare()
    output = {"mqttOutput": True, "mqttPort": str(broker.port), "rootTopic": "home/flat"}
    run_of(server, client.simulate(**output, qualityOfService=2))
    until(lambda: peer.messages)
    assert peer.details == [(2, False)]
    assert json.loads(peer.messages[0][1]) == {
        "time": "2021-05-01T07:00:01.500000000",
        "type": "PresenceSensor",
        "name": "door",
        "state": {"triggered": True},
    }


def test_a_broker_that_was_not_allowed_is_never_connected_to(client, mosquitto):
    broker = mosquitto()
    client.prepare()
    # 127.1 would reach this broker, but is not one of the spellings that count as loopback.
    for host, reason in (("127.1", "--allow 127.1:"), ("ada@127.0.0.1", "an address alone")):
        answer = client.simulate(mqttOutput=True, mqttHost=host, mqttPort=broker.port)
        assert answer.text.startswith("ERROR: ")
        assert reason in answer.text
    assert "New client connected" not in broker.log.read_text()


def test_slots_are_capped_and_only_an_idle_one_gives_way():
    slots = linac_slots.LinacSlots()
    for number in range(limits.LINAC_SLOTS):
        linac_slots.LinacSlot(slots, str(number)).keep("plan", b"{}")
    linac_slots.LinacSlot(slots, "").keep("plan", b"{}")
    late = linac_slots.LinacSlot(slots, "late")
    with pytest.raises(RunError, match="slots are taken"):
        late.keep("plan", b"{}")
    slots.used["7"] -= 3_600
    late.keep("plan", b"{}")
    assert [n for n in range(9) if not linac_slots.LinacSlot(slots, str(n)).files()] == [7]
