"""Linac's files, the figures measured from Linac, and a test for each of its faults."""

import json
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise, permutations
from pathlib import Path
from statistics import mean

import pytest

import dwellsim
from benchmarks.linac_agreement import BUSIEST, READINGS, SECONDS, summaries
from dwellsim.importers.scenarios import import_files
from tests.homes import linac_plan, linac_sensor, problems, rows, same_tables, write


def run(picture, body, macros="", **more):
    script = write("input.json", {"input": f"{macros} agent(A){{{body}}}"})
    return dwellsim.run(linac_plan(picture, **more), script=script)


def test_the_sample_agrees_with_what_linac_gives(linac_samples):
    ours = summaries(linac_samples, seeds=20)
    for summary in ours:
        assert summary["readings"] == pytest.approx(mean(READINGS), rel=0.1)
        assert summary["simulated_s"] == pytest.approx(mean(SECONDS), rel=0.02)
    means = {name: mean(summary["sensors"][name] for summary in ours) for name in BUSIEST}
    assert means == pytest.approx(BUSIEST, rel=0.1)


def test_the_samples_first_reading_is_linacs(linac_samples):
    result = dwellsim.run(
        linac_samples / "floorplan.json", script=linac_samples / "editor-input.json"
    )
    first = result.readings.to_pylist()[0]
    assert (first["time"].isoformat(), first["sensor"]) == (
        "2020-01-01T00:00:00.625000+00:00",
        "M28",
    )


def test_goto_the_tile_one_is_on_does_nothing():
    result = run("A.", "goto(0,0); wait(1); goto(1,0); goto(1,0);")
    assert rows(result, "positions", "time", "x") == [(0, 0.5), (1, 0.5), (2, 1.5)]


def test_code_between_two_block_comments_runs():
    assert run("A", "/* one */ wait(5); /* two */ wait(1);").summary["simulated_s"] == 6


@pytest.mark.parametrize("names", list(permutations(["a", "ab", "z"])))
def test_any_macro_may_call_any_other(names):
    first, second, third = names
    macros = f"macro({first}){{{second}();}} macro({third}){{wait(3);}} "
    macros += f"macro({second}){{{third}(); {third}();}}"
    assert run("A", f"{first}();", macros).summary["simulated_s"] == 6


def test_a_space_after_a_comma_is_fine_and_an_error_has_a_line():
    assert run("A..", "goto(2, 0);").summary["simulated_s"] == 2
    (message,) = problems("floorplan.json", script=write("s.ail", "agent(A){\n\n goto(2,,0);\n}"))
    assert message.startswith("s.ail:3:")


def test_nobody_walks_onto_a_non_walkable_active_sensor():
    tv = linac_sensor("tv", "Television", [(1, 0)], [(2, 0)], walkable=False)
    result = run("A.. ...", "interact(tv,ON); goto(0,0);" * 30, activeSensors=[tv])
    track = rows(result, "positions", "x", "y")
    halfway = [((a[0] + b[0]) / 2, (a[1] + b[1]) / 2) for a, b in pairwise(track)]
    assert len(track) > 120
    assert (1.5, 0.5) not in track + halfway


def test_nobody_squeezes_between_two_walls():
    assert run("A#. .#. ...", "goto(2,0);").summary["simulated_s"] == 6
    with pytest.raises(dwellsim.InputError, match=r"A cannot reach tile \(1, 1\)"):
        run("A# #.", "goto(1,1);")


def test_a_sensor_out_of_reach_is_an_error_not_a_reading():
    tv = linac_sensor("tv", "Television", [(2, 0)], [(2, 0)], walkable=True)
    with pytest.raises(dwellsim.InputError, match='A cannot reach "tv": walls close it off'):
        run("A#.", "interact(tv,ON);", activeSensors=[tv])
    assert not Path("runs").exists()


def test_two_users_at_once_do_not_disturb_each_other():
    scenario = dwellsim.load("apartment")
    alone = [dwellsim.run(scenario, seed=seed) for seed in range(4)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda seed: dwellsim.run(scenario, seed=seed), range(4)))
    assert all(map(same_tables, alone, together))
    assert len({result.path for result in together}) == 4


def test_readings_come_with_who_caused_them_and_what_they_were_doing():
    result = run("A..", "activity(walk){goto(2,0);}", passiveSensors=[mat()])
    query = """SELECT cause, activity FROM readings
        JOIN activities ON time BETWEEN start_time AND end_time"""
    assert result.sql(query).to_pylist() == [{"cause": "A", "activity": "walk"}]


def test_a_tile_in_both_areas_of_an_obstacle_ends_a_walk_but_is_no_way_through():
    chair = linac_sensor("chair", "", [(1, 0)], [(1, 0)], walkable=False)
    assert (
        run("A..", "goto(chair); goto(0,0); goto(1,0);", entities=[chair]).summary["simulated_s"]
        == 3
    )
    with pytest.raises(dwellsim.InputError, match='the way is blocked by "chair"'):
        run("A..", "goto(2,0);", entities=[chair])


def mat(**changes):
    return (
        linac_sensor("mat", "FloorSensor", [], [(1, 0)], triggerFrequency=2_000_000_000) | changes
    )


def test_the_trigger_frequency_is_a_period_in_nanoseconds():
    result = run("A.", "goto(mat); wait(4);", passiveSensors=[mat(colour="red")])
    assert rows(result, "readings", "time") == [0.5, 2.5, 4.5]


@pytest.mark.parametrize(
    ("more", "text_on_line", "expected"),
    [
        ({"passiveSensors": [mat(type="entities.library.Flor")]}, "Flor", 'Did you mean "floor"?'),
        ({"passiveSensors": [mat(triggerFrequency=5)]}, "triggerFrequency", "in nanoseconds"),
        ({"passiveSensors": [mat(interactArea=[{"x": 7, "y": 0}])]}, "interactArea", "outside"),
        ({"passiveSensors": [mat(), mat()]}, "{", '"mat" is used twice'),
        ({"pasiveSensors": []}, "pasiveSensors", 'Did you mean "passiveSensors"?'),
        ({"walls": [{"x": 0, "y": 0}]}, "initialPosition", "tile (0, 0) is inside a wall"),
        ({"width": "wide"}, "width", 'width should be a whole number, not "wide"'),
        ({"width": 10**9}, "width", "limit of 4,000,000 tiles"),
    ],
)
def test_a_fault_in_a_floor_plan_is_reported_at_its_line(more, text_on_line, expected):
    plan = linac_plan("A.", **more)
    (message,) = problems(plan)
    assert expected in message
    assert text_on_line in plan.read_text().splitlines()[int(message.split(":")[1]) - 1]


def test_an_imported_scenario_runs_as_the_files_it_came_from():
    direct = run(
        "A... .#.. ....", "goto(3,2); goto(007); wait(3);" * 5, passiveSensors=[mat(name="007")]
    )
    settings = write("simulator.json", {"clock": "2020-01-01T00:00:00.000000000", "seed": None})
    files = [Path("input.json"), settings, Path("floorplan.json")]
    scenario, script = import_files(files, Path("mine/home.yaml"))
    assert same_tables(dwellsim.run(scenario), direct)
    assert script.read_text() == json.loads(Path("input.json").read_text())["input"]
    with pytest.raises(dwellsim.InputError, match="exists already"):
        import_files(files, Path("mine/home.yaml"))


def test_import_takes_the_clock_and_seed_from_the_settings():
    settings = write("simulator.json", {"clock": "2021-06-01T12:30:00.000000000", "seed": 12})
    (scenario,) = import_files([linac_plan("A."), settings], Path("mine"))
    spec = dwellsim.load(scenario).spec
    assert (spec.start.isoformat(), spec.seed) == ("2021-06-01T12:30:00+00:00", 12)
