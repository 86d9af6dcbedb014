"""The `evacuation` example beside JuPedSim, and how the cost grows with the crowd."""

import time

import numpy as np
import shapely

import dwellsim
from benchmarks.table import Row, at_least, at_most, rounded
from dwellsim.devs import SECOND
from dwellsim.engine.live_run import LiveRun

DOORS = [(x, y) for y in (0, 20) for x in (7.5, 22.5)]


def engine(scenario, seconds):
    """CPU seconds for each simulated one. Rows are made, not written."""
    tries = []
    for _ in range(4):  # the first loads the compiled loops
        began = time.process_time()
        live = LiveRun(scenario, 0)
        live.run_until(seconds * SECOND)
        live.catch_up()
        tries.append(time.process_time() - began)
    return np.median(tries[1:]) / (live.now / SECOND)


def peer():
    """The same hall with JuPedSim's collision-free speed model, at its defaults."""
    import jupedsim

    porches = [shapely.box(x - 0.5, y - 1, x + 0.5, y + 1) for x, y in DOORS]
    hall = shapely.box(0, 0, 30, 20)
    simulation = jupedsim.Simulation(
        model=jupedsim.CollisionFreeSpeedModel(), geometry=shapely.union_all([hall, *porches])
    )
    exits = []
    for x, y in DOORS:
        near, far = (y - 0.5, y - 1) if y == 0 else (y + 0.5, y + 1)
        stage = simulation.add_exit_stage(shapely.box(x - 0.5, near, x + 0.5, far))
        exits.append((simulation.add_journey(jupedsim.JourneyDescription([stage])), stage))
    places = jupedsim.distribute_by_number(
        polygon=hall,
        number_of_agents=1000,
        distance_to_agents=0.42,
        distance_to_polygon=0.22,
        seed=1,
    )
    for place, speed in zip(
        places, np.random.default_rng(1).uniform(0.97, 1.62, 1000), strict=True
    ):
        journey, stage = exits[np.hypot(*(np.array(DOORS) - place).T).argmin()]
        simulation.add_agent(
            jupedsim.CollisionFreeSpeedModelAgentParameters(
                journey_id=journey, stage_id=stage, position=place, desired_speed=speed
            )
        )
    began = time.process_time()
    while simulation.agent_count() and simulation.elapsed_time() < 400:
        simulation.iterate(100)
    return (time.process_time() - began) / simulation.elapsed_time()


def rows():
    hall = dwellsim.load("evacuation")
    # The same density, and so the same crush; the first minute, in which few have left.
    larger = dwellsim.load("evacuation", settings={"people": 10_000, "width": 100, "depth": 60})
    small, large = engine(hall, 60), engine(larger, 60)
    growth = at_most(15, large / small, "times 1,000's cost")
    yield Row("A crowd of 10,000", f"{rounded(1 / large)} simulated s/s", growth)
    ours, theirs = engine(hall, 1_000), peer()
    yield Row(
        "`evacuation`, 1,000 people",
        f"{rounded(1 / ours)} simulated s/s",
        at_least(200, theirs / ours, "times as fast"),
        f"JuPedSim: {rounded(1 / theirs)}",
    )
