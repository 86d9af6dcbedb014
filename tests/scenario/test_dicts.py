"""Scenarios that are given as dicts, and new settings on a loaded scenario."""

import copy
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest

import dwellsim
from dwellsim import InputError
from tests.homes import rows, same_tables, tiles, write

HALL = {
    "parameters": {"pace": 1},
    "plan": {"tile": 1, "map": "." * 10},
    "sensors": {"mat": {"type": "pressure", "tiles": tiles(2)}},
    "people": {"ada": {"tile": [0, 0], "speed": "$pace", "script": "goto(4, 0);"}},
}


def with_ada(**keys):
    return HALL | {"people": {"ada": HALL["people"]["ada"] | keys}}


def seconds(scenario, **options):
    return dwellsim.run(scenario, **options).summary["simulated_s"]


def test_a_dict_runs_as_its_file_does_stays_unchanged_and_its_folder_runs_again():
    given = copy.deepcopy(HALL)
    run = dwellsim.run(given, settings={"sensors.mat.tiles": [[3, 0]]})
    assert given == HALL
    assert run.path == Path("runs/scenario-1").absolute()
    assert rows(run, "readings", "time")
    from_file = dwellsim.run(write("hall.json", HALL), settings={"sensors.mat.tiles": [[3, 0]]})
    assert same_tables(run, from_file)
    assert same_tables(run, dwellsim.run(run.path))


def test_a_dict_takes_pythons_own_values_and_names_files_from_the_current_folder():
    script = write("scripts/ada.ail", "goto(4, 0);")
    given = with_ada(tile=np.array([0, 0]), speed=np.float32(0.5), script=script)
    run = dwellsim.run(given | {"start": datetime(2025, 3, 3, 6), "duration": timedelta(minutes=1)})
    assert f"{run.end:%F %T}" == "2025-03-03 06:01:00"
    assert run.summary["people"]["ada"]["script_ended_s"] == 8
    script.unlink()
    assert same_tables(run, dwellsim.run(run.path))


LOOP = {}
LOOP["plan"] = LOOP


@pytest.mark.parametrize(
    ("given", "place", "message"),
    [
        (with_ada(sped=1), "scenario['people']['ada']['sped']", 'Did you mean "speed"'),
        (with_ada(script="goto(frige);"), "scenario['people']['ada']['script']", "frige"),
        (with_ada(script="../ada.ail"), "scenario['people']['ada']['script']", "outside"),
        (with_ada(tile=[0, {1}]), "scenario['people']['ada']['tile'][1]", "cannot hold a set"),
        (with_ada(speed=float("nan")), "scenario['people']['ada']['speed']", "finite"),
        (HALL | {"duration": -timedelta(1)}, "scenario['duration']", "not a duration"),
        (HALL | {"sensors": {1: {}, "1": {}}}, "scenario['sensors']", "the same"),
        (LOOP, "scenario['plan']['plan']", "holds itself"),
        ([HALL], "scenario", "not a list"),
    ],
)
def test_an_error_in_a_dict_names_the_keys_that_lead_to_it(given, place, message):
    with pytest.raises(InputError, match=message) as raised:
        dwellsim.load(given)
    assert raised.value.problems[0].place.file == place


def test_new_settings_add_to_those_of_a_loaded_scenario_and_leave_it_unchanged(monkeypatch):
    write("home/ada.ail", "goto(4, 0);")
    file = write("home/hall.json", with_ada(script="ada.ail"))
    slow = dwellsim.load(file, settings={"pace": 0.5})
    file.unlink()
    monkeypatch.chdir("home")
    assert seconds(slow, settings={"people.ada.tile": [2, 0]}) == 4
    assert seconds(slow, settings={"pace": 2}) == 2
    assert seconds(slow, script=write("other.ail", "agent(ada) { goto(1, 0); }")) == 2
    assert seconds(slow) == 8
    with pytest.raises(InputError, match='Did you mean "pace"'):
        dwellsim.load(slow, settings={"pase": 2})
