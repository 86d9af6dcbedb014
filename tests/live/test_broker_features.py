"""Real Mosquittos that lack something, under each version of MQTT."""

import contextlib
import json
import re
import socket
import socketserver
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import dwellsim
from dwellsim import Mqtt
from dwellsim.live import publisher
from dwellsim.live.features import publish_bytes
from dwellsim.live.subscriber import subscribed
from tests.brokers import until
from tests.homes import HOME, flat
from tests.live.raw_mqtt import field, framed
from tests.live.test_publishing import DAY, sequences, ticking

#: The last two are brokers that do not speak 5, and so cannot announce anything.
WAYS = ["5", "3.1.1", "only 3.1.1", "only 3.1.1, with any will"]


class OldBroker(socketserver.BaseRequestHandler):
    """Stands in front of Mosquitto, and refuses MQTT 5 as a broker of 3.1.1 does."""

    def handle(self):
        connect = bytearray(self.request.recv(4096))
        level = connect.index(b"MQTT") + 4
        if connect[level] == 5:
            return self.request.sendall(b"\x20\2\0\1")
        if self.server.takes_any_will:
            connect[level + 1] &= ~0b111000
        with socket.create_connection(("127.0.0.1", self.server.behind)) as broker:
            broker.sendall(connect)
            back = threading.Thread(target=self.relay, args=[broker, self.request])
            back.start()
            self.relay(self.request, broker)
            return back.join()

    def relay(self, source, target):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data)
        with contextlib.suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)


@pytest.fixture(params=WAYS)
def link_to(request):
    with contextlib.ExitStack() as stack:

        def link_to(broker, **options):
            if not request.param.startswith("only"):
                return Mqtt(broker.url, version=request.param, **options)
            front = stack.enter_context(
                socketserver.ThreadingTCPServer(("127.0.0.1", 0), OldBroker)
            )
            front.behind, front.takes_any_will = broker.port, "will" in request.param
            threading.Thread(target=front.serve_forever, args=[0.01]).start()
            stack.callback(front.shutdown)
            return Mqtt(f"127.0.0.1:{front.server_address[1]}", **options)

        yield link_to


@pytest.mark.parametrize(
    ("lines", "qos", "used", "said"),
    [
        (["retain_available false"], 1, 1, ["no retained messages"]),
        (["max_qos 0"], 1, 0, ["messages go at QoS 0"]),
        (["max_qos 0"], 0, 0, []),
        (["max_qos 1"], 2, 1, ["messages go at QoS 1"]),
        (["max_qos 0", "retain_available false"], 2, 0, ["no retained", "go at QoS 0"]),
    ],
)
def test_a_run_adapts_to_the_broker_says_so_and_loses_nothing(
    mosquitto, link_to, lines, qos, used, said
):
    broker = mosquitto(*lines)
    peer = broker.peer()
    run = dwellsim.run(ticking(2, 30), link=link_to(broker), settings={"mqtt.qos": qos})
    until(lambda: peer.on("status")[-2:] == ["online", "offline"] and len(sequences(peer)) == 2)
    assert list(sequences(peer).values()) == [list(range(30))] * 2
    of_readings = zip(peer.messages, peer.details, strict=True)
    assert {each for (topic, _), (each, _) in of_readings if "/sensors/" in topic} == {used}
    notes = run.summary.get("notes", [])
    assert len(notes) == len(said) and all(part in " ".join(notes) for part in said)


def test_the_will_stands_on_a_broker_with_no_retain_and_only_qos_0(mosquitto, link_to):
    broker = mosquitto("max_qos 0", "retain_available false")
    peer = broker.peer("+/+/status")

    def fail(reading):
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        dwellsim.run(ticking(1, 3), link=link_to(broker), on_reading=fail)
    until(lambda: peer.on("status")[-2:] == ["online", "offline"])


def test_readings_that_are_to_be_retained_are_refused_where_none_can_be(mosquitto, link_to):
    link = link_to(mosquitto("retain_available false"))
    with pytest.raises(
        dwellsim.RunError, match=r"keeps no retained messages.*'mqtt.retain': False"
    ):
        dwellsim.run(ticking(1, 3), link=link, settings={"mqtt.retain": True})


@pytest.mark.parametrize("qos", [0, 1])
def test_a_packet_that_is_too_large_fails_the_run_with_advice_that_works(mosquitto, link_to, qos):
    broker, home = mosquitto("max_packet_size 150"), flat(DAY, HOME)
    advice = re.escape(
        "leave out Mqtt(home_assistant=), give settings={'mqtt.payload': 'value'}, "
        "give settings={'mqtt.activities': False}"
    )
    with pytest.raises(dwellsim.RunError, match=f"on homeassistant/.*max_packet_size.*{advice}"):
        dwellsim.run(home, link=link_to(broker, home_assistant=True), settings={"mqtt.qos": qos})
    advised = {"mqtt": {"qos": qos, "payload": "value", "activities": False}}
    peer = broker.peer("+/+/sensors/#")
    run = dwellsim.run(home, link=link_to(broker), settings=advised)
    until(lambda: len(peer.messages) == run.summary["readings"] > 0)


def test_the_options_in_that_advice_work_for_a_replay_too(mosquitto):
    run = dwellsim.run(flat(DAY, HOME), settings={"mqtt.retain": True})
    url = mosquitto("max_packet_size 150", "retain_available false").url
    command = [sys.executable, "-m", "dwellsim", "replay", run.path, "--mqtt", url, "--no-retain"]
    done = subprocess.run([*command, "--payload", "value", "--no-activities"], capture_output=True)
    assert done.returncode == 0 and b"keeps no retained messages" in done.stdout


def test_readings_that_cannot_fit_are_refused_before_a_folder_is_made(mosquitto):
    link = Mqtt(mosquitto("max_packet_size 120").url, version="3.1.1")
    with pytest.raises(dwellsim.RunError, match=r"up to 120 bytes, and one on .*/sensors/s0 has"):
        dwellsim.run(ticking(1, 3), link=link, out="refused")
    assert not Path("refused").exists()


@pytest.mark.parametrize("length", [0, 120, 121, 122, 16_376, 16_378, 16_379])
def test_the_size_of_a_packet_is_exact(length):
    whole = framed(0x32, field("é") + b"\0\1" + b"\0" + b"x" * length)
    assert publish_bytes("é", "x" * length, 1, "5") == len(whole)


@pytest.mark.parametrize(
    ("line", "cause"),
    [("message_size_limit 50", "sensors/s0.*too large"), ("acl_file {rules}", "Not authorized")],
)
def test_by_default_messages_that_mosquitto_would_drop_in_silence_fail_the_run(
    mosquitto, line, cause
):
    Path("rules").write_text("topic read #\n")
    broker = mosquitto(line.format(rules=Path("rules").absolute()))
    with pytest.raises(dwellsim.RunError, match=cause):
        dwellsim.run(ticking(1, 3), link=Mqtt(broker.url))


@pytest.mark.parametrize("version", ["3.1.1", "5"])
def test_a_brokers_shorter_keep_alive_is_used(mosquitto, version):
    broker = mosquitto("max_keepalive 10")
    assert dwellsim.run(ticking(1, 3), link=Mqtt(broker.url, version=version)).complete
    assert ", k10)" in broker.log.read_text()


def test_home_assistant_gets_states_after_it_has_subscribed_though_none_is_retained(
    mosquitto, monkeypatch
):
    monkeypatch.setattr(publisher, "_REPEATS_S", [0.05 * n for n in range(1, 1_000)])

    def react(peer, topic, text):  # it subscribes only once the first states have gone by
        if topic.endswith("front-contact/config"):
            config = json.loads(text)
            topics = [(config[key], 0) for key in ("state_topic", "availability_topic")]
            threading.Timer(0.2, peer.client.subscribe, [topics]).start()

    broker = mosquitto("retain_available false")
    peer = broker.peer("homeassistant/#", react=react)
    link = Mqtt(broker.url, home_assistant=True, max_rate=0)
    with link.connected(dwellsim.run(flat("wait(1);", HOME)).info) as bridge:

        def has_both():
            bridge.session.wait(0, 1, lambda: False)
            return "OFF" in peer.on("states/front/contact") and "online" in peer.on("home/status")

        until(has_both)


def test_a_forecast_follows_and_alerts_on_a_broker_with_only_qos_0(mosquitto, link_to):
    broker, said = mosquitto("max_qos 0", "retain_available false"), []
    peer = broker.peer("alerts")
    scenario = dwellsim.load(ticking(1, 1))
    with subscribed(link_to(broker, notify=said.append), scenario, {}) as follower:
        follower.publish("alerts", "crowded")
    until(lambda: peer.on("alerts") == ["crowded"])
    assert len(said) == 1 and "messages go at QoS 0" in said[0]


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({}, "give settings={'mqtt.activities': False"),
        ({"home_assistant": True}, "leave out Mqtt.home_assistant="),
    ],
)
def test_a_forbidden_topic_is_named_with_the_option_that_avoids_it(mosquitto, options, advice):
    Path("rules").write_text("topic readwrite dwellsim/#\n")
    url, home = mosquitto(f"acl_file {Path('rules').absolute()}").url, flat(DAY, HOME)
    with pytest.raises(dwellsim.RunError, match=f"Not authorized.*publish there, or {advice}"):
        dwellsim.run(home, link=Mqtt(url, **options))
    assert dwellsim.run(home, link=Mqtt(url), settings={"mqtt.activities": False}).complete


def test_a_refusal_is_heard_though_the_broker_hangs_up_in_a_burst(mosquitto, monkeypatch):
    """Mosquitto refuses one message and hangs up at the next. Slow writes make a later one fail."""

    def send_slowly(sock, data, send=socket.socket.send):
        time.sleep(0.02)
        return send(sock, data)

    Path("rules").write_text("topic readwrite dwellsim/#\n")
    link = Mqtt(mosquitto(f"acl_file {Path('rules').absolute()}").url, home_assistant=True)
    monkeypatch.setattr(socket.socket, "send", send_slowly)
    with pytest.raises(dwellsim.RunError, match=r"homeassistant/.*Not authorized.*publish there"):
        dwellsim.run(flat(DAY, HOME), link=link)


def test_a_broker_that_takes_too_few_clients_is_said_to(mosquitto):
    link = Mqtt(mosquitto("max_connections 3").url, client_per_sensor=True)
    with pytest.raises(
        dwellsim.RunError, match=r"of our 6 clients\. Leave out Mqtt\(client_per_sensor="
    ):
        dwellsim.run(ticking(5, 1), link=link)
