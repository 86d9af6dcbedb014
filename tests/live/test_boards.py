import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import dwellsim
from dwellsim import Mqtt
from dwellsim.export.report import report
from dwellsim.live.deploying import write_node_files
from dwellsim.runs.board_logs import import_board_logs
from tests.brokers import until
from tests.devices.tables import sensing, table_3
from tests.homes import rows, spans, write
from tests.live.test_faults import with_password, with_tls
from tests.nodes.test_declaring import ADC, OWN, home

SOURCE = Path(dwellsim.__file__).parent


@pytest.fixture
def start(micropython):
    """Runs a node's folder in a real MicroPython with a 100 kB heap, into FOLDER.log."""
    processes = []

    def start(folder, seconds=60):
        with open(f"{folder}.log", "w") as log:
            command = [micropython, "-X", "heapsize=100k", f"{folder}/main.py", str(seconds)]
            processes.append(subprocess.Popen(command, stdout=log, stderr=log))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()


def deployed(scenario, node, url, link=None, **options):
    return write_node_files(
        dwellsim.load(scenario, **options), node, node, Mqtt(url, **(link or {})).access()
    )


def log(node):
    return Path(f"{node}.log").read_text()


@pytest.mark.parametrize("example", ["table", "agreement"])
def test_three_micropython_nodes_agree_through_mosquitto_as_in_the_simulation(
    mosquitto, start, example
):
    url = mosquitto().url
    scenario, settings = example, {"healthy": 3}
    if example == "table":
        scenario, settings = table_3(), {"nodes.n1.models": sensing("heat", "T1")}
    simulated = dwellsim.run(scenario, settings=settings, duration="6s")
    nodes = simulated.summary["nodes"]
    folders = [deployed(scenario, node, url, settings=settings) for node in nodes]
    assert [process.wait() for process in [start(f, 6) for f in folders]] == [0, 0, 0], log(
        nodes[0]
    )
    real = import_board_logs([Path(f"{node}.log") for node in nodes], Path("real"))
    for node in nodes:
        found, expected = (
            sorted(
                rows(run, "signals", "model", "value", node=node, port="agreed"), key=lambda r: r[0]
            )
            for run in (real, simulated)
        )
        assert len(found) >= 6
        assert [value for _, value in found] == pytest.approx([v for _, v in expected], abs=1e-9)
    assert "Agreement, round by round" in report(real).read_text()


def test_the_model_files_are_byte_for_byte_the_simulated_ones():
    folder = deployed("smart-room", "t1", "127.0.0.1") / "lib" / "dwellsim"
    copies = {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*.py")}
    assert {file.relative_to(SOURCE) for file in SOURCE.glob("devices/*.py")} < set(copies)
    assert all(data == (SOURCE / name).read_bytes() for name, data in copies.items())


@pytest.mark.parametrize("node", ["t3", "air", "hvac", "blind"])
def test_a_real_node_stands_in_for_each_kind_in_the_smart_room(mosquitto, start, node):
    broker = mosquitto()
    peer = broker.peer("+/+/nodes/+/status")
    settings = {f"nodes.t{n}.models.grove.period": "1s" for n in (1, 2, 3)} | {"step1": 10}
    settings |= {f"nodes.air.models.mhz19{x}.period": "1s" for x in "ab"}
    settings |= {f"nodes.air.models.mhz19{x}.warm_up": "0s" for x in "ab"}
    settings |= {"step_at": "0s", "climate.initial": 27, "mqtt.send.0.at": "1s"}
    process = start(deployed("smart-room", node, broker.url, settings=settings))
    until(lambda: peer.messages or process.poll() is not None)
    settings["mqtt.outside"] = [node]
    run = dwellsim.run(
        "smart-room", link=Mqtt(broker.url), settings=settings, speed=1, duration="4s"
    )
    assert process.poll() is None, log(node)
    # With t1 ten degrees out, there is agreement only if t3 takes part.
    assert rows(run, "signals", "value", model="t2.temperature", port="agreed")[
        -1
    ] == pytest.approx(27, abs=0.2)
    assert rows(run, "signals", "value", model="cooler") == [1]
    assert rows(run, "signals", "value", model="blind")[-1] == 40
    assert node != "air" or '"co2", "agreed", 4' in log(node)


def test_a_node_waits_for_its_broker_and_comes_back_after_a_restart(mosquitto, start):
    broker = mosquitto()
    broker.stop()
    start(deployed("blind", "blind", broker.url))
    for times, angle in ((1, 2), (2, 4)):
        until(lambda times=times: log("blind").count("no connection") >= times)
        broker.start()
        until(lambda times=times: log("blind").count("mqtt: connected") == times)
        peer = broker.peer("+/+/nodes/+/status")
        until(lambda peer=peer: peer.messages)
        for payload in (b"\xff", "x" * 9_000, "[" * 400, '{"a":' * 30, "wide", angle):
            peer.publish("office/blind/angle", payload)
        until(lambda angle=angle: f'"shaft", {angle}' in log("blind"))
        broker.stop()


def test_a_users_own_model_runs_on_micropython_with_a_password(mosquitto, start, monkeypatch):
    monkeypatch.setenv("DWELLSIM_MQTT_PASSWORD", "hunter2")
    url = f"ada@127.0.0.1:{with_password(mosquitto).port}"
    scenario = home(ADC + ", d: {type: delayer, input: a, gain: 2.5, by: 0.2s}")
    folder = deployed(scenario, "n", url, plugins=write("own.py", OWN))
    assert start(folder, 0.5).wait() == 0
    assert "mqtt: connected" in log("n") and '[201000, "d", "out", 2.5, null]' in log("n")
    holders = [file for file in folder.rglob("*.*") if b"hunter2" in file.read_bytes()]
    assert [(file.name, file.stat().st_mode & 0o777) for file in holders] == [
        ("secrets.json", 0o600)
    ]


def test_a_node_checks_the_brokers_certificate_and_shows_its_own(mosquitto, micropython):
    _, url = with_tls(mosquitto, "require_certificate true", name="localhost")
    files = {"ca_file": "ca.pem", "cert_file": "client.pem", "key_file": "client.key"}
    folder = deployed("blind", "blind", url.replace("127.0.0.1", "localhost"), files)

    def first_word():
        command = [micropython, folder / "main.py"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            found = next((line for line in process.stdout if line.startswith("mqtt")), "")
            process.kill()
        return found

    assert first_word() == "mqtt: connected\n"
    with_tls(mosquitto)  # which writes another authority's certificate
    (folder / "ca.pem").write_bytes(Path("ca.pem").read_bytes())
    assert "no connection" in first_word()


def test_a_model_that_imports_what_a_board_lacks_is_refused():
    scenario = home(ADC + ", d: {type: delayer, input: a}")
    with pytest.raises(dwellsim.InputError, match=r"own\.py:1: a board has no module functools"):
        deployed(scenario, "n", "127.0.0.1", plugins=write("own.py", "import functools" + OWN))


def test_a_pin_that_an_esp32_cannot_use_for_it_is_refused():
    with pytest.raises(dwellsim.InputError, match=r"t1\.grove cannot use GPIO 4 .* 32, 33, 34"):
        deployed("smart-room", "t1", "127.0.0.1", settings={"nodes.t1.models.grove.pin": 4})


# There is no board here. This stand-in shows only which calls the ESP32's code makes.
FAKE_ESP32 = """
import sys
class Part:
    IN, OUT, ATTN_11DB = "in", "out", "11dB"
    def __init__(self, *args, **named):
        self.text = type(self).__name__ + repr((args, sorted(named.items())))
        print(self.text)
    def __repr__(self): return self.text
    def read_uv(self): return 1_650_000
    def __getattr__(self, name): return lambda *args: print(name, args)
class machine: pass
class network: STA_IF = 0
for owner, names in ((machine, "Pin ADC PWM UART"), (network, "WLAN")):
    sys.modules[owner.__name__] = owner
    for name in names.split(): setattr(owner, name, type(name, (Part,), {}))
from dwellsim.devices.drivers import Grove, Mhz19
from dwellsim.live.board.esp32 import Esp32, Wifi
board = Esp32({"heat": [34], "co2": [17, 16], "servo": [18]})
print("celsius", round(Grove(board, "heat").read(), 3))
Mhz19(board, "co2").start()
board.pwm("servo", 50)
wifi = Wifi("home", "hunter2")
wifi.joined(), wifi.joined()
"""


def test_the_esp32s_code_asks_for_the_right_pins(micropython):
    environment = os.environ | {"MICROPYPATH": str(SOURCE.parent)}
    printed = subprocess.check_output([micropython, "-c", FAKE_ESP32], env=environment, text=True)
    assert "ADC((Pin((34,), []),), [('atten', '11dB')])\ncelsius 25.0" in printed
    assert "UART((1, 9600), [('rx', 16), ('tx', 17)])" in printed
    assert "PWM((Pin((18,), []),), [('duty_u16', 0), ('freq', 50)])" in printed
    assert printed.count("\nconnect ('home', 'hunter2')") == 1


def test_copying_to_a_board_that_is_not_there_fails_and_keeps_the_files():
    command = ["deploy", "blind", "blind", "--out", "node", "--wifi", "home", "--copy", "./no-port"]
    command += ["--mqtt", "broker.example"]  # which only a board would connect to
    done = subprocess.run(
        [sys.executable, "-m", "dwellsim", *command], capture_output=True, text=True
    )
    assert done.returncode == 1
    assert 'mpremote could not copy to "./no-port"' in done.stderr
    assert json.loads(Path("node/settings.json").read_text())["pins"] == {"servo": [18]}


def test_a_console_log_with_noise_a_restart_and_a_cut_line_is_imported():
    about = {"node": "n", "scenario": "s", "timezone": "UTC", "start": "2025-01-01", "seed": 0}
    head = f"@dwellsim {json.dumps(about)}".encode()
    lines = [
        b"\xfe\x80rst:0x1 (POWERON_RESET)",
        head,
        b'12:00:01 -> @dwellsim [1000000,"m","p",1,null]',
    ]
    lines += [
        b'@dwellsim [2000000,"m",',
        b"",
        head,
        b'\x1b[0m@dwellsim [500000,"m","p",null,"ON"]\x1b[0m',
    ]
    Path("n.log").write_bytes(b"\r\n".join(lines))
    run = import_board_logs([Path("n.log")], Path("run"))
    found = rows(run, "signals", "time", "model", "value", "text")
    assert found == [(1, "n.m", 1, None), (1.5, "n.m", None, "ON")]
    assert (spans(run, "incidents"), run.summary["garbled"]) == ([("restart", 1, 1)], 1)
