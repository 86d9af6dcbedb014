"""People who join, are moved or are removed, and devices that are installed, in a file."""

import dwellsim
from tests.homes import HOME, flat, problems, rows, seconds, simulate, spans, write

CORRIDOR = {"tile": 1, "map": "." * 10}


def track(run, agent):
    return sorted(rows(run, "positions", "time", "x", "away", agent=agent))


def test_a_jump_has_a_row_at_each_end_and_the_walk_goes_on_from_there():
    ada = {"tile": [0, 0], "script": "goto(9, 0);", "moves": [{"at": "1.5s", "to": [6.5, 0.5]}]}
    run = simulate({"plan": CORRIDOR, "people": {"ada": ada}})
    assert track(run, "ada") == [
        (0, 0.5, False),
        (2, 2.5, False),  # the step in hand is completed
        (2.000001, 6.5, False),
        (5.000001, 9.5, False),
    ]
    assert run.summary["people"]["ada"]["walked_m"] == 5
    assert spans(run, "incidents") == [("moved", 1.5, 1.5)]


def test_someone_is_nowhere_before_they_join_and_away_once_they_are_removed():
    bo = {"tile": [3, 0], "script": "repeat { lie_still(1h); }", "joins": "10s", "removed": "20s"}
    sensors = {"mat": {"type": "presence", "tiles": [[3, 0]], "period": "4s"}}
    run = simulate({"plan": CORRIDOR, "sensors": sensors, "people": {"bo": bo}})
    assert track(run, "bo") == [(10.000001, 3.5, False), (20.000001, 3.5, True)]
    assert rows(run, "readings", "time") == [10, 14, 18]


def test_someone_who_is_removed_gives_up_the_shower_and_turns_it_off():
    script = "use(shower) { activity(wash) { switch_on(shower); lie_still(100); } }"
    people = """\
  ada: {at: shower, script: ada.ail, removed: 30s}
  bo: {at: bed, script: ada.ail, joins: 1s, removed: 10s}
  cy: {at: bed, script: "use(shower) { wait(1); }", joins: 2s}
"""
    run = dwellsim.run(flat(script, HOME.rpartition("  ada")[0] + people))
    query = "SELECT agent, activity, t(start_time)::int, t(end_time)::int FROM activities"
    assert sorted(seconds(run, query)) == [
        ("ada", "wash", 0, 30),
        ("bo", "queue", 1, 10),
        ("cy", "queue", 2, 30),
    ]
    assert rows(run, "readings", "time", "value", sensor="shower_meter")[-1] == (30, 0)


def test_an_actuator_ignores_commands_until_it_is_installed():
    send = [{"at": at, "topic": "{base}/actuators/fan/set", "payload": "1"} for at in ("1s", "3s")]
    fan = {"type": "fan", "room": "hall", "installed": "2s"}
    plan = {"rooms": {"hall": {"rect": [0, 0, 2, 2]}}}
    run = simulate({"plan": plan, "actuators": {"fan": fan}, "mqtt": {"send": send}}, duration="5s")
    assert [int(time) for time in rows(run, "signals", "time", model="fan")] == [3]


def test_times_and_places_that_cannot_be_are_refused():
    home = """\
start: 2025-01-02
plan:
  rooms:
    hall: {rect: [0, 0, 4, 4]}
    vault: {rect: [4, 0, 2, 4]}
sensors:
  pir: {type: motion, room: hall, installed: 2025-01-01}
people:
  ada: {joins: 1h, moves: [{at: 1min, to: hall}], removed: 2h}
  bo: {joins: 1h, removed: 1min}
  cy: {moves: [{at: 1min, to: vault}]}
crowds:
  guest: {count: 2, in: hall, members: {guest3: {removed: 1s}}}
"""
    assert [line.partition(": ")[2][:56] for line in problems(write("home.yaml", home))] == [
        "2025-01-01 00:00:00 is before the run starts.",
        "ada is not there at that time, and so cannot be moved.",
        "bo is not there yet at that time.",
        'cy would be cut off there: the room "vault" has no door.',
        'there is no member of "guest" named "guest3". Did you me',
    ]
