import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dwellsim
from dwellsim.crowds.layer import CrowdsLayer
from dwellsim.devs import SECOND, Simulator
from dwellsim.messages.movement import AWAY
from dwellsim.scenario import World
from dwellsim.space.segments import entries_of
from dwellsim.space.tiles import MOVES
from tests.homes import all_rows, one, problems, seconds, simulate, write

TWO_ROOMS = {
    "rooms": {"a": {"rect": [0, 0, 10, 6]}, "b": {"rect": [10, 0, 10, 6]}},
    "doors": {"mid": {"at": [10, 3]}, "west": {"at": [0, 3]}, "east": {"at": [20, 3]}},
}


def crowds(duration="2min", plan=TWO_ROOMS, **groups):
    return {"plan": plan, "duration": duration, "crowds": groups}


@settings(max_examples=15)
@given(
    st.integers(0, 1000),
    st.lists(st.sampled_from(["stand", "waypoint", "go", "leave"]), min_size=2, max_size=2),
    st.integers(1, 90),
)
def test_people_keep_to_allowed_moves_and_their_speed_and_never_share_a_tile(
    seed, movements, count
):
    groups = {
        f"{room}_": {"count": count, "in": room, "speed": 1.5, "movement": movement}
        | (
            {}
            if movement == "stand"
            else {"to": {"leave": way, "go": other}.get(movement, ["a", "b"])}
        )
        for room, other, way, movement in zip("ab", "ba", ("east", "west"), movements, strict=True)
    }
    plan = TWO_ROOMS | {"objects": {"table": {"rect": [4, 1, 1, 4]}}}
    scenario = dwellsim.load(write("s.json", crowds(plan=plan, **groups)))
    world, batches = World(scenario, seed), []
    simulator = Simulator(world)
    simulator.listen(
        world.models(CrowdsLayer).movement, lambda _, movement: batches.append(movement.segments)
    )
    simulator.run(400 * SECOND)
    segments, frame = np.concatenate(batches), scenario.plan.frame
    walked = segments[segments["to_floor"] != AWAY]
    here, there = (frame.under(0, walked[f"{end}_x"], walked[f"{end}_y"]) for end in ("from", "to"))
    allowed = here == there
    for move in range(len(MOVES)):
        allowed |= (there - here == frame.offset(move)) & (
            scenario.plan.grid.moves[here] >> move & 1 == 1
        )
    assert allowed.all()
    metres = np.hypot(walked["to_x"] - walked["from_x"], walked["to_y"] - walked["from_y"])
    assert (metres <= 1.5 * (walked["end"] - walked["start"] + 1) / SECOND).all()
    own = segments[np.lexsort((segments["end"], segments["agent"]))]
    same = own["agent"][1:] == own["agent"][:-1]
    assert (own["start"][1:] >= own["end"][:-1])[same].all()
    assert ((own["from_x"][1:] == own["to_x"][:-1]) & (own["from_y"][1:] == own["to_y"][:-1]))[
        same
    ].all()
    entries, tile_of = entries_of(segments, frame, 0, 2**60), np.full(2 * count, -1)
    for part in np.array_split(
        np.arange(len(entries.time)), np.flatnonzero(np.diff(entries.time // 500_000)) + 1
    ):
        tile_of[entries.agent[part]] = entries.tile[part]
        assert np.bincount(tile_of[tile_of >= 0], minlength=1).max() <= 1
    assert (tile_of < 0).sum() == count * movements.count("leave")


def test_speeds_follow_their_distribution():
    plan = {"rooms": {"way": {"rect": [0, 0, 40, 1000]}}}
    group = {"count": 500, "in": {"rect": [0, 0, 0.5, 1000]}, "speed": "normal(1.2, 0.2)"}
    goal = {"movement": "go", "to": {"rect": [39, 0, 1, 1000]}}
    run = simulate(crowds("11s", plan, p=group | goal))
    mean, deviation = one(
        run, "SELECT avg(x - 0.25) / 10, stddev(x) / 10 FROM positions WHERE t(time) = 10"
    )
    assert (mean, deviation) == pytest.approx((1.2, 0.19), abs=0.025)  # cut off at 2.5 deviations


def test_random_waypoints_gather_people_in_the_middle():
    """Bettstetter and Wagner (2002): the density is about 36 x (1 - x) y (1 - y)."""
    plan = {"rooms": {"square": {"rect": [0, 0, 60, 60]}}}
    run = simulate(crowds("1h", plan, p={"count": 20, "movement": "waypoint"}))
    share = one(run, "SELECT avg((abs(x - 30) < 15 AND abs(y - 30) < 15)::INT) FROM positions")
    assert share == pytest.approx((11 / 16) ** 2, abs=0.04)
    assert one(run, "SELECT count(*) FROM positions") == 20 * (3600 + 1)  # each second, and the end


def test_stairs_let_one_person_a_second_through_each_metre_of_their_width():
    rooms = {"down": {"rect": [0, 0, 10, 10]}, "up": {"rect": [0, 0, 10, 10], "floor": 1}}
    plan = {"rooms": rooms, "doors": {"out": {"at": [0, 5], "width": 4}}}
    plan["stairs"] = {"flight": {"at": [8, 5], "width": 0.8}}
    run = simulate(crowds("5min", plan, p={"count": 100, "in": "up", "movement": "leave"}))
    times = seconds(run, "SELECT t(time) FROM positions WHERE away ORDER BY time")
    assert len(times) == 100
    assert 80 / (times[90] - times[10]) == pytest.approx(0.8, rel=0.08)


def test_waypoints_lead_round_walls_and_up_stairs():
    rooms = TWO_ROOMS["rooms"] | {"up": {"rect": [0, 0, 10, 6], "floor": 1}}
    plan = TWO_ROOMS | {"rooms": rooms, "stairs": {"flight": {"at": [1, 1]}}}
    run = simulate(crowds("20min", plan, p={"count": 5, "movement": "waypoint", "pause": "3s"}))
    visited = (
        "SELECT count(DISTINCT (floor, x > 10)) FROM positions WHERE t(time) > 600 GROUP BY agent"
    )
    assert seconds(run, visited) == [3] * 5


def test_sensors_see_members_as_they_see_residents():
    sensors = {
        "pir": {"type": "motion", "room": "b"},
        "inner": {"type": "contact", "door": "mid"},
        "outer": {"type": "contact", "door": "east"},
        "air": {"type": "co2", "room": "a"},
    }
    group = {"count": 30, "in": "a", "movement": "leave", "to": "east", "after": "20min"}
    run = simulate(crowds("30min", guest=group) | {"sensors": sensors})
    for sensor, states in (
        ("pir", ["ON", "OFF"]),
        ("inner", ["OPEN", "CLOSED"]),
        ("outer", ["OPEN", "CLOSED"]),
    ):
        found = seconds(
            run,
            f"SELECT t(time), text, cause FROM readings WHERE sensor = '{sensor}' ORDER BY time",
        )
        assert [found[0][1], found[-1][1]] == states
        assert 1200 <= found[0][0] < 1220 and found[0][2].startswith("guest")
    # 30 people breathe out 0.004 l/s each for 20 minutes into 150 m³: about 960 ppm, less airing.
    assert (
        600 < one(run, "SELECT max(value) - min(value) FROM readings WHERE sensor = 'air'") < 1300
    )


def test_a_crowd_that_starts_in_an_outer_door_comes_in_by_it():
    group = {"count": 20, "in": "west", "after": "uniform(10s, 60s)", "movement": "go", "to": "b"}
    run = simulate(crowds("3min", p=group))
    first = seconds(run, "SELECT min(t(time)), arg_min(x, time) FROM positions GROUP BY agent")
    assert len(first) == 20 and all(10 <= time <= 70 and x < 2 for time, x in first)
    assert one(run, "SELECT count(*) FROM positions WHERE t(time) = 179 AND x > 10") == 20


def test_news_goes_from_mouth_to_mouth_but_not_through_walls():
    rooms = {"way": {"rect": [0, 0, 30, 1]}, "next_door": {"rect": [0, 1, 30, 2]}}
    doors = {"out": {"at": [0, 0.5]}, "other": {"at": [0, 2]}}
    relay = {"on": {"go": {"after": "2s", "tell": 3, "label": "told"}}}
    groups = {f"at{x}_": {"count": 1, "in": [x, 0.25], **relay} for x in (1.25, 4.25, 7.25, 12.25)}
    groups["behind"] = {"count": 1, "in": [10.25, 1.25], **relay}
    people = {
        "bo": {
            "at": [9.75, 0.25],
            "script": "on(go) { activity(heard) { wait(1); } } lie_still(60);",
        },
    }
    scenario = crowds("1min", {"rooms": rooms, "doors": doors}, **groups) | {"people": people}
    scenario["radios"] = {"pager": {"type": "wired", "carrier": "at1.25_1"}}
    scenario["alerts"] = {"go": {"at": "5s", "to": "pager"}}
    assert seconds(
        simulate(scenario), "SELECT round(t(time)), agent, source FROM news ORDER BY time"
    ) == [
        (5, "at1.25_1", "pager"),
        (8, "at4.25_1", "at1.25_1"),
        (11, "at7.25_1", "at4.25_1"),
        (14, "bo", "at7.25_1"),
    ]


def test_a_siren_sends_people_to_the_exit_that_it_names_and_nothing_turns_them_back():
    on = {"out": {"movement": "leave", "to": "east"}, "stay": {"movement": "stand"}}
    scenario = crowds(p={"count": 20, "in": "a", "on": on})
    run = simulate(scenario | {"alerts": {"out": {"at": "10s"}, "stay": {"at": "12s"}}})
    assert run.summary["crowds"]["p"]["exits"] == {"east": 20}
    assert set(seconds(run, "SELECT DISTINCT activity FROM activities")) == {"stand", "leave"}


def test_neither_listening_nor_running_from_the_saved_folder_changes_a_row():
    plain = dwellsim.run("office-fire", seed=3)
    assert all_rows(dwellsim.run("office-fire", seed=3, on_reading=lambda _: None)) == all_rows(
        plain
    )
    assert all_rows(dwellsim.run(plain.path)) == all_rows(plain)


def test_a_copy_goes_on_as_the_original_and_with_a_new_seed_does_not():
    def rest_of(simulator):
        rows = []
        simulator.writer = rows.append
        simulator.run(100 * SECOND)
        return [
            r.columns["x" if r.table == "positions" else "time"].tolist()
            for r in rows
            if r.table in ("positions", "packets")
        ]

    simulator = Simulator(World(dwellsim.load("office-fire"), 1))
    simulator.run(40 * SECOND)
    same, other = simulator.copy(), simulator.copy(seed=2)
    assert rest_of(simulator) == rest_of(same) != rest_of(other)


@pytest.mark.parametrize(
    ("group", "complaint"),
    [
        ({"count": 300, "in": "a"}, "room for 240"),
        ({"count": 1, "in": "aa"}, 'Did you mean "a"?'),
        ({"count": 1, "in": [50, 50]}, "outside the rooms"),
        ({"count": 1, "movement": "go"}, "say where they go"),
        ({"count": 1, "speed": "normal(1)"}, "write normal(MEAN, DEVIATION)"),
        ({"count": 1, "speed": 0}, "from 0.1 to 10 m/s"),
        ({"count": 1, "after": 5}, "needs a unit"),
        ({"count": 1, "in": "cell", "movement": "leave"}, '"cell" has no door'),
        ({"count": 9, "in": "west"}, "would stand in the door"),
        ({"count": 100_001}, "100000"),
    ],
)
def test_a_faulty_crowd_is_refused_with_its_cause(group, complaint):
    plan = TWO_ROOMS | {"rooms": TWO_ROOMS["rooms"] | {"cell": {"rect": [0, 6, 2, 2]}}}
    [line] = problems(write("s.json", crowds(plan=plan, p=group)))
    assert complaint in line


def test_a_distribution_that_yaml_cuts_at_its_comma_is_explained():
    text = (
        "plan: {rooms: {a: {rect: [0, 0, 5, 5]}}}\ncrowds:\n  p: {count: 1, speed: normal(1, 0.2)}"
    )
    assert all("needs quotes" in line for line in problems(write("s.yaml", text)))


@pytest.mark.parametrize("seed", range(6))
def test_nobody_settles_in_a_door_and_keeps_the_rest_out(seed):
    group = {"count": 120, "in": "west", "after": "uniform(0s, 5min)", "movement": "go", "to": "a"}
    run = simulate(crowds("8min", p=group), seed=seed)
    assert one(run, "SELECT count(DISTINCT agent) FROM positions") == 120


def test_a_near_miss_of_a_message_is_refused():
    scenario = crowds(p={"count": 1, "on": {"bel": {}}}) | {"alerts": {"bell": {"at": "1s"}}}
    assert 'Did you mean "bell"?' in problems(write("s.json", scenario))[0]
