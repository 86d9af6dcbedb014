import contextlib
import shutil
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import trustme
from websockets.sync.server import serve

import dwellsim
from dwellsim import Mqtt
from dwellsim.live import access, connections
from tests.brokers import free_port, until
from tests.live.test_publishing import sequences, ticking


def refusal(url, **options):
    with pytest.raises((dwellsim.RunError, dwellsim.InputError)) as caught:
        dwellsim.run(ticking(1, 1), link=Mqtt(url, **options), out="refused")
    assert not Path("refused").exists()
    return str(caught.value)


def test_a_broker_that_is_down_gives_one_line_and_a_failure():
    url = f"127.0.0.1:{free_port()}"
    command = [sys.executable, "-m", "dwellsim", "run", "agreement", "--mqtt", url]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert f"mqtt://{url}: nothing listens there" in done.stderr


@pytest.mark.parametrize("scheme", ["mqtt", "mqtts", "ws"])
def test_a_port_that_never_answers_is_given_up(scheme, monkeypatch):
    for module in (access, connections):
        monkeypatch.setattr(module, "ANSWER_S", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as mute:
        assert "did not answer" in refusal(f"{scheme}://127.0.0.1:{mute.getsockname()[1]}")


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("mqtt://ada:hunter2@127.0.0.1", "others can read a password in a URL"),
        ("ada:hunter2@127.0.0.1", "others can read a password in a URL"),
        ("http://127.0.0.1", "not the URL of a broker"),
        ("mqtt://127.0.0.1:hunter2", "host or port is not valid"),
        ("mqtt://127.0.0.1/topic", "A topic goes in settings={'mqtt.topic': ...}"),
        ("embedded:99999", "comes a port"),
    ],
)
def test_a_bad_url_is_explained_and_never_repeated(url, message):
    assert message in refusal(url)
    assert "hunter2" not in refusal(url)


def test_the_embedded_broker_says_when_its_port_is_taken(mosquitto):
    assert "is taken" in refusal(f"embedded:{mosquitto().port}")


def with_password(mosquitto, *lines):
    tool = Path(mosquitto().program).parent.parent / "bin" / "mosquitto_passwd"
    tool = tool if tool.exists() else shutil.which("mosquitto_passwd")
    subprocess.run([tool, "-b", "-c", "passwords", "ada", "hunter2"], check=True)
    return mosquitto(f"password_file {Path('passwords').absolute()}", *lines)


@pytest.mark.parametrize("version", ["3.1.1", "5"])
def test_a_password_lets_us_in_and_reaches_no_file(mosquitto, monkeypatch, version):
    url = f"mqtt://ada@127.0.0.1:{with_password(mosquitto).port}"
    monkeypatch.setenv("DWELLSIM_MQTT_PASSWORD", "wrong")
    assert "refused the user or the password" in refusal(url, version=version)
    Path("secret").write_bytes(b"hunter2\r\n")
    run = dwellsim.run(ticking(1, 1), link=Mqtt(url, version=version, password_file="secret"))
    assert not any(b"hunter2" in file.read_bytes() for file in run.path.rglob("*.*"))


def test_a_message_that_the_broker_refuses_fails_the_run(mosquitto):
    Path("rules").write_text("topic read #\n")
    broker = mosquitto(f"acl_file {Path('rules').absolute()}")
    with pytest.raises(dwellsim.RunError, match=r'refused a message on .* \("Not authorized"\)'):
        dwellsim.run(ticking(1, 100), link=Mqtt(broker.url, version="5"))


def with_tls(mosquitto, *lines, name="127.0.0.1"):
    authority, here = trustme.CA(), Path.cwd()
    authority.cert_pem.write_to_path("ca.pem")
    for role, certificate in (("server", name), ("client", "ada")):
        issued = authority.issue_cert(certificate, common_name=certificate)
        issued.cert_chain_pems[0].write_to_path(f"{role}.pem")
        issued.private_key_pem.write_to_path(f"{role}.key")
    files = [f"cafile {here}/ca.pem", f"certfile {here}/server.pem", f"keyfile {here}/server.key"]
    broker = mosquitto(*files, *lines)
    return broker, broker.url.replace("mqtt:", "mqtts:")


def test_tls_with_a_client_certificate(mosquitto):
    broker, url = with_tls(mosquitto, "require_certificate true")
    assert "certificate is not accepted" in refusal(url)
    assert "certificate" in refusal(url, ca_file="ca.pem")
    assert "start the URL with mqtts://" in refusal(broker.url)
    assert "not a PEM certificate" in refusal(url, ca_file="client.key")
    files = {"ca_file": "ca.pem", "cert_file": "client.pem", "key_file": "client.key"}
    assert (
        dwellsim.run(ticking(2, 500), link=Mqtt(url, max_rate=0, **files)).summary["mqtt"]["sent"]
        > 1_000
    )


def test_a_certificate_for_another_host_is_refused(mosquitto):
    _, url = with_tls(mosquitto, name="other.example")
    assert "mismatch" in refusal(url, ca_file="ca.pem")


def test_websockets(mosquitto):
    broker = mosquitto()

    def relay(websocket):
        with socket.create_connection(("127.0.0.1", broker.port)) as plain:

            def back():
                with contextlib.suppress(Exception):
                    while data := plain.recv(4096):
                        websocket.send(data)

            threading.Thread(target=back, daemon=True).start()
            with contextlib.suppress(Exception):
                for data in websocket:
                    plain.sendall(data)

    peer = broker.peer()
    with serve(relay, "127.0.0.1", 0, subprotocols=["mqtt"]) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"ws://127.0.0.1:{server.socket.getsockname()[1]}"
        dwellsim.run(ticking(1, 100), link=Mqtt(url))
    assert list(sequences(peer.until_offline()).values()) == [list(range(100))]


def at_reading(number, action):
    return lambda reading: reading.seq == number and reading.sensor == "s0" and action()


@pytest.mark.parametrize("per_sensor", [False, True])
def test_a_broker_that_restarts_costs_no_message(mosquitto, tmp_path, per_sensor):
    broker = mosquitto("persistence true", f"persistence_location {tmp_path}/")
    peer = broker.peer(name="keeper")

    def restart():
        broker.process.terminate()  # it saves what it has acknowledged, and no more
        broker.process.wait()
        threading.Timer(0.6, broker.start).start()

    link = Mqtt(broker.url, client_per_sensor=per_sensor, max_rate=0)
    run = dwellsim.run(ticking(3, 2_000), link=link, on_reading=at_reading(1_000, restart))
    assert run.summary["mqtt"]["reconnects"] == 1

    def firsts():
        return [list(dict.fromkeys(numbers)) for numbers in sequences(peer).values()]

    until(lambda: all(numbers[-1] == 1_999 for numbers in firsts()))
    assert firsts() == [list(range(2_000))] * 3


@pytest.mark.parametrize("qos", [0, 1])
def test_a_slow_broker_holds_the_simulation_back_and_a_dead_one_ends_it(
    mosquitto, monkeypatch, qos
):
    monkeypatch.setattr(connections, "PATIENCE_S", 1)
    broker, latest = mosquitto(), [0]

    def watch(reading):
        latest[0] = reading.seq
        if reading.seq == 100:
            broker.process.send_signal(signal.SIGSTOP)

    with pytest.raises(dwellsim.RunError, match="has taken no message for 1 s"):
        link, settings = Mqtt(broker.url, max_rate=0), {"mqtt.qos": qos}
        dwellsim.run(ticking(1, 10**7), link=link, settings=settings, on_reading=watch, out="run")
    # QoS 0 has no acknowledgements, so it stops when the system's socket buffers are full.
    assert latest[0] <= (121 if qos else 200_000)
    assert not dwellsim.open_run("run").complete


def test_a_killed_run_leaves_its_last_will(mosquitto):
    broker = mosquitto()
    peer = broker.peer("+/+/status")
    command = ["-m", "dwellsim", "run", "agreement", "--mqtt", broker.url, "--speed", "1"]
    with subprocess.Popen([sys.executable, *command], stderr=subprocess.DEVNULL) as process:
        until(lambda: peer.on("status"))
        process.kill()
    assert peer.until_offline().on("status") == ["online", "offline"]
