"""Many homes on one broker. A paho client on a real Mosquitto is the judge of what was sent."""

import gc
import json
import signal
from collections import Counter
from contextlib import closing

import pytest
from paho.mqtt import client as paho

import dwellsim
from dwellsim.core.errors import InputError, RunError
from dwellsim.live import connections, shared_link
from dwellsim.nodes.mqtt_spec import MqttSpec
from dwellsim.options.copies import CopiesOptions
from dwellsim.study.copies import sources
from dwellsim.study.copies.meter import LoadMeter
from dwellsim.study.copies.summary import describe_rate
from dwellsim.study.copies.topics import topic_settings
from dwellsim.testing.programs import ProgramsUnderTest
from tests.brokers import Peer, until

HALL = {
    "name": "hall",
    "duration": "5min",
    "plan": {"rooms": {"hall": {"rect": [0, 0, 6, 2]}}},
    "sensors": {
        "motion": {"type": "motion", "room": "hall", "hold": "2s"},
        "meter": {"type": "power", "period": "10s", "on_change": False},
    },
    "people": {"ada": {"at": "hall", "script": "repeat { roam(); wait(uniform(5, 30)); }"}},
}


@pytest.fixture
def broker(mosquitto):
    return mosquitto()


def link_to(broker, **options):
    return dwellsim.Mqtt(broker.url, max_rate=0, **options)


def until_all_offline(peer, count):
    until(lambda: peer.on("/status").count("offline") >= count)


def heard(peer):
    found = ((topic.split("/"), text) for topic, text in peer.messages if "/sensors/" in topic)
    return sorted((int(levels[2]), levels[4], json.loads(text)["seq"]) for levels, text in found)


def rows(copies, query):
    return [tuple(row.values()) for row in copies.sql(query).to_pylist()]


def stored(copies):
    return rows(copies, "SELECT DISTINCT home, sensor, seq FROM readings ORDER BY ALL")


def readings(run):
    return run.sql("SELECT time, sensor, seq, value, text FROM readings ORDER BY ALL")


def test_each_copy_sends_all_its_readings_and_is_a_plain_run_with_its_own_seed(broker):
    peer = broker.peer()
    copies = dwellsim.run_copies(HALL, copies=3, link=link_to(broker), seed=7)
    until_all_offline(peer, 3)
    assert copies.complete and not copies.failures and gc.isenabled()
    assert heard(peer) == stored(copies)
    assert copies.homes["seed"].to_pylist() == [7_000_000, 7_000_001, 7_000_002]
    assert readings(copies.run(2)) == readings(dwellsim.run(HALL, seed=7_000_002))
    assert readings(copies.run(2)) != readings(copies.run(1))
    assert copies.figures.sent == len(peer.messages) == sum(copies.homes["sent"].to_pylist())
    assert readings(dwellsim.run(copies.run(1).path)) == readings(copies.run(1))


def test_a_command_reaches_only_its_home_at_the_time_when_it_came(broker):
    def react(peer, topic, text):
        if topic == "dwellsim/hall/0/sensors/meter" and json.loads(text)["seq"] == 6:
            peer.publish("dwellsim/hall/2/actuators/hall_light/set", "ON")

    peer = broker.peer(react=react)
    options = {"copies": 3, "link": broker.url, "speed": 100, "duration": "150s"}
    copies = dwellsim.run_copies(HALL, **options)
    query = """SELECT home, epoch(time - (SELECT time FROM readings
        WHERE home = 0 AND sensor = 'meter' AND seq = 6)) FROM signals WHERE model = 'outside'"""
    ((home, after_s),) = rows(copies, query)
    assert home == 2 and 0 <= after_s < 80
    until_all_offline(peer, 3)
    states = [peer.on(f"/{home}/actuators/hall_light") for home in range(3)]
    assert states == [["OFF"], ["OFF"], ["OFF", "ON"]]
    assert copies.figures.wall_s >= 1.5 and copies.figures.late_max_s >= 0


def test_a_slow_broker_shows_as_lateness(broker):
    link = dwellsim.Mqtt(broker.url, max_rate=40)
    copies = dwellsim.run_copies(HALL, copies=2, link=link, speed=10_000, duration="3min")
    # The limit lets 40 messages go at once, and the homes' time is over after 18 ms.
    assert copies.figures.late_max_s > (copies.figures.sent - 50) / 40 - 0.1 > 0


def test_generated_homes_are_those_of_a_corpus_however_they_are_asked_for(broker, monkeypatch):
    options = {"residents": 1, "kit": "sparse", "seed": 2, "duration": "9h"}
    corpus = dwellsim.make_homes(count=2, workers=1, out="corpus", **options)
    peer, link = broker.peer(), link_to(broker)
    random = dwellsim.run_copies("random", copies=2, link=link, **options)
    until_all_offline(peer, 2)
    assert heard(peer) == stored(random) == stored(corpus) != []
    assert random.homes["base"].to_pylist() == ["dwellsim/homes/0", "dwellsim/homes/1"]
    generated_again = dwellsim.run_copies("corpus", copies=2, link=link)
    monkeypatch.setattr(sources, "generator_fingerprint", lambda: "of another version")
    from_its_files = dwellsim.run_copies("corpus", copies=2, link=link)
    for copies in (random, generated_again, from_its_files):
        assert readings(copies.run(1)) == readings(corpus.run(1))
        assert copies.homes["area_m2"] == corpus.homes["area_m2"]
    with pytest.raises(InputError, match="has only 2 homes"):
        dwellsim.run_copies("corpus", copies=3, link=link)


def test_a_home_that_a_worker_has_checked_gives_the_same_rows(monkeypatch):
    monkeypatch.setattr(sources, "_HOMES_FOR_A_WORKER", 1)
    source = sources.source_of(CopiesOptions("random", copies=4, link="embedded:0", residents=2))
    with source.preparing():
        made_there = source._ahead[3].result()
        assert source.home(3).scenario is made_there.scenario
    there, here = (dwellsim.run(h.scenario, duration="1d") for h in (made_there, source.home(3)))
    assert there.summary["rows"] == here.summary["rows"]
    assert readings(there) == readings(here)


@pytest.mark.parametrize("homes_for_a_process", [1, 50])
def test_a_subscriber_of_the_embedded_broker_gets_every_reading(homes_for_a_process, monkeypatch):
    monkeypatch.setattr(shared_link, "_HOMES_FOR_A_PROCESS", homes_for_a_process)
    peers = []

    def subscribe(line):
        if line.startswith("Publishing on mqtt://127.0.0.1:"):
            peers.append(Peer(int(line.split(":")[2].partition(",")[0])))

    copies = dwellsim.run_copies(HALL, copies=3, link=dwellsim.Mqtt("embedded:0", notify=subscribe))
    until_all_offline(peers[0], 3)
    peers[0].close()
    assert heard(peers[0]) == stored(copies)


@pytest.mark.parametrize(
    ("given", "key", "expected"),
    [
        ({}, "base", "dwellsim/{scenario}/{home}"),
        ({}, "topic", "{base}/sensors/{sensor}"),
        ({}, "xes_base", "dwellsim-xes/{home}"),
        ({"base": "t/{home}/v1"}, "base", "t/{home}/v1"),
        ({"topic": "house/{room}/{sensor}"}, "topic", "house/{home}/{room}/{sensor}"),
        ({"topic": "h{home}/{sensor}"}, "topic", "h{home}/{sensor}"),
        ({"topic": "smarthome"}, "topic", "smarthome/{home}"),
        ({"topic": "ingest", "payload": "{home} {value}"}, "topic", "ingest"),
    ],
)
def test_a_topic_gets_the_home_unless_the_message_tells_it(given, key, expected):
    assert topic_settings(MqttSpec.model_validate(given))[f"mqtt.{key}"] == expected


def test_the_nodes_of_one_home_do_not_hear_those_of_another(broker):
    peer = broker.peer()
    copies = dwellsim.run_copies("blind", copies=2, link=link_to(broker), duration="40s", seed=0)
    until_all_offline(peer, 2)
    assert peer.on("dwellsim/blind/1/office/blind/angle") and copies.figures.received == 0
    query = "SELECT time, node, model, value FROM signals WHERE node IS NOT NULL ORDER BY ALL"
    assert copies.run(1).sql(query) == dwellsim.run("blind", seed=1, duration="40s").sql(query)


def test_the_home_can_stand_in_the_payload(broker):
    peer = broker.peer()
    settings = {"mqtt.topic": "ingest", "mqtt.payload": '{"home": {home}, "v": {value}}'}
    copies = dwellsim.run_copies(HALL, copies=2, link=link_to(broker), settings=settings)
    until_all_offline(peer, 2)
    homes = Counter(json.loads(text)["home"] for text in peer.on("ingest"))
    assert homes == Counter(home for home, *_ in stored(copies))


def test_home_assistant_is_told_of_each_home_under_other_names(broker):
    peer = broker.peer()
    dwellsim.run_copies(HALL, copies=2, link=link_to(broker, home_assistant=True), duration="1s")
    until_all_offline(peer, 2)
    lights = [json.loads(text) for topic, text in peer.messages if "homeassistant/light/" in topic]
    assert {light["default_entity_id"]: light["command_topic"] for light in lights} == {
        f"light.home_{n}_hall_light": f"dwellsim/hall/{n}/actuators/hall_light/set" for n in (0, 1)
    }


def test_in_zigbee2mqtts_dialect_each_home_has_its_own_bridge(broker):
    def react(peer, topic, text):
        if topic == "zigbee2mqtt/1/bridge/state" and "online" in text:
            peer.publish("zigbee2mqtt/1/hall_light/set", '{"state": "ON"}')

    peer, settings = broker.peer(react=react), {"mqtt.zigbee2mqtt": True}
    link = link_to(broker, wait="0.3s")
    dwellsim.run_copies(HALL, copies=2, link=link, duration="1min", settings=settings)
    until_all_offline(peer, 2)
    lights = [json.loads(peer.on(f"zigbee2mqtt/{n}/hall_light")[-1]) for n in (0, 1)]
    assert [light["state"] for light in lights] == ["OFF", "ON"]
    assert peer.on("zigbee2mqtt/0/motion") and peer.on("zigbee2mqtt/1/motion")


def test_in_lockstep_a_program_gets_all_steps_in_order_and_its_timers(broker):
    def react(peer, topic, text):
        if topic.endswith("/clock"):
            step = json.loads(text)
            if "/1/" in topic and "00:01:17.000000" in step["time"]:
                peer.publish("dwellsim/hall/1/actuators/hall_light/set", "ON")
            wake = {"wake": "2020-01-01T00:01:17+00:00"} if step["step"] == 1 else {}
            peer.publish(f"{topic}/ack", json.dumps({"step": step["step"]} | wake))

    peer = broker.peer("dwellsim/+/+/clock", react=react)
    link = dwellsim.Mqtt(broker.url, lockstep=True)
    copies = dwellsim.run_copies(HALL, copies=3, link=link, duration="2min")
    times = [json.loads(text)["time"] for _, text in peer.messages]
    assert times == sorted(times) and len(times) > 36
    query = "SELECT home, strftime(time, '%M:%S.%f') FROM signals WHERE model = 'outside'"
    assert rows(copies, query) == [(1, "01:17.000001")]


def test_the_clock_for_paho_answers_every_home_and_keeps_each_homes_timers(broker):
    client = paho.Client(paho.CallbackAPIVersion.VERSION2)
    clock, homes = dwellsim.ProgramClock(client, scenario="hall"), set()

    def on_message(client, userdata, message):
        if (home := int(message.topic.split("/")[2])) not in homes:
            homes.add(home)
            topic = f"dwellsim/hall/{home}/actuators/hall_light/set"
            clock.call_later(77 - home, client.publish, topic, "ON")

    client.on_connect = lambda *_: (client.subscribe("+/+/+/sensors/meter"), clock.subscribe())
    client.on_message = on_message
    with closing(ProgramsUnderTest("127.0.0.1", broker.port)) as programs:
        programs.connect(client)
        link = dwellsim.Mqtt(broker.url, lockstep=True)
        copies = dwellsim.run_copies(HALL, copies=3, link=link, duration="2min")
    query = """SELECT home, epoch_us(signals.time) - epoch_us(min(readings.time))
        FROM signals JOIN readings USING (home) WHERE model = 'outside' AND sensor = 'meter'
        GROUP BY home, signals.time ORDER BY home"""
    assert rows(copies, query) == [(0, 77_000_001), (1, 76_000_001), (2, 75_000_001)]


def test_a_program_that_never_answers_ends_all_homes_at_once(broker):
    link = dwellsim.Mqtt(broker.url, lockstep=True, lockstep_timeout_s=0.2)
    with pytest.raises(RunError, match=r"(?s)subscribe to dwellsim/hall/0/clock.*so far are in"):
        dwellsim.run_copies(HALL, copies=3, link=link, out="load")
    assert dwellsim.open_copies("load").homes["status"].to_pylist() == ["incomplete"] * 3


def test_a_home_that_fails_keeps_its_rows_and_the_others_go_on(broker, monkeypatch):
    from dwellsim.live.publisher import Publisher

    publish = Publisher.reading

    def failing(publisher, reading):
        if publisher.topics.home == 1 and (reading.sensor, reading.seq) == ("meter", 9):
            raise ValueError("no good")
        publish(publisher, reading)

    monkeypatch.setattr(Publisher, "reading", failing)
    peer = broker.peer()
    copies = dwellsim.run_copies(HALL, copies=3, link=link_to(broker))
    until_all_offline(peer, 3)
    assert copies.homes["status"].to_pylist() == ["complete", "failed", "complete"]
    assert len(copies.failures) == 1 and "Home 1 (seed 1)" in copies.failures[0]
    assert "no good" in copies.failures[0] and heard(peer) == stored(copies)


def test_an_unmet_expectation_names_its_homes(broker):
    expect = {"lit": {"when": {"motion": "ON"}, "then": {"hall_light": "ON"}, "within": "1s"}}
    copies = dwellsim.run_copies(HALL | {"expect": expect}, copies=2, link=link_to(broker))
    assert copies.complete and [each[:6] for each in copies.failures] == ["Home 0", "Home 1"]


def test_ctrl_c_stores_all_that_was_sent(broker):
    peer, asked = broker.peer(), []

    def interrupt(share, words):
        if "simulated" in words and share and not asked:
            asked.append(signal.raise_signal(signal.SIGINT))

    with pytest.raises(KeyboardInterrupt) as stopped:
        link = link_to(broker)
        dwellsim.run_copies(
            HALL, copies=3, link=link, speed=600, duration="1d", on_progress=interrupt
        )
    copies = stopped.value.copies
    until_all_offline(peer, 3)
    assert "(Ctrl-C)" in copies.caveat() and heard(peer) == stored(copies) != []


def test_a_broker_that_goes_away_leaves_the_rows_so_far(broker, monkeypatch):
    monkeypatch.setattr(connections, "PATIENCE_S", 0.3)
    peer = broker.peer()

    def stop_broker(share, words):
        if "simulated" in words and share:
            broker.stop()

    with pytest.raises(RunError, match=r"(?s)it has been gone for 0.3 s.*so far are in load"):
        options = {"speed": 600, "duration": "1d", "out": "load", "on_progress": stop_broker}
        dwellsim.run_copies(HALL, copies=3, link=broker.url, **options)
    copies = dwellsim.open_copies("load")
    assert not copies.failures and "gone" in copies.caveat()
    assert set(heard(peer)) <= set(stored(copies)) and heard(peer)


def test_lateness_is_given_to_within_two_percent():
    meter = LoadMeter()
    for number in range(1, 1_001):
        meter.add(1, number / 100, number / 1_000)
    assert 0.5 <= meter.late_s(0.5) <= 0.51 and 0.99 <= meter.late_s(0.99) <= 1
    assert (meter.late_max_s, meter.busiest_second) == (1, 100)


@pytest.mark.parametrize(
    ("times_s", "wall_s", "sentence"),
    [
        ([0.1], 0.25, "400 messages a second, for less than a second."),
        ([0.5, 1.1], 1.25, "160 messages a second."),
        ([0.5, 1.1], 4, "50 messages a second, and 100 in the busiest second."),
    ],
)
def test_the_busiest_second_is_never_given_as_below_the_mean_rate(times_s, wall_s, sentence):
    meter = LoadMeter()
    for at_s in times_s:
        meter.add(100, at_s, None)
    assert describe_rate(meter.figures(0, wall_s, 0, 60)) == f"The rate was {sentence}"


def test_a_broker_with_too_few_connections_is_named_and_no_folder_is_made(mosquitto, tmp_path):
    with pytest.raises(RunError, match=r"Lower copies=, or raise its limit"):
        dwellsim.run_copies(HALL, copies=6, link=mosquitto("max_connections 3").url, out="load")
    assert not (tmp_path / "load").exists()
