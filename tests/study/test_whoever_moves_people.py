"""Forecasts and placements see people alike, whatever moves them: script, simulator or layer."""

import csv
from pathlib import Path

import pytest

import dwellsim

PLUGIN = '''
import numpy as np
from dwellsim.core.specs import Spec
from dwellsim.devices.replay import Replay
from dwellsim.messages import topics
from dwellsim.messages.movement import SEGMENT, Movement
from dwellsim.simulators import SECOND, Simulation, SimulatorSpec, Walk
from dwellsim.world.agents import Role
from dwellsim.world.layer import Layer

class Herd(SimulatorSpec):
    """Walks ada straight to the hall after a minute."""
    seconds: int = 5
    def build(self, name, site, seed):
        return Herding(self.seconds)

class Herding(Simulation):
    next_time = 60 * SECOND
    def __init__(self, seconds):
        self.seconds = seconds
    def step(self, now):
        self.next_time = None
        return [Walk("ada", (7.75, 2.25), now + self.seconds * SECOND)]

GUARD = Role("guard")

class GuardSections(Spec):
    guard: bool = False

class _Patrol(Replay):
    def correct(self, corrections, rng):
        with open("corrections.txt", "a") as file:
            print(*(change for _, change in corrections.people), file=file)

class GuardLayer(Layer):
    """One person of a new role, who goes from the office to the hall after a minute."""
    sections = GuardSections
    def declare(self, context):
        context.declared.agents.add(GUARD, ["gus"] * self.spec.guard)
    def build(self, builder):
        for number in builder.declared.agents.numbers_of(GUARD):
            steps = [(0, 0, 3.25, 2.25, 3.25, 2.25, number, 0, 0, True, True)]
            for n, x in enumerate((3.25, 3.75, 4.25), 60):
                start, end = n * SECOND, (n + 1) * SECOND
                steps.append((start, end, x, 2.25, x + 0.5, 2.25, number, 0, 0, True, True))
            patrol = builder.add(_Patrol("patrol", [(0, Movement(np.array(steps, SEGMENT)))]))
            builder.send(topics.MOVEMENT, patrol.value, [GUARD])
'''
ROOMS = """\
duration: 4min
plan:
  rooms:
    office: {rect: [0, 0, 4, 4], open_to: hall}
    hall: {rect: [4, 0, 4, 4]}
sensors:
  count: {type: counter, room: hall, period: 10s}
forecast:
  horizon: 40s
  interval: 40s
  copies: 2
  patterns: {busy: {crowded: {in: hall, people: 1}}}
"""
MOVERS = {
    "script": 'people: {ada: {at: office, script: "wait(60); goto(hall); lie_still(1h);"}}',
    "simulator": "people: {ada: {at: office}}\nsimulators: {herd: {type: herd}}",
    "layer": "guard: true",
}
PLUGINS = ["movers.py"]


def saved(more, name="rooms.yaml"):
    Path("movers.py").write_text(PLUGIN)
    Path(name).write_text(f"{ROOMS}{more}\n")
    return name


def column(forecasts, file, name):
    with (forecasts.path / file).open() as rows:
        return [float(row[name]) for row in csv.DictReader(rows)]


@pytest.mark.parametrize("mover", MOVERS)
@pytest.mark.parametrize("stored", [False, True])
def test_a_forecast_foresees_someone_who_enters_the_hall_after_a_minute(mover, stored):
    file = saved(MOVERS[mover])
    source = {"source": dwellsim.run(file, plugins=PLUGINS)} if stored else {"seed": 1}
    found = dwellsim.forecast(file, plugins=PLUGINS, **source)
    assert column(found, "forecasts.csv", "copies_within") == [1] * 6
    assert column(found, "outcomes.csv", "held")[:5] == [0, 1, 1, 1, 1]


@pytest.mark.parametrize("mover", MOVERS)
def test_a_placed_sensor_sees_the_one_walk_that_there_is(mover):
    placed = dwellsim.place(saved(MOVERS[mover]), sensors=1, seeds=1, plugins=PLUGINS)
    run = dwellsim.run(placed.path / "scenario.yaml", plugins=PLUGINS)
    query = "SELECT minute(time) AS at FROM readings WHERE sensor = 'motion_1' AND text = 'ON'"
    assert 1 in run.sql(query)["at"].to_pylist()


def test_in_a_stored_run_someone_is_counted_half_way_through_a_long_straight_walk():
    # 7.5 m in 160 s from x = 0.25: the hall's edge at x = 4 is reached at 60 + 80 s.
    herd = "people: {ada: {at: [0.25, 2.25]}}\nsimulators: {herd: {type: herd, seconds: 160}}"
    run = dwellsim.run(saved(herd), plugins=PLUGINS)
    found = dwellsim.forecast("rooms.yaml", source=run, plugins=PLUGINS)
    assert column(found, "outcomes.csv", "held") == [0, 0, 0, 1, 1]


def test_a_drone_in_the_hall_of_a_stored_run_is_not_a_person():
    run = dwellsim.run(saved("drones: {bee: {route: [[5, 1], [7, 3]]}}"))
    assert set(run.positions["agent"].to_pylist()) == {"bee"}
    found = dwellsim.forecast("rooms.yaml", source=run)
    assert column(found, "outcomes.csv", "within") == [0] * 5


def test_a_new_layers_model_is_told_how_far_off_its_copys_count_was():
    empty = dwellsim.run(saved("", "empty.yaml"))
    dwellsim.forecast(saved(MOVERS["layer"]), source=empty, plugins=PLUGINS)
    told = Path("corrections.txt").read_text().split()
    assert (told[0], told[-1]) == ("0", "-1")
