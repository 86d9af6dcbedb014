"""People who go to one another, and the things that they carry. A step takes a second."""

import math
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.homes import all_rows, one, problems, seconds, simulate, spans, write

#: Three rooms in a row, of four tiles each.
ROW = {
    "tile": 1,
    "rooms": {name: {"rect": [4 * n, 0, 4, 1]} for n, name in enumerate(("west", "mid", "east"))},
    "doors": {f"door{x}": {"at": [x, 0.5]} for x in (0, 4, 8)},
}


def ward(things=None, more=None, **people):
    people = {
        name: {"tile": [column, 0], "script": script, **(rest[0] if rest else {})}
        for name, (column, script, *rest) in people.items()
    }
    return {"plan": ROW, "people": people, "things": things or {}, **(more or {})}


def events(run, thing):
    where = f"thing = '{thing}' ORDER BY time, event = 'departure'"
    return seconds(run, f"SELECT round(t(time), 3), event, space, via FROM things WHERE {where}")


def column_of(run, agent):
    return one(run, f"SELECT arg_max(x, time) - 0.5 FROM positions WHERE agent = '{agent}'")


def test_a_walk_to_someone_ends_beside_where_they_have_gone_meanwhile():
    run = simulate(ward(ada=(0, "activity(go) { goto(ben); }"), ben=(5, "wait(2); goto(10, 0);")))
    assert spans(run) == [("go", 0, 9)] and column_of(run, "ada") == 9


def test_nobody_walks_to_someone_who_is_out():
    run = simulate(ward(ada=(9, "wait(20); goto(ben);"), ben=(0, "leave(); wait(1min);")))
    assert column_of(run, "ada") == 9


def test_a_carried_thing_changes_rooms_half_way_through_each_door_and_stays_where_it_is_put():
    script = "take(cart); goto(9, 0); put(cart); goto(0, 0);"
    run = simulate(ward({"cart": {"at": [2.5, 0.5]}}, ada=(0, script)))
    assert events(run, "cart") == [
        (0, "arrival", "west", None),
        (1, "departure", "west", "ada"),
        (3.5, "passage", "mid", "ada"),
        (7.5, "passage", "east", "ada"),
        (9, "arrival", "east", None),
    ]


def test_a_thing_is_fetched_from_where_someone_else_left_it():
    ada, ben = "take(cart); goto(11, 0); put(cart);", "wait(20); take(cart);"
    run = simulate(ward({"cart": {"at": [0.5, 0.5]}}, ada=(0, ada), ben=(0, ben)))
    assert events(run, "cart")[-1] == (30, "departure", "east", "ben")


def test_of_a_group_the_nearest_free_one_is_taken_and_with_none_free_the_script_goes_on():
    people = {
        "ada": (0, "take(cart); goto(10, 0); put(cart); wait(9);"),
        "ben": (11, "wait(11); take(cart); wait(9);"),
        "cy": (11, "wait(12); take(cart); wait(19);"),
        "dan": (5, "wait(25); take(cart); put(cart);"),
    }
    run = simulate(ward({"cart": {"at": [0.5, 0.5], "count": 2}}, **people))
    taken = "SELECT via, thing, t(time) FROM things WHERE event = 'departure' ORDER BY time"
    assert seconds(run, taken) == [("ada", "cart1", 0), ("ben", "cart1", 11), ("cy", "cart2", 22)]
    assert column_of(run, "dan") == 5


def test_a_thing_is_offline_while_its_carrier_is_out_and_cannot_be_left_there():
    script = "take(cart); leave(); put(cart); wait(10); come_home(); put(cart);"
    run = simulate(ward({"cart": {"at": [0.5, 0.5]}}, ada=(0, script)))
    # Passing an outer door takes four seconds.
    assert [event[:2] for event in events(run, "cart")[2:]] == [
        (2, "disconnection"),
        (16, "reconnection"),
        (18, "arrival"),
    ]


def test_someone_who_is_removed_leaves_behind_what_they_carry():
    ada = 0, "take(cart); goto(6, 0); wait(1h);", {"removed": "30s"}
    run = simulate(ward({"cart": {"at": [0.5, 0.5]}}, ada=ada))
    assert events(run, "cart")[-1] == (30, "arrival", "mid", None)


def test_a_tag_on_a_thing_is_heard_from_where_the_thing_is():
    calm = {"exponent": 2, "shadowing": 0, "obstructed_shadowing": 0, "fading": False}
    radios = {
        "gateway": {"type": "ble", "hub": True, "at": [0.5, 0.5], "scan": "10s"},
        "tag": {"type": "ble", "carrier": "cart", "send": {"every": "1s"}},
    }
    script = "wait(11); take(cart); goto(3, 0); put(cart); goto(11, 0); wait(5);"
    more = {"propagation": calm, "radios": radios}
    run = simulate(ward({"cart": {"at": [1.5, 0.5]}}, more, ada=(1, script)))
    heard = seconds(run, "SELECT value FROM readings WHERE t(time) IN (10, 20) ORDER BY time")
    assert heard == [round(-40.05 - 20 * math.log10(metres)) for metres in (1, 3)]


def test_help_ends_a_fall_and_what_it_interrupted_goes_on():
    falls = {"anomalies": [{"type": "fall", "at": "10s", "lasts": "1h"}]}
    ada = 0, "activity(nap) { lie_still(60); }", falls
    run = simulate(ward(ada=ada, ben=(8, "lie_still(20); help_up(ada);")))
    assert spans(run, "incidents") == [("fall", 10, 27)]
    assert spans(run)[0] == ("nap", 0, 77)


def test_each_of_two_callers_is_visited_in_turn():
    nurse = "on(call) { goto(@caller); activity(attend) { lie_still(10); } } lie_still(1h);"
    people = {"nurse": (6, nurse), "ada": (0, "lie_still(1); send(call);")}
    people |= {"ben": (11, "lie_still(2); send(call);"), "cy": (2, "lie_still(3); send(call);")}
    run = simulate(ward(**people), duration="2min")
    assert [round(start) for _, start, _ in spans(run)] == [6, 25, 42]


def test_things_in_a_plan_with_no_rooms_are_in_an_area_that_is_an_entity():
    scenario = ward({"cart": {"at": [0.5, 0.5]}}, ada=(0, "take(cart); goto(3, 0); put(cart);"))
    run = simulate(scenario | {"plan": {"tile": 1, "map": "...."}})
    known = "SELECT DISTINCT level FROM things LEFT JOIN entities ON space = entity"
    assert seconds(run, known) == ["subspace"]


def test_adding_a_thing_changes_nothing_that_people_do():
    first, second = (
        all_rows(simulate(ward(things, ada=(0, "wander(5min, 3);"))))
        for things in ({}, {"cart": {"at": "west"}})
    )
    assert first["positions"] == second["positions"] and len(first["positions"]) > 10


@pytest.mark.parametrize(
    ("things", "script", "said"),
    [
        ({"cart": {"at": "west"}}, "take(carts);", 'Did you mean "cart"?'),
        ({"cart": {"at": "west"}}, "goto(carts);", 'Did you mean "cart"?'),
        ({"cart": {"at": "west"}}, "help_up(cart);", 'there is no person named "cart"'),
        ({"cart": {"at": "wets"}}, "take(cart);", 'Did you mean "west"?'),
        ({"cart": {"at": "west"}}, "switch_on(cart);", "can only be taken and put"),
        ({"mid": {"at": "west"}}, "wait(1);", '"mid" names something else too'),
        ({"ada": {"at": "west"}}, "wait(1);", '"ada" names something else too'),
    ],
)
def test_a_wrong_name_gets_one_message(things, script, said):
    [line] = problems(write("bad.json", ward(things, ada=(0, script))))
    assert said in line


def test_a_thing_behind_a_wall_is_refused_before_the_run():
    scenario = ward({"cart": {"at": "east"}}, ada=(0, "take(cart);"))
    scenario["plan"] = ROW | {"doors": {}}
    assert 'ada cannot reach "cart"' in problems(write("bad.json", scenario))[0]


def test_beside_a_fleet_things_and_rooms_need_names_of_their_own():
    fleet = {"subspaces": {"mid": {}}, "things": {"cart": {"count": 2}}}
    scenario = ward(
        {"cart2": {"at": "west"}}, {"fleet": fleet, "duration": "1h"}, ada=(0, "roam();")
    )
    said = "\n".join(problems(write("bad.json", scenario)))
    assert '"cart2" names something else' in said and '"mid" names something else' in said


def test_two_who_take_from_a_group_at_one_instant_get_one_each():
    run = simulate(
        ward({"cart": {"at": "mid", "count": 2}}, ada=(0, "take(cart);"), ben=(0, "take(cart);"))
    )
    taken = (
        "SELECT count(DISTINCT thing), count(DISTINCT via) FROM things WHERE event = 'departure'"
    )
    assert one(run, taken) == (2, 2)


def test_who_has_one_of_a_group_takes_no_second():
    run = simulate(ward({"cart": {"at": "west", "count": 2}}, ada=(0, "take(cart2); take(cart);")))
    assert seconds(run, "SELECT thing FROM things WHERE event = 'departure'") == ["cart2"]


def test_two_who_go_to_each_other_meet_in_the_middle():
    run = simulate(ward(ada=(0, "goto(ben);"), ben=(11, "goto(ada);")))
    assert (column_of(run, "ada"), column_of(run, "ben")) == (5, 6)


def test_only_help_that_ends_a_fall_is_news():
    falls = {"anomalies": [{"type": "fall", "at": "10s", "lasts": "1h"}]}
    helps = 1, "help_up(ada); lie_still(20); help_up(ada); help_up(ada);"
    run = simulate(ward(ada=(0, "lie_still(60);", falls), ben=helps))
    assert seconds(run, "SELECT t(time), agent, source FROM news") == [(20, "ada", "ben")]


def test_an_errand_is_given_up_when_a_fire_bars_the_way():
    fire = {"simulators": {"fire": {"type": "fire", "in": "east", "at": "0s"}}, "duration": "20min"}
    script = "lie_still(5min); activity(fetch) { take(cart); }"
    run = simulate(ward({"cart": {"at": "east"}}, fire, ada=(0, script)))
    [(_, start, end)] = spans(run)
    assert end - start < 60 and len(events(run, "cart")) == 1


def test_a_slip_in_what_a_handler_or_a_wearable_listens_for_is_refused():
    more = {
        "alerts": {"fall_alarm": {"at": "1s"}},
        "sensors": {"button": {"type": "wearable", "wearer": "ada", "detects": "cal"}},
    }
    script = "on(fall_alrm) { roam(); } activity(call) { wait(5); }"
    said = "\n".join(problems(write("bad.json", ward(None, more, ada=(0, script)))))
    assert 'Did you mean "fall_alarm"?' in said and 'Did you mean "call"?' in said


COMMANDS = [
    *(f"{verb}({thing});" for verb in ("take", "put", "goto") for thing in ("cart", "cart2")),
    *(f"{verb}({who});" for verb in ("goto", "help_up") for who in ("ada", "ben", "@caller")),
    *("leave();", "roam();", "wait(3);", "send(call);", "incident(fall) { lie_still(9); }"),
]
SCRIPTS = st.lists(st.sampled_from(COMMANDS), max_size=12).map(" ".join)


@settings(max_examples=25)
@given(scripts=st.tuples(SCRIPTS, SCRIPTS, SCRIPTS), seed=st.integers(0, 9))
def test_whatever_people_do_their_scripts_end_and_a_thing_has_one_carrier_at_a_time(scripts, seed):
    people = {
        name: (5 * n, f"on(call) {{ goto(@caller); }} wait(1); {script}")
        for n, (name, script) in enumerate(zip(("ada", "ben", "cy"), scripts, strict=True))
    }
    run = simulate(ward({"cart": {"at": "mid", "count": 2}}, **people), seed=seed, duration="3h")
    assert all(each["script_ended_s"] for each in run.summary["people"].values())
    for thing in ("cart1", "cart2"):
        rows = [row for row in run.things.to_pylist() if row["thing"] == thing]
        story = "".join(f"{row['event']} {row['via']}," for row in rows)
        carried = r"departure (\w+),((passage|disconnection|reconnection) \2,)*"
        assert re.fullmatch(rf"(arrival None,(?:{carried}(?=a|$)|$))+", story), story


def test_a_kind_of_object_that_is_spelled_like_the_caller_is_still_found():
    scenario = ward(ada=(0, "goto(@cooler);"))
    scenario["plan"] = ROW | {"objects": {"box": {"at": [11.5, 0.5], "kind": "cooler"}}}
    assert column_of(simulate(scenario), "ada") == 10
    [line] = problems(write("bad.json", ward(ada=(0, "goto(@callr);"))))
    assert "@caller, so spelled" in line
