import math
from itertools import pairwise

import pytest

import dwellsim
from dwellsim.devs import SECOND, Simulator
from dwellsim.scenario import World
from tests.homes import FLAT, corridor, flat, problems, rows, write


def test_positions_hold_where_each_move_starts_turns_and_ends():
    person = {"tile": [0, 0], "speed": 0.25, "script": "wait(5); goto(2, 2); wait(1); goto(2, 1);"}
    plan = {"tile": 0.5, "map": "...\n##.\n##."}
    run = dwellsim.run(write("s.json", {"plan": plan, "people": {"ada": person}}))
    assert rows(run, "positions", "time", "x", "y") == [
        (0, 0.25, 0.25),
        (5, 0.25, 0.25),
        (9, 1.25, 0.25),
        (13, 1.25, 1.25),
        (14, 1.25, 1.25),
        (16, 1.25, 0.75),
    ]
    assert run.summary["people"]["ada"]["walked_m"] == 2.5


def test_a_diagonal_step_takes_root_two_times_as_long():
    person = {"tile": [0, 0], "speed": 0.8, "script": "goto(3, 3);"}
    plan = {"tile": 1, "map": "....\n" * 4, "path_noise": 0}
    run = dwellsim.run(write("s.json", {"plan": plan, "people": {"ada": person}}))
    assert run.summary["simulated_s"] == pytest.approx(3 * math.sqrt(2) / 0.8, abs=1e-6)


def test_between_two_rows_everyone_rests_or_walks_at_their_own_speed():
    run = dwellsim.run("apartment", duration="1d")
    for name, speed in (("ada", 1.1), ("ben", 0.8)):
        track = rows(run, "positions", "time", "x", "y", agent=name)
        speeds = {round(math.dist(a[1:], b[1:]) / (b[0] - a[0]), 4) for a, b in pairwise(track)}
        assert speeds == {0, speed}


def test_a_run_without_duration_ends_with_its_last_script():
    run = dwellsim.run(corridor("goto(3, 0);", ben={"script": "wait(40);"}, cat={}))
    assert run.summary["simulated_s"] == 40
    assert [p["script_ended_s"] for p in run.summary["people"].values()] == [3, 40, 0]


def test_a_run_with_a_duration_holds_nothing_past_its_end():
    run = dwellsim.run(corridor("goto(2, 0); wait(1); goto(9, 0);"), duration="5s")
    assert rows(run, "positions", "time", "x") == [(0, 0.5), (2, 2.5), (3, 2.5), (5, 4.5)]


def test_goto_a_room_ends_anywhere_on_its_free_floor_and_not_again_once_there():
    run = dwellsim.run(flat("goto(bath); wait(1); goto(bath); goto(bed); wait(1);" * 400))
    track = rows(run, "positions", "time", "x", "y")
    rests = [a[1:] for a, b in pairwise(track) if a[1:] == b[1:]]
    bath = {(5.25 + x / 2, 0.25 + y / 2) for x in range(4) for y in range(8)}
    assert set(rests[::2]) == bath - {(6.75, 3.25), (6.75, 3.75)}
    assert all(x < 2 and y < 1 for x, y in rests[1::2])
    assert rows(dwellsim.run(flat("goto(living); goto(bed); wait(1);")), "positions", "time") == [0]


def test_away_from_doors_and_seats_each_person_walks_the_same_with_or_without_company():
    script = "goto(fridge); goto(1, 6);" * 20
    alone = dwellsim.run(flat(script))
    text = FLAT.replace("people:\n", "people:\n  ben: {at: bed, script: ada.ail}\n")
    together = dwellsim.run(flat(script, text))
    ada, ben = (rows(together, "positions", "time", "x", "y", agent=a) for a in ("ada", "ben"))
    assert ada == rows(alone, "positions", "time", "x", "y")
    assert ada != ben


def test_someone_who_starts_in_a_wall_or_object_is_told_the_nearest_free_tile():
    assert problems(flat(text=FLAT.replace("at: bed", "at: [4.7, 3.7]"))) == [
        'home.yaml:16: ada cannot start there: tile (9, 7) is inside "fridge". '
        "The nearest free tile is (9, 6), at [4.75, 3.25] m."
    ]


def track_of(simulator, until):
    batches = []
    simulator.writer = batches.append
    simulator.run(until)
    tracks = [batch.columns for batch in batches if batch.table == "positions"]
    return [row for c in tracks for row in zip(c["time"] / SECOND, c["x"], c["y"], strict=True)]


@pytest.mark.parametrize("moment", [0, 1, 3 * SECOND, 31 * SECOND + 7])
def test_a_copy_goes_on_alike_and_with_a_new_seed_otherwise_but_never_jumps(moment):
    scenario = dwellsim.load(flat("goto(bath); wait(2); goto(bed); wait(2);" * 10))
    simulator = Simulator(World(scenario, seed=1))
    past = track_of(simulator, moment)
    same, other = simulator.copy(), simulator.copy(seed=2)
    future, future_again, other_future = (
        track_of(s, 900 * SECOND) for s in (simulator, same, other)
    )
    assert future_again == future
    assert other_future != future
    whole = past + other_future
    assert {round(math.dist(a[1:], b[1:]) / (b[0] - a[0]), 4) for a, b in pairwise(whole)} == {0, 1}
    assert sum(a[1:] == b[1:] for a, b in pairwise(whole)) == 19
