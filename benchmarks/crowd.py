"""The `evacuation` example beside JuPedSim, and how the cost grows with the crowd."""

import time

import jupedsim
import numpy as np
import shapely

import dwellsim
from dwellsim.devs import SECOND, Simulator
from dwellsim.scenario import World

DOORS = [(x, y) for y in (0, 20) for x in (7.5, 22.5)]


def engine(scenario, seconds):
    """CPU seconds for each simulated one, and how many there were. Rows are made, not written."""
    tries = []
    for _ in range(4):  # the first loads the compiled loops
        began = time.process_time()
        world = World(scenario, 0)
        simulator = Simulator(world, writer=lambda rows: None)
        simulator.listen(world.ended, lambda *_, simulator=simulator: simulator.pause())
        simulator.run(seconds * SECOND)
        tries.append(time.process_time() - began)
    return np.median(tries[1:]) / (simulator.now / SECOND), simulator.now / SECOND


def peer():
    """The same hall with JuPedSim's collision-free speed model, at its defaults."""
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
    seconds = simulation.elapsed_time()
    return (time.process_time() - began) / seconds, seconds, simulation.agent_count()


def main():
    ours, emptied = engine(dwellsim.load("evacuation"), 1_000)
    theirs, their_emptied, stuck = peer()
    print("evacuation    empty after  simulated seconds for each CPU second")
    print(f"  dwellsim    {emptied:9.0f} s  {1 / ours:8.1f}   {theirs / ours:.0f} times JuPedSim")
    print(f"  JuPedSim    {their_emptied:9.0f} s  {1 / theirs:8.1f}   {stuck} left inside")
    # The same density, and so the same crush; the first minute, in which few have left.
    larger = dwellsim.load("evacuation", settings={"people": 10_000, "width": 100, "depth": 60})
    small, large = (engine(s, 60)[0] for s in (dwellsim.load("evacuation"), larger))
    print(f"  10,000 people cost {large / small:.1f} times what 1,000 do for a simulated second")


if __name__ == "__main__":
    main()
