"""Edits to a run that is going on, and running its folder again."""

from itertools import pairwise

import pytest

import dwellsim
from dwellsim.devs import HOUR, MINUTE, SECOND
from dwellsim.export.formats import export
from dwellsim.export.report import report
from dwellsim.messages.tables import TABLES
from dwellsim.scenario.edits import MovePerson
from tests.brokers import until
from tests.homes import FLAT, HOME, flat, one, rows, seconds, write
from tests.steered import PATIENCE_S, done, steered


def person(do, name, at=None, **more):
    return {"do": f"{do}_person", "name": name, **({"at": at} if at else {}), **more}


def device(section, name, **spec):
    return {"do": "add_device", "section": section, "name": name, "spec": spec}


def failure(name, **more):
    return {"do": "fail_sensor", "name": name, **more}


def edited(scenario, *steps, **options):
    """A number is a step of that length, and anything else an edit. Then it plays to its end."""
    with steered(scenario, **options) as (steering, result):
        for step in steps:
            if isinstance(step, int):
                done(steering.step(step))
            else:
                assert done(steering.edit(step)) == steering.now
        steering.play()
        run = result()
    assert steering.watcher.rows == {k: n for k, n in run.summary["rows"].items() if n}
    assert_same(dwellsim.run(run.path), run)
    return run


def assert_same(first, second):
    for name, columns in TABLES.items():
        order = [(column, "ascending") for column in columns.types]
        assert first.table(name).sort_by(order).equals(second.table(name).sort_by(order)), name


def incidents(run, *kinds):
    query = "SELECT t(start_time), kind, subject FROM incidents ORDER BY ALL"
    return [row for row in seconds(run, query) if row[1] in kinds]


EDITED = ("joined", "moved", "removed", "installed", "dropout", "stuck")
LAMP = {"rule": {"type": "rule", "input": "hall_motion", "works": "hall_light"}}


def test_every_kind_of_edit_to_a_home_has_its_effect_and_leaves_the_past_alone():
    run = edited(
        "apartment",
        7 * HOUR,
        person("add", "carl", [2, 7], script="repeat(20) { goto(fridge); goto(study); }"),
        device("sensors", "hall_air", type="co2", room="hall"),
        10 * MINUTE,
        MovePerson(name="ben", at=(2, 7)),
        failure("kitchen_motion"),
        device("actuators", "radiator", type="heater", room="bath"),
        device("nodes", "porch", models=LAMP),
        5 * MINUTE,
        person("remove", "ada"),
        duration="10h",
    )
    first, second, third = 25_200, 25_800, 26_100
    assert incidents(run, *EDITED) == [
        (first, "installed", "hall_air"),
        (first, "joined", "carl"),
        (second, "dropout", "kitchen_motion"),
        (second, "installed", "porch"),
        (second, "installed", "radiator"),
        (second, "moved", "ben"),
        (third, "removed", "ada"),
    ]
    assert [edit["at_s"] for edit in run.info["edits"]] == [first] * 2 + [second] * 4 + [third]
    assert run.info["edits"][-1] == {"at_s": third, "do": "remove_person", "name": "ada"}
    assert "hall_air" in run.info["sensors"] and "radiator" in run.info["actuators"]
    plain = dwellsim.run("apartment", duration="10h")
    for table in ("readings", "positions"):
        query = f"FROM {table} WHERE t(time) < {first} ORDER BY ALL"
        assert seconds(run, query) == seconds(plain, query)

    assert first <= min(rows(run, "readings", "time", cause="carl")) < first + 1
    assert first <= min(rows(run, "readings", "time", sensor="hall_air")) < first + 1
    assert one(run, "SELECT t(appears) FROM entities WHERE entity = 'hall_air'") == first
    assert max(rows(run, "readings", "time", sensor="kitchen_motion")) < second
    assert min(rows(run, "signals", "time", node="porch")) >= second
    assert max(rows(run, "readings", "time", cause="ada")) < third + 35
    assert max(rows(run, "positions", "time", "away", agent="ada"))[1]
    assert one(run, "SELECT max(t(end_time)) FROM activities WHERE agent = 'ada'") == third

    assert "hall_air" in report(run).read_text(encoding="utf-8")
    export(run, "casas", "log.txt")


def test_a_run_without_a_duration_does_not_wait_for_a_newcomer_who_goes_on_for_ever():
    endless = person("add", "bo", [3, 2], script="repeat { goto(sink); wait(1h); goto(sofa); }")
    run = edited("starter", HOUR, endless, HOUR, person("move", "ada", [6, 2]), failure("bed_mat"))
    assert run.summary["ended_by"] == "scripts"
    assert run.summary["people"]["bo"]["script_ended_s"] is None


def test_removing_the_last_person_with_a_script_ends_such_a_run():
    run = edited("starter", HOUR // 2, person("remove", "ada"))
    assert run.summary["simulated_s"] < 1_835
    assert max(rows(run, "positions", "time", "away"))[1]


def test_a_crowd_and_its_radios_can_be_edited():
    run = edited(
        "hotspot",
        20 * SECOND + 300,
        person("add", "ada", [70, 70], script="wait(5); goto(150, 150);"),
        device("radios", "own", type="wifi", carrier="ada", send={"every": "1s"}),
        device("radios", "booster", type="wifi", hub=True, at=[10, 10], channel=6),
        10 * SECOND,
        person("move", "walker7", [10, 12]),
        person("remove", "walker8"),
        device("radios", "spare", type="wifi", carrier="walker9"),
        duration="1min",
    )
    assert 20 < min(rows(run, "packets", "time", source="own")) < 22
    assert min(rows(run, "links", "time", hub="booster")) > 20
    assert "booster" in run.info["radios"]
    places = sorted(rows(run, "positions", "time", "x", "y", agent="walker7"))
    [(before, after)] = [(a, b) for a, b in pairwise(places) if abs(a[1] - b[1]) > 5]
    assert after[0] - before[0] == pytest.approx(1e-6, abs=1e-7) and 31 <= after[0] < 33
    assert after[1:] == pytest.approx((10, 12), abs=0.3)
    gone, away = max(rows(run, "positions", "time", "away", agent="walker8"))
    assert away and 31 <= gone < 33
    assert max(rows(run, "packets", "time", source="phone8")) < gone
    assert run.summary["crowds"]["walker"]["overcome"] == 0


def test_an_evacuation_can_be_edited_while_the_fire_burns():
    run = edited(
        "office-fire",
        25 * SECOND,
        failure("kitchen_smoke"),
        device("sensors", "second_smoke", type="smoke", room="kitchen"),
        person("add", "vi", [20, 8], script="wait(30); leave(east_exit);"),
        40 * SECOND,
        person("remove", "staff3"),
        person("move", "staff4", [54, 8]),
    )
    assert run.summary["ended_by"] == "empty"
    assert rows(run, "readings", "text", sensor="kitchen_smoke") == []
    assert rows(run, "packets", "payload", source="detector.second_smoke")[0] == "second_smoke"
    assert run.summary["crowds"]["staff"]["left"] == 89


def test_readings_go_by_radio_only_once_their_sensor_has_one():
    run = edited(
        flat("goto(shower); wait(60);"),
        30 * SECOND,
        device("radios", "hub", type="zigbee", hub=True, at="bath"),
        device("radios", "stick", type="zigbee", sensors="M1"),
    )
    delays = seconds(run, "SELECT t(time) > 30, received > time FROM readings")
    assert set(delays) == {(False, False), (True, True)}


def test_someone_may_join_the_only_person_of_a_script_that_names_nobody():
    write("day.ail", "wait(60);")
    run = edited(flat(), SECOND, person("add", "bo", [3, 2]), script="day.ail")
    assert run.summary["people"]["ada"]["script_ended_s"] == 60


REFUSED = [
    ({"do": "fly"}, 'edit: there is no edit named "fly"'),
    (person("move", "ada"), "edit: at is missing."),
    (person("move", "adda", [1, 2]), 'no person named "adda". Did you mean "ada"?'),
    (person("move", "ada", [50, 2]), "edit: ada cannot be put there"),
    (person("add", "ada", [1, 2]), 'people has a "ada" already'),
    (person("add", "bo", [1, 2], script="ada.ail"), "script:1:"),
    (person("add", "bo", [1, 2], script="goto(frige);"), "script:1:6: there is no object"),
    (person("add", "bo", [1, 2], script="repeat { goto(bed); }"), "goes round and round"),
    (failure("nose"), 'no sensor named "nose"'),
    (failure("pir", fault="noise"), "noise needs a size"),
    (device("sensors", "new", type="motion", room="attic"), 'no room named "attic"'),
    (
        device("sensors", "new", type="presence", rect=[1, 1.5, 3.5, 1], walkable=False),
        "would change the positions",
    ),
]


def test_a_bad_edit_is_refused_in_plain_words_and_the_run_goes_on_untouched():
    home = flat("goto(fridge); goto(bed); wait(60);", HOME)
    with steered(home) as (steering, result):
        done(steering.step(30 * SECOND))
        for edit, words in REFUSED:
            with pytest.raises(dwellsim.InputError) as caught:
                done(steering.edit(edit))
            assert words in str(caught.value) and "/dwellsim-" not in str(caught.value)
        steering.play()
        run = result()
    assert run.info["edits"] == [] and len(steering.watcher.worlds) == 1
    assert_same(dwellsim.run(home), run)


def test_nobody_is_removed_twice():
    with steered("hotspot") as (steering, _):
        done(steering.edit(person("remove", "walker1")))
        with pytest.raises(dwellsim.InputError, match="walker1 has been removed already"):
            done(steering.edit(person("remove", "walker1")))


def test_a_linked_run_hears_its_broker_while_paused_and_keeps_it_through_edits(mosquitto):
    broker = mosquitto()
    peer, home = broker.peer(), flat("lie_still(60); goto(shower);", FLAT)
    rule = {"type": "rule", "input": {"topic": "hall/button"}, "works": "fan"}
    with steered(home, link=dwellsim.Mqtt(broker.url)) as (steering, result):

        def has_input():
            return steering.watcher.simulator.next_time == steering.now

        def send(topic):
            peer.publish(topic, "ON")
            return done(steering.call(has_input))

        done(steering.step(SECOND + 7))
        until(lambda: send("dwellsim/home/actuators/bath_light/set"))
        done(steering.edit(device("sensors", "pir", type="motion", room="bath")))
        done(steering.step(SECOND))
        done(steering.edit(device("actuators", "fan", type="fan", room="bath")))
        done(steering.edit(device("nodes", "box", models={"rule": rule})))
        done(steering.step(SECOND))
        until(lambda: send("hall/button"))
        steering.play()
        run = result()
    assert peer.until_offline().on("actuators/bath_light")[:2] == ["OFF", "ON"]
    assert peer.on("actuators/fan")[-1] == "1" and peer.on("/pir")
    assert_same(dwellsim.run(run.path, inputs=run.path), run)


def test_a_run_with_an_outside_simulator_refuses_edits(ns3):
    with steered("hotspot", cosim=ns3, settings={"people": 2}) as (steering, _):
        refusal = steering.edit(person("remove", "walker1")).exception(PATIENCE_S)
    assert isinstance(refusal, dwellsim.InputError) and "outside simulator" in str(refusal)
