import shutil

import pytest

import dwellsim
from dwellsim.devs import MINUTE
from dwellsim.export.report import report
from dwellsim.simulators import fire
from tests.homes import all_rows, one, problems, seconds, simulate, write
from tests.steered import done, steered


def corridor(door, **more):
    rooms = {"a": {"rect": [0, 0, 10, 0.5]}, "b": {"rect": [10, 0, 10, 0.5]}}
    return {
        "duration": "40min",
        "plan": {"rooms": rooms, "doors": {"d": {"at": [10, 0.25], "width": 0.5, **door}}},
        "sensors": {"smoke": {"type": "smoke", "at": [15.25, 0.25]}},
        "simulators": {"fire": {"type": "fire", "in": [0.25, 0.25], "at": "10s", "smoke": 0.5}},
        **more,
    }


def alarm(run):
    return one(run, "SELECT t(time) FROM readings WHERE sensor = 'smoke' AND text = 'ALARM'")


def test_smoke_passes_an_open_door_at_its_speed_and_a_shut_one_only_later():
    assert alarm(simulate(corridor({"open": True}))) == 10 + 15 / 0.5
    assert alarm(simulate(corridor({}))) == 10 + 15 / 0.5 + 300


@pytest.mark.parametrize("script", ["wait(100); open(d);", "wait(100); goto(a);"])
def test_someone_who_opens_a_door_or_goes_through_lets_the_smoke_out(script):
    run = simulate(corridor({}, people={"ada": {"at": [10.25, 0.25], "script": script}}))
    assert alarm(run) == pytest.approx(100 + 5 / 0.5, abs=2)


def test_flames_destroy_sensors_and_radios():
    scenario = corridor({"open": True})
    scenario["sensors"]["air"] = {
        "type": "temperature",
        "at": [4.25, 0.25],
        "period": "10s",
        "phase": "0s",
    }
    scenario["radios"] = {
        "hub": {"type": "wifi", "hub": True, "at": [2.25, 0.25]},
        "phone": {"type": "wifi", "at": [19, 0.25], "send": {"every": "1s"}},
    }
    run = simulate(scenario)
    destroyed = dict(
        seconds(run, "SELECT subject, t(start_time) FROM incidents WHERE kind = 'destroyed'")
    )
    assert (destroyed["hub"], destroyed["air"]) == (10 + 2 / 0.02, 10 + 4 / 0.02)
    assert one(run, "SELECT max(t(time)) FROM readings WHERE sensor = 'air'") == 210
    assert (
        one(run, "SELECT count(*) FROM readings WHERE sensor = 'air'")
        == run.summary["sensors"]["air"]
    )
    assert 109 < one(run, "SELECT max(t(received)) FROM packets") <= 110.01


RING = {
    "rooms": {
        "west": {"rect": [0, 0, 4, 10]},
        "short": {"rect": [4, 0, 10, 1]},
        "long": {"rect": [4, 9, 10, 1]},
        "east": {"rect": [14, 0, 4, 10]},
    },
    "doors": {f"d{x}{y}": {"at": [x, y + 0.5]} for x in (4, 14) for y in (0, 9)}
    | {"out": {"at": [18, 0.5]}},
}


def ring(*where, **more):
    fires = {
        f"f{n}": {"type": "fire", "in": {"at": at}, "flames": 0.25, "at": "1s"}
        for n, at in enumerate(where)
    }
    return {"duration": "80s", "plan": RING, "simulators": fires, **more}


def test_a_resident_goes_round_a_way_that_catches_fire_and_waits_if_there_is_none():
    people = {"ada": {"at": [1, 0.5], "script": "goto(east); activity(there) { wait(1); }"}}
    run = simulate(ring([12, 0.5], people=people))
    assert one(run, "SELECT max(y) FROM positions") > 9
    assert seconds(run, "SELECT activity FROM activities") == ["there"]
    trapped = simulate(ring([12, 0.5], [12, 9.5], people=people, duration="30s"))
    assert one(trapped, "SELECT max(x) FROM positions") < 12
    assert not trapped.activities.num_rows


def test_a_resident_is_told_of_danger_in_their_room():
    people = {"ada": {"at": "short", "script": "on(danger) { goto(west); } lie_still(70);"}}
    run = simulate(ring([13, 0.5], people=people))
    assert seconds(run, "SELECT round(t(time)), agent, message FROM news") == [(1, "ada", "danger")]
    assert one(run, "SELECT min(x) FROM positions") < 4


@pytest.mark.parametrize("guided", [True, False])
def test_a_guided_crowd_keeps_clear_of_a_fire_that_an_unguided_one_runs_into(guided):
    crowd = {
        "count": 8,
        "in": {"rect": [0, 0, 2, 2]},
        "movement": "leave",
        "after": "6s",
        "guided": guided,
    }
    run = simulate(ring([11, 0.5], crowds={"p": crowd}))
    assert run.summary["crowds"]["p"]["left"] == 8
    assert (
        one(run, "SELECT count(*) FROM positions WHERE x BETWEEN 4 AND 14 AND y < 1") == 0
    ) == guided


def test_those_who_cannot_get_away_are_overcome():
    run = simulate(
        ring(
            [5, 0.5],
            [13, 0.5],
            crowds={"p": {"count": 2, "in": {"rect": [8, 0, 2, 1]}, "on": {"danger": {}}}},
        )
    )
    assert run.summary["crowds"]["p"] | {"exits": 0} == {
        "count": 2,
        "left": 0,
        "overcome": 2,
        "last_out_s": None,
        "exits": 0,
    }
    assert one(run, "SELECT count(*) FROM incidents WHERE kind = 'overcome'") == 2


def test_losing_an_access_point_lengthens_the_evacuation_and_the_report_says_who_was_not_reached():
    whole, broken = (
        dwellsim.load("office-fire", settings=s) for s in ({}, {"east_ap_fails": "0s"})
    )
    pairs = [[dwellsim.run(each, seed=seed) for each in (whole, broken)] for seed in range(20)]
    longer = [b.summary["simulated_s"] - w.summary["simulated_s"] for w, b in pairs]
    assert sum(more > 0 for more in longer) >= 15  # a sign test at p < 0.05
    run = max((broken for _, broken in pairs), key=lambda run: run.summary["simulated_s"])
    got_it = seconds(
        run, "SELECT replace(target, 'phone', 'staff') FROM packets WHERE received NOT NULL"
    )
    sent_it = seconds(
        run, "SELECT replace(target, 'phone', 'staff') FROM packets WHERE payload = 'fire_alarm'"
    )
    page = report(run).read_text().partition("Who was not reached")[2].partition("</table>")[0]
    assert (
        {name for name in sent_it if f"<td>{name}</td>" in page}
        == set(sent_it) - set(got_it)
        != set()
    )


def test_the_fire_works_unchanged_as_a_plug_in_file():
    shutil.copy(fire.__file__, "blaze.py")
    write("blaze.py", open("blaze.py").read().replace("Fire", "Blaze"))  # noqa: SIM115
    plugged = dwellsim.run(
        "office-fire", settings={"simulators.fire.type": "blaze"}, plugins=["blaze.py"]
    )
    assert all_rows(plugged) == all_rows(dwellsim.run("office-fire"))


def test_a_fire_in_no_known_place_is_refused():
    assert (
        'Did you mean "stove"?'
        in problems("office-fire", settings={"simulators.fire.in": "stov"})[0]
    )


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("return 1 / 0", 'own.py:9: the simulator "own" failed at 2 s: ZeroDivisionError'),
        ("self.next_time = 0", "its next event is in the past"),
        ("return [Damage('smok')]", 'no sensor or radio named "smok"'),
        ("pass", "time stands still"),
        ("self.next_time = 2.5e6", "next_time is a whole number"),
        ("return ['hello']", "no kind of message"),
        ("return [Incident('leak', 'a', False)]", "has not begun"),
    ],
)
def test_a_faulty_plug_in_is_named_and_the_run_so_far_opens(body, complaint):
    write(
        "own.py",
        f"""from dwellsim.simulators import *
class Own(SimulatorSpec):
    def build(self, name, site, seed):
        return Running()
class Running(Simulation):
    next_time = 2 * SECOND

    def step(self, now):
        {body}
""",
    )
    with pytest.raises(dwellsim.RunError) as caught:
        simulate(corridor({}, simulators={"own": {"type": "own"}}), plugins=["own.py"], out="r")
    assert complaint in str(caught.value)
    assert dwellsim.open_run("r").summary["simulated_s"] == 2


def test_a_destroyed_sensor_of_the_air_tells_no_listener_more_than_its_table():
    scenario, heard = corridor({}, duration="60s"), []
    scenario["sensors"]["air"] = {
        "type": "temperature",
        "at": [0.75, 0.25],
        "period": "3s",
        "phase": "0s",
    }
    run = simulate(scenario, on_reading=heard.append)
    assert [r.time / 1e6 for r in heard] == seconds(run, "SELECT t(time) FROM readings ORDER BY 1")
    assert heard[-1].time == 33e6


def test_a_detector_that_is_named_like_a_room_is_where_it_was_put():
    scenario = corridor({}, duration="5min")
    scenario["sensors"] = {"a": scenario["sensors"]["smoke"]}
    assert simulate(scenario).readings.num_rows == 0


@pytest.mark.parametrize(("installed", "destroyed"), [(100, 10 + 4 / 0.02), (300, 305)])
def test_a_detector_that_is_installed_in_smoke_or_flames_alarms_at_once(installed, destroyed):
    scenario = corridor({"open": True}, duration="6min")
    scenario["sensors"]["smoke"] |= {"at": [4.25, 0.25], "installed": f"{installed}s"}
    scenario["radios"] = {
        "hub": {"type": "wifi", "hub": True, "at": [19, 0.25]},
        "mote": {"type": "wifi", "sensors": "all"},
    }
    run = simulate(scenario)
    assert alarm(run) == installed
    assert one(run, "SELECT t(received) FROM readings") == pytest.approx(installed, abs=0.01)
    query = "SELECT t(start_time) FROM incidents WHERE kind = 'destroyed' AND subject = 'smoke'"
    assert one(run, query) == destroyed


def test_a_detector_that_is_added_to_a_live_fire_alarms():
    spec = {"type": "smoke", "room": "kitchen"}
    with steered("office-fire") as (steering, result):
        done(steering.step(MINUTE))
        done(
            steering.edit({"do": "add_device", "section": "sensors", "name": "smoke", "spec": spec})
        )
        steering.play()
        assert alarm(result()) == 60
