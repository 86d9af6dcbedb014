"""What AIL has beyond Linac's instructions."""

import math
import statistics
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest

import dwellsim
from dwellsim.devs import SECOND, Simulator
from dwellsim.messages import topics
from dwellsim.messages.home import Notice
from dwellsim.people.layer import PeopleLayer
from dwellsim.scenario import World
from tests.homes import FLAT, HOME, corridor, flat, problems, rows, spans, tiles


def labels(script, text=FLAT, **options):
    return spans(dwellsim.run(flat(script, text), **options))


def test_activities_nest_and_one_still_open_ends_with_the_run():
    script = "activity(a) { wait(1); activity(b c) { wait(2); } activity(none) {} wait(99); }"
    run = dwellsim.run(flat(script), duration="10s")
    assert spans(run) == [("a", 0, 10), ("b c", 1, 3)]
    assert run.sql("SELECT depth FROM activities ORDER BY start_time")["depth"].to_pylist() == [
        0,
        1,
    ]


def test_repeat_during_and_macro_parameters():
    script = """macro(nap, name, time) { activity(name) { wait(time); } }
        macro(twice, x) { repeat(2) { nap(x, 3); } }
        twice(a); repeat(0) { wait(99); } during(5) { nap(b, 2); } during(10) { nap(c, 40%);
            wait(rest); }"""
    assert labels(script) == [
        ("a", 0, 3), ("a", 3, 6), ("b", 6, 8), ("b", 8, 10), ("b", 10, 11), ("c", 11, 15)
    ]  # fmt: skip


def test_a_linac_macro_may_have_the_name_of_a_newer_command():
    script = """macro(leave){wait(1);} macro(sleep){wait(2);} macro(repeat){sleep();
        sleep(4);} leave(); repeat();"""
    assert dwellsim.run(flat(script)).summary["simulated_s"] == 7


def test_choices_follow_their_weights():
    script = """macro(do, x) { activity(x) { wait(1); } }
        repeat(4000) {
          choose { weight(3) { do(a); } weight(0) { do(never); } weight(1) { do(b); } }
          chance(10%) { do(c); } else { do(d); }
        }"""
    counts = Counter(name for name, _, _ in labels(script))
    assert counts.keys() == set("abcd")
    for name, share in (("a", 0.75), ("c", 0.1)):
        assert abs(counts[name] - 4000 * share) < 3 * math.sqrt(4000 * share * (1 - share))


def lognormal_cdf(x, mean=60, deviation=30):
    variance = math.log(1 + (deviation / mean) ** 2)
    return statistics.NormalDist(math.log(mean) - variance / 2, math.sqrt(variance)).cdf(
        math.log(x)
    )


@pytest.mark.parametrize(
    ("distribution", "cdf"),
    [
        ("uniform(10, 1min)", lambda x: (x - 10) / 50),
        ("normal(1min, 5)", statistics.NormalDist(60, 5).cdf),
        ("lognormal(60, 30)", lognormal_cdf),
        ("exponential(20s)", lambda x: 1 - math.exp(-x / 20)),
        ("triangular(0, 10, 40)", lambda x: x * x / 400 if x < 10 else 1 - (40 - x) ** 2 / 1200),
    ],
)
def test_random_durations_pass_kolmogorov_smirnov_at_one_per_cent(distribution, cdf):
    found = labels(f"repeat(2000) {{ activity(a) {{ wait({distribution}); }} }}")
    lengths = sorted(end - start for _, start, end in found)
    assert max(abs(cdf(x) - n / 2000) for n, x in enumerate(lengths)) < 1.63 / math.sqrt(2000)


@pytest.mark.parametrize(("start", "hours"), [("2025-03-29 08:00", 22), ("2025-10-25 08:00", 24)])
def test_wait_until_goes_by_the_local_clock_across_summer_time(start, hours):
    settings = {"start": start, "timezone": "Europe/Copenhagen"}
    run = dwellsim.run(flat("wait_until(08:00); wait_until(07:00);"), settings=settings)
    assert (run.summary["simulated_s"], run.end.hour) == (hours * 3600, 7)


def test_wander_takes_its_time_exactly_and_keeps_to_its_radius_and_room():
    run = dwellsim.run(flat("goto(8, 2); activity(w) { wander(3h, 1.5); }"))
    ((_, start, end),) = spans(run)
    track = rows(run, "positions", "time", "x", "y")
    places = {a[1:] for a, b in pairwise(track) if a[1:] == b[1:] and a[0] > start}
    assert end - start == pytest.approx(3 * 3600, abs=1e-6)
    assert len(places) > 15
    assert all(math.dist(place, (4.25, 1.25)) <= 1.5 and place[0] < 5 for place in places)


def test_someone_who_is_out_is_sensed_by_nothing_but_the_door():
    run = dwellsim.run(flat("leave(); activity(out) { wait(1h); } goto(bed); wait(10min);", HOME))
    ((_, left, back),) = spans(run)
    sensed = rows(run, "readings", "time", "sensor", "text")
    assert not [row for row in sensed if left + 3 < row[0] < back]
    assert [text for _, sensor, text in sensed if sensor == "front"] == ["OPEN", "CLOSED"] * 2
    away = [time for time, away in rows(run, "positions", "time", "away") if away]
    assert away == [pytest.approx(left - 2)]  # half-way through the 4 s in the doorway


@pytest.mark.parametrize(
    ("action", "condition"),
    [
        ("interact(tv, ON);", "tv == ON"),
        ("interact(tv, ON); interact(tv, VOLUME_UP);", "tv.volume > 5"),
        ("open(fridge);", "fridge == open"),
        ("goto(bath); wait(1);", "M1.triggered >= 1"),
    ],
)
def test_a_condition_follows_a_sensor_or_fixture(action, condition):
    test = (
        f"if({condition}) {{ activity(yes) {{ wait(1); }} }} else {{ activity(no) {{ wait(1); }} }}"
    )
    assert [name for name, _, _ in labels(test + action + test)] == ["no", "yes"]


def test_a_message_interrupts_a_wait_which_then_goes_on_where_it_was():
    ada = """on(bell) { activity(answer) { goto(5, 0); wait(10); } }
        activity(read) { goto(1, 0); lie_still(100); }"""
    run = dwellsim.run(corridor(ada, ben={"script": "wait(31); send(bell);"}))
    assert spans(run) == [("read", 0, 119), ("answer", pytest.approx(31), pytest.approx(45))]
    assert [round(x) for _, x in rows(run, "positions", "time", "x", agent="ada")][-1] == 2


@pytest.mark.parametrize("moment", [2, 2.4, 1.999999])
def test_a_message_interrupts_a_walk_at_the_end_of_a_step(moment):
    ada = "on(stop) { lie_still(10); } goto(9, 0);"
    sensors = {"far": {"type": "pressure", "tiles": tiles(4)}}
    run = dwellsim.run(
        corridor(ada, sensors, ben={"tile": [9, 0], "script": f"wait({moment}); send(stop, ada);"})
    )
    assert rows(run, "positions", "time", "x", agent="ada") == [
        (0, 0.5),
        (3, 3.5),
        (13, 3.5),
        (19, 9.5),
    ]
    assert rows(run, "readings", "time") == [13.5, 14.5]


def test_a_handler_answers_a_sensor_each_time_its_condition_becomes_true():
    ada = "on(mat == ON) { activity(look) { wait(1); } }"
    ben = {"tile": [9, 0], "script": "repeat(2) { goto(7, 0); wait(20); goto(9, 0); }"}
    run = dwellsim.run(corridor(ada, {"mat": {"type": "pressure", "tiles": tiles(7)}}, ben=ben))
    assert [round(start, 3) for _, start, _ in spans(run)] == [1.5, 25.5]


def test_a_message_from_outside_reaches_a_handler():
    world = World(dwellsim.load(corridor("on(go) { goto(3, 0); }")), 0)
    simulator = Simulator(world)
    world.inject(topics.NOTICES_SENT, Notice("go"), at=5 * SECOND)
    simulator.run(60 * SECOND)
    assert world.positions.walked_m.tolist() == [3]


def test_people_take_turns_to_use_a_thing_in_the_order_in_which_they_asked():
    others = "".join(
        f"  {name}: {{script: 'wait({n}); turn();'}}\n" for n, name in ((2, "ben"), (1, "cy"))
    )
    text = (
        FLAT + others + "script: 'macro(turn) { use(shower) { activity(wash) { wait(10); } } }'\n"
    )
    run = dwellsim.run(flat("turn();", text))
    assert [span[1:] for span in spans(run) if span[0] == "wash"] == [(0, 10), (10, 20), (20, 30)]
    assert [span[1:] for span in spans(run) if span[0] == "queue"] == [(1, 10), (2, 20)]


def test_two_people_who_wait_for_each_other_are_named():
    text = FLAT + "  ben: {script: 'use(fridge) { wait(1); use(shower) {} }'}\n"
    with pytest.raises(
        dwellsim.RunError, match='ben waits for "shower", and ada waits for "fridge"'
    ):
        labels("use(shower) { wait(1); use(fridge) {} }", text)


@pytest.mark.parametrize(
    "body",
    [
        "",
        "goto(bed);",
        "wait(0);",
        "if(tv == ON) { wait(1); }",
        "open(bed);",
        "activity(a) { open(bed); if(bed == CLOSED) {} }",
    ],
)
def test_a_loop_in_which_no_time_passes_is_stopped_and_named(body):
    with pytest.raises(dwellsim.RunError, match=r"ada\.ail:2:3: this repeat goes round .* for ada"):
        labels(f"wait(5);\n  repeat {{ {body} }}", duration="1h", out="run")
    assert not dwellsim.open_run("run").complete


def test_a_script_without_end_needs_a_duration():
    with pytest.raises(dwellsim.InputError, match="ada goes on for ever"):
        labels("repeat { wait(1); }")


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("wait(gaussian(1, 2));", 'there is no distribution named "gaussian"'),
        ("wait(uniform(5, 1));", "as uniform(LEAST, MOST): the values must go from the lowest"),
        ("wait(uniform(1, uniform(1, 2)));", "takes plain values"),
        ("wait(rest);", "only in a routine's activity, or in during"),
        ("wait_until(7pm);", '"7pm" is not a time of day'),
        ("repeat(2.5) { wait(1); }", "not a whole number"),
        ("chance(30) { wait(1); }", "a chance is from 0 to 1"),
        ("choose { wait(1); } wait(1);", "write choose { weight(3)"),
        ("else { wait(1); } wait(1);", "else must come right after"),
        ("activity(a); wait(1);", "write activity(NAME) { … }"),
        ("if(tv) { wait(1); }", '"tv" is no condition'),
        ("if(tvv == ON) { wait(1); }", 'Did you mean "tv"?'),
        (
            "if(tv.volume == loud) { wait(1); }",
            '"tv.volume" is a number from 0 to 10, never "loud"',
        ),
        ("macro(go, place) { goto(place); }\ngo(frige);", "ada.ail:2:4: there is no object"),
        ("macro(go, place) { goto(place); } go(); wait(1);", "write go(place);"),
        ("send(hello, bob);", 'there is no person named "bob"'),
        ("switch_on(bath_door);", '"bath_door" is a door: it is OPEN or CLOSED.'),
        ("if(dark) {} else if(rain) {}", "write else { … }"),
        ("leave();", "the plan has no door that leads outdoors"),
        ("goto(@stove);", "the plan has no stove. Add an object named so"),
        ("repeat(1) {" * 60 + "}" * 60, "deeper than the limit of 40"),
    ],
)
def test_a_fault_is_reported_before_the_run(script, expected):
    (message,) = problems(flat(script))
    assert expected in message


def test_nobody_jumps_however_often_they_are_interrupted():
    ben = "  ben: {script: 'repeat(300) { wait(exponential(9)); send(hey); }'}\n"
    script = """on(hey) { chance(0.5) { goto(bath); } } repeat(60) { goto(bed); wander(30);
        goto(fridge); wait(5); }"""
    track = rows(dwellsim.run(flat(script, FLAT + ben)), "positions", "time", "x", "y", agent="ada")
    assert {round(math.dist(a[1:], b[1:]) / (b[0] - a[0]), 4) for a, b in pairwise(track)} == {0, 1}


def test_a_wait_after_leaving_is_spent_outdoors():
    run = dwellsim.run(flat("leave(); wait(8h); goto(bed);", HOME))
    assert not [time for time in rows(run, "readings", "time") if 60 < time < 8 * 3600]


def test_wait_until_keeps_its_time_through_a_handler_and_comes_once_a_day():
    ada = "on(hi) { wait(1h); } repeat(3) { activity(a) { wait_until(07:00); } }"
    run = dwellsim.run(corridor(ada, ben={"script": "wait(10); send(hi);"}))
    assert [end / 3600 for _, _, end in spans(run)] == [7, 31, 55]


def test_handlers_that_answer_each_other_at_once_are_stopped():
    ben = {"script": "on(ho) { send(hi); } send(hi); wait(9);"}
    with pytest.raises(dwellsim.RunError, match="no time passing"):
        dwellsim.run(corridor("on(hi) { send(ho); }", ben=ben))


def test_after_a_handler_someone_who_was_queueing_is_back_in_place():
    ben = "  ben: {script: 'use(shower) { wait(60); send(hi); wait(60); }'}\n"
    script = "on(hi) { goto(bed); } goto(12, 4); use(shower) { wait(60); }"
    track = rows(dwellsim.run(flat(script, FLAT + ben)), "positions", "x", "y", agent="ada")
    assert track[-1] == (6.25, 2.25)
    assert track.count(track[-1]) == 3


def test_a_long_wait_or_script_takes_no_more_memory_as_it_goes():
    world = World(
        dwellsim.load(corridor("wait(100d);" + "goto(9, 0); wait(1h); goto(0, 0);" * 500)), 0
    )
    simulator = Simulator(world)
    for days in (99, 115):
        simulator.run(days * 86_400 * SECOND)
        assert len(world.models(PeopleLayer).residents[0].frames) <= 2
        assert len(world.models(PeopleLayer).residents[0].body.legs) <= 128


def test_someone_who_roams_gets_to_each_room_by_its_share_of_the_free_floor():
    Path("two.yaml").write_text("""
        plan: {rooms: {a: {rect: [0, 0, 6, 2]}, b: {rect: [6, 0, 2, 2]}}, doors: {d: {at: [6, 1]}}}
        people: {ada: {script: "repeat(400) { roam(); activity(rest) { lie_still(5); } }"}}""")
    in_b = dwellsim.run("two.yaml").sql(
        """SELECT avg((x > 6)::INT) FROM activities
        ASOF JOIN positions ON start_time + INTERVAL 1 SECOND >= time"""
    )
    assert in_b[0][0].as_py() == pytest.approx(1 / 4, abs=0.07)  # three standard errors
