"""Forecasts from a twin, a stored run and a broker: what they see, say and do."""

import csv
import json
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import dwellsim
from dwellsim.cli.commands import app
from dwellsim.live import subscriber
from dwellsim.study.findings import read_findings
from dwellsim.study.forecast import learning
from tests.brokers import until

# One wave walks 30 m to a gate that passes 0.65 people a second, so that most of it must queue.
HALL = """\
name: hall
duration: 100s
plan:
  rooms:
    way: {rect: [0, 0, 30, 3]}
    lobby: {rect: [30, 0, 5, 5]}
  doors:
    entry: {at: [0, 1.5], width: 3}
    mouth: {at: [30, 1.5], width: 3}
    gate: {at: [35, 1.25], width: 0.5}
    side: {at: [32.5, 5], width: 3}
crowds:
  guest:
    count: 40
    in: entry
    waves: {first: FIRST, every: 1h, size: 40}
    speed: 1
    movement: leave
    to: gate
    on: {open: {movement: leave, to: side}}
sensors:
  way_count: {type: counter, room: way, period: 2s}
  lobby_count: {type: counter, room: lobby, period: 2s}
alerts:
  open: {topic: "{base}/open", again: true}
forecast:
  horizon: 40s
  interval: 20s
  copies: 3
  patterns:
    crush: {crowded: {in: [lobby], people: 20}, countermeasure: {topic: "{base}/open"}}
"""
# The forecaster expects the wave some time in the next day, and in the building it comes at 21 s.
MODEL, BUILDING = HALL.replace("FIRST", "exponential(1d)"), HALL.replace("FIRST", "21s")


def saved(name, text):
    Path(name).write_text(text)
    return name


def rows(folder, name="forecasts.csv"):
    with Path(folder, name).open() as file:
        return list(csv.DictReader(file))


def column(folder, name, file="forecasts.csv"):
    return [float(row[name]) for row in rows(folder, file)]


@pytest.fixture(scope="module")
def replayed(tmp_path_factory):
    """The building's run, the forecaster's scenario, and its forecasts of that run."""
    folder = tmp_path_factory.mktemp("hall")
    run = dwellsim.run(saved(folder / "real.yaml", BUILDING), seed=5, out=folder / "run")
    model = saved(folder / "model.yaml", MODEL)
    return run, model, dwellsim.forecast(model, source=run.path, out=folder / "out")


def test_a_wave_that_only_the_readings_tell_of_is_foreseen_with_its_time_and_place(replayed):
    run, _, found = replayed
    crowded = """SELECT epoch(time) - epoch(TIMESTAMPTZ '2020-01-01 00:00Z') AS s FROM positions
        WHERE x > 30 AND NOT away GROUP BY time HAVING count(*) >= 20 ORDER BY s"""
    seconds = run.sql(crowded)["s"].to_pylist()
    before, warned = rows(found.path)[:2]
    assert seconds[0] > 50 and (before["copies_within"], warned["copies_within"]) == ("0", "1")
    assert (warned["place"], warned["climatology_within"]) == ("lobby", "0")
    expected = datetime.fromisoformat(warned["expected"]) - run.start
    assert expected.total_seconds() == pytest.approx(seconds[0], abs=12)
    at_end = [float(made + 40 in seconds) for made in (20, 40, 60)]
    assert column(found.path, "at_end", "outcomes.csv") == at_end != [0, 0, 0]


def test_the_scores_are_the_mean_squares_of_what_was_said_and_what_happened(replayed):
    found = replayed[2]
    happened, held = (np.array(column(found.path, n, "outcomes.csv")) for n in ("at_end", "held"))
    said = np.array(column(found.path, "copies_at_end")[:3])
    shown = {row[0]: float(row[3]) for row in found.findings.tables[0].rows}
    assert shown["copies"] == pytest.approx(np.mean((said - happened) ** 2), abs=1e-3)
    assert shown["persistence"] == pytest.approx(np.mean((held - happened) ** 2), abs=1e-3)
    assert shown["base rate"] == pytest.approx(happened.var(), abs=1e-3)


def test_forecasts_are_the_same_without_the_seed_and_with_no_table_but_readings(replayed):
    run, model, found = replayed
    shutil.copytree(run.path / "readings", "log/readings")
    parts = {"readings": run.info["parts"]["readings"]}
    saved("log/run.json", json.dumps(run.info | {"seed": 77, "parts": parts}))
    blind = dwellsim.forecast(model, source="log", settings={"seed": 78}, out="blind")
    assert rows(blind.path) == rows(found.path)
    assert len(rows(blind.path, "outcomes.csv")) == 3  # by the lobby's own counter


def test_a_twin_shows_the_forecaster_no_more_than_its_stored_readings_do():
    scenario = saved("waves.yaml", HALL.replace("FIRST", '"uniform(0s, 40s)"'))
    run = dwellsim.run(scenario, seed=3, duration="60s")
    twin = dwellsim.forecast(scenario, seed=3, duration="60s", countermeasure=False)
    assert rows(twin.path) == rows(dwellsim.forecast(scenario, source=run.path).path)


def test_the_countermeasure_averts_the_crush_in_the_twin():
    found = dwellsim.forecast(saved("hall.yaml", BUILDING), seed=1, copies=2)
    _, without, helped, *_ = found.findings.tables[0].rows[0]
    assert float(helped) == 0 < float(without)
    assert not any("made no difference" in note for note in found.findings.notes)


def test_a_countermeasure_that_nothing_listens_to_is_pointed_out():
    deaf = saved("deaf.yaml", BUILDING.replace('open", again', 'opn", again'))
    found = dwellsim.forecast(deaf, seed=1, copies=2, duration="60s")
    assert any("made no difference" in note for note in found.findings.notes)


def test_a_building_on_a_broker_is_warned_and_obeys(mosquitto):
    broker = mosquitto()
    peer, words = broker.peer("dwellsim/hall/forecasts/#"), []
    options = {"mqtt": broker.url, "copies": 2, "countermeasure": True, "out": "out"}
    options |= {"on_progress": lambda share, said: words.append(said), "duration": "40s"}

    def hold_on(reading):  # at the end of an interval, until the forecaster has had its say
        if reading.sensor == "way_count" and 42_000_000 <= reading.time < 44_000_000:
            forecasting.result(60)

    with ThreadPoolExecutor() as pool:
        forecasting = pool.submit(dwellsim.forecast, saved("model.yaml", MODEL), **options)
        until(lambda: words or forecasting.done())
        building = saved("real.yaml", BUILDING)
        run = dwellsim.run(building, link=dwellsim.Mqtt(broker.url), speed=100, on_reading=hold_on)
    until(lambda: peer.on("/crush/alert"), 10)
    alert = json.loads(peer.on("/crush/alert")[0])
    assert (alert["state"], alert["place"], alert["probability"]) == ("alert", "lobby", 1)
    assert "ALERT crush at lobby: 100%" in words[-1]
    assert run.summary["crowds"]["guest"]["exits"]["side"] > 30


def test_a_motion_events_today_with_repeats_nonsense_and_a_silence_is_followed(mosquitto):
    broker, words = mosquitto(), []
    peer, day = broker.peer("dwellsim/hall/forecasts"), datetime.fromisoformat("2031-05-06T00:00Z")

    def say(second, value=0):
        time = (day + timedelta(seconds=second)).isoformat()
        peer.publish("dwellsim/hall/sensors/way_count", json.dumps({"time": time, "value": value}))

    def on_progress(share, said):
        words.append(said)
        if said.startswith("waiting"):
            for second in (0, 8, 8, 4, 10**7, 18):
                say(second)
            say(19, "many")
            peer.publish("dwellsim/hall/sensors/way_count", b'{"value": \xff')

    options = {"copies": 2, "duration": "40s", "speed": 100, "on_progress": on_progress}
    found = dwellsim.forecast(saved("model.yaml", MODEL), mqtt=broker.url, **options)
    made = [(row["time"], row["stale"]) for row in rows(found.path)]
    assert made == [("2031-05-06T00:00:20+00:00", "0"), ("2031-05-06T00:00:40+00:00", "1")]
    counts = found.findings.tables[-1]
    expected = {"on time": "4", "repeated": "1", "from the future": "1", "unreadable": "2"}
    assert dict(zip(counts.columns, counts.rows[0], strict=True)) == expected
    assert "STALE INPUT" in words[-1]
    until(lambda: peer.on("/forecasts") == ["fresh", "stale"])


def test_neither_an_unset_clock_nor_a_brokers_restart_stops_it_but_the_buildings_end_does(
    mosquitto, monkeypatch
):
    monkeypatch.setattr(subscriber, "OFFLINE_GRACE_S", 1)
    broker, words, zero = mosquitto(), [], datetime.fromisoformat("2031-05-06T00:00Z")

    def say(sensor, time):
        text = json.dumps({"time": time.isoformat(), "value": 0})
        peer.publish(f"dwellsim/hall/sensors/{sensor}", text)

    link = dwellsim.Mqtt(broker.url, notify=words.append)
    options = {"mqtt": link, "copies": 2, "on_progress": lambda share, said: words.append(said)}
    options |= {"settings": {"sensors.door": {"type": "contact", "door": "gate"}}}
    with ThreadPoolExecutor() as pool:
        forecasting = pool.submit(
            dwellsim.forecast, saved("model.yaml", MODEL), duration="1min", **options
        )
        until(lambda: words or forecasting.done())
        peer = broker.peer()
        say("door", datetime.fromisoformat("1970-01-01T00:00Z"))
        say("way_count", zero)
        say("lobby_count", zero)
        until(lambda: "starting the copies" in words, 10)
        peer.publish("dwellsim/hall/status", "offline").wait_for_publish()  # the last will
        broker.stop()
        until(lambda: any("gone" in each for each in words), 10)
        broker.start()
        until(lambda: "The broker is back." in words, 10)
        peer = broker.peer()
        say("way_count", zero + timedelta(seconds=20))
        peer.publish("dwellsim/hall/status", "offline")
        found = forecasting.result(30)
    assert [row["time"] for row in rows(found.path)] == ["2031-05-06T00:00:20+00:00"]
    assert "It ended because the building said that it is offline." in found.findings.notes


def test_an_imported_log_is_read_whatever_its_properties_are_called_and_the_rest_is_counted():
    lines = [f"2020-01-01 00:00:{second:02}.0 way_count 3" for second in range(0, 60, 2)]
    saved("log.txt", "\n".join([*lines, "2020-01-01 00:00:59.0 way_count broken"]))
    assert CliRunner().invoke(app, ["import", "log.txt", "--out", "log"]).exit_code == 0
    found = dwellsim.forecast(saved("model.yaml", MODEL), source="log", copies=2)
    counts = found.findings.tables[-1]
    assert (counts.columns, counts.rows) == (["on time", "unreadable"], [["30", "1"]])
    assert 'No usable reading came from 1 of the sensors, such as "lobby_count".' in (
        found.findings.notes
    )


def test_co2_that_the_model_did_not_expect_is_seen_coming_past_its_limit():
    office = """\
duration: 30min
plan: {rooms: {office: {rect: [0, 0, 4, 4]}}, doors: {out: {at: [0, 2]}}}
people: {ada: {at: office, script: "wait(1h);"}}
sensors: {air: {type: co2, room: office, period: 1min}}
forecast:
  {horizon: 10min, interval: 5min, copies: 2, patterns: {stuffy: {reading: {air: {above: 610}}}}}
"""
    # For ten minutes there are visitors, whom the forecaster's scenario does not have.
    visitors = "crowds: {visitor: {count: 2, movement: leave, after: 9min}}"
    run = dwellsim.run(saved("real.yaml", office + visitors))
    saved("office.yaml", office)
    found = dwellsim.forecast("office.yaml", source=run.path)
    happened = column(found.path, "within", "outcomes.csv")
    assert column(found.path, "held", "outcomes.csv")[1] == 0 and happened[1] == 1
    assert column(found.path, "copies_within")[1:4] == happened[1:]
    assert not any(column(found.path, "climatology_within")[:4])


def test_the_stations_that_will_be_empty_are_told_from_the_others():
    town = """\
duration: 30min
fleet:
  spaces: {town: {latitude: 47, longitude: 15}}
  subspaces:
    bay: {count: 40, seats: 4, sensors: {parked: {fuses: bike.lock, by: count, period: 1min}}}
  things:
    bike: {count: 40, stay: exponential(2h), sensors: {lock: {failure: 0}}}
forecast: {horizon: 10min, interval: 10min, copies: 6, patterns: {no_bikes: {empty: bay}}}
"""
    run = dwellsim.run(saved("town.yaml", town), seed=2)
    found = dwellsim.forecast("town.yaml", source=run.path)
    brier = {row[0]: float(row[3]) for row in found.findings.tables[0].rows}
    assert brier["copies"] < brier["climatology"] / 2


def test_a_predictor_learned_from_a_folder_of_runs_is_plain_data_that_works_again(replayed):
    run, model, _ = replayed
    for copy in range(10):
        shutil.copytree(run.path, f"past/{copy}")
    options = {"source": run.path, "copies": 2, "duration": "60s"}
    first = dwellsim.forecast(model, learn="past", out="first", **options)
    assert json.loads(Path("first/predictor.json").read_text())["examples"] == 30
    happened = column(replayed[2].path, "at_end", "outcomes.csv")
    assert np.round(column("first", "learned_at_end")).tolist() == happened
    assert any("had the seed of the source" in note for note in first.findings.notes)
    assert rows(dwellsim.forecast(model, predictor="first", **options).path) == rows("first")

    with pytest.raises(dwellsim.InputError, match="differs in its horizon"):
        dwellsim.forecast(model, predictor="first", settings={"forecast.horizon": "1min"})
    looping = json.loads(Path("first/predictor.json").read_text())
    looping["forests"]["crush"][0]["left"][0] = 0
    with pytest.raises(dwellsim.InputError, match="damaged"):
        dwellsim.forecast(model, predictor=saved("loop.json", json.dumps(looping)))


def test_stored_trees_predict_what_scikit_learn_does():
    features = np.random.default_rng(0).random((60, 4), np.float32)
    forest = learning.fitted(features, (features[:, :2] > 0.5).astype(float))
    ours = np.mean([tree.predict(features) for tree in learning.trees_of(forest)], axis=0)
    assert pytest.approx(forest.predict(features), abs=1e-4) == ours.T


def test_without_scikit_learn_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    with pytest.raises(dwellsim.InputError, match=r"pip install .*\[learn\]"):
        dwellsim.forecast(saved("hall.yaml", MODEL), learn_seeds=2)


def test_an_interrupted_forecast_leaves_its_findings_in_the_folder_that_it_was_given():
    def interrupt(share, words):
        if share:
            raise KeyboardInterrupt

    Path("out").mkdir()
    saved("out/.job", "mine")
    with pytest.raises(KeyboardInterrupt):
        dwellsim.forecast(saved("hall.yaml", MODEL), out="out", on_progress=interrupt)
    assert "It was stopped by hand." in read_findings(Path("out")).notes and len(rows("out")) == 1
    with pytest.raises(dwellsim.RunError, match="never overwritten"):
        dwellsim.forecast("hall.yaml", out="out")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"copies": 10**6}, "from 2 to 2,000"),
        ({"duration": "5s"}, "shorter than the interval"),
        ({"settings": {"forecast.horizon": "50s"}}, "whole number of intervals"),
        ({"settings": {"forecast.patterns.crush.crowded.in": "loby"}}, 'Did you mean "lobby"'),
        ({"settings": {"forecast.patterns.crush.empty": "bay"}}, "give one of"),
        ({"settings": {"sensors": ""}}, "no sensor to go by"),
        ({"duration": "5s", "mqtt": "127.0.0.1:1"}, "shorter than the interval"),
        ({"speed": 5}, "followed on a broker"),
        ({"settings": {"forecast.patterns.odd.reading.way_count": "high"}}, "can never hold"),
        ({"predictor": "hall.yaml"}, "this is not a predictor"),
    ],
)
def test_bad_input_is_refused_before_a_folder_is_made(options, message):
    with pytest.raises(dwellsim.InputError) as caught:
        dwellsim.forecast(saved("hall.yaml", MODEL), **options)
    assert message in str(caught.value) and not Path("runs").exists()


def test_the_command_shows_what_to_write_in_a_scenario_with_no_patterns():
    done = CliRunner().invoke(app, ["forecast", "pid-plant"])
    assert isinstance(done.exception, dwellsim.InputError)
    assert "forecast:\n  horizon: 5min" in str(done.exception)
