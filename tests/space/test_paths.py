"""Paths on random plans, checked with plain geometry and Dijkstra's algorithm."""

import heapq
import math
import random
from itertools import pairwise, product

import networkx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dwellsim
from benchmarks.path_noise import measure
from dwellsim.core.errors import Problems, SourceLocation
from dwellsim.space import Plan, PlanSpec, lay_out
from dwellsim.space.fixtures import Fixtures
from dwellsim.space.paths import find_path
from dwellsim.space.spec import PATH_NOISE


def build(spec):
    problems = Problems(lambda path: SourceLocation(str(path)))
    plan = Plan(lay_out(PlanSpec.model_validate(spec), problems), [], Fixtures())
    problems.raise_any()
    return plan


def walk(plan, start, goal, noise, key):
    count = find_path(plan.grid, plan.search, int(start), int(goal), float(noise), np.uint64(key))
    return plan.search.path[:count].tolist()


def steps_from(tile, floor):
    x, y = tile
    near = [(x + dx, y + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]
    return [(a, b) for a, b in near if {(a, b), (a, y), (x, b)} <= floor]


def dijkstra(start, floor):
    distances, frontier = {}, [(0.0, start)]
    while frontier:
        distance, tile = heapq.heappop(frontier)
        if tile not in distances:
            distances[tile] = distance
            for other in steps_from(tile, floor):
                heapq.heappush(frontier, (distance + math.dist(tile, other), other))
    return distances


@given(seed=st.integers(0, 2**32), noise=st.sampled_from([0, 0, 3, 50]))
def test_among_wall_tiles_a_path_is_connected_and_with_no_noise_shortest(seed, noise):
    chance = random.Random(seed)
    floor = {(x, y) for x in range(12) for y in range(9) if chance.random() > 0.25}
    drawn = "\n".join("".join("#."[(x, y) in floor] for x in range(12)) for y in range(9))
    plan = build({"tile": 1, "map": drawn})
    start = chance.choice(sorted(floor))
    distances = dijkstra(start, floor)
    origin = plan.frame.index_of(0, *start)
    for goal in chance.sample(sorted(floor), 15):
        target = plan.frame.index_of(0, *goal)
        path = [plan.frame.address(tile)[1:] for tile in walk(plan, origin, target, noise, seed)]
        foreseen = plan.reachable(plan.home_region(np.array([origin])), np.array([target]))
        assert bool(path) == (goal in distances) == bool(len(foreseen))
        if path:
            assert (path[0], path[-1]) == (start, goal)
            assert all(after in steps_from(tile, floor) for tile, after in pairwise(path))
            length = sum(math.dist(*step) for step in pairwise(path))
            assert noise or length == pytest.approx(distances[goal])


def crossing(p, q, a, b):
    """Where the segments pq and ab meet, or None."""
    (px, py), (qx, qy), (ax, ay), (bx, by) = p, q, a, b
    determinant = (qx - px) * (by - ay) - (qy - py) * (bx - ax)
    if abs(determinant) < 1e-12:
        return None
    along_pq = ((ax - px) * (by - ay) - (ay - py) * (bx - ax)) / determinant
    along_ab = ((ax - px) * (qy - py) - (ay - py) * (qx - px)) / determinant
    if 0 <= along_pq <= 1 and 0 <= along_ab <= 1:
        return px + along_pq * (qx - px), py + along_pq * (qy - py)
    return None


@settings(max_examples=60)
@given(seed=st.integers(0, 2**32), tile=st.sampled_from([0.2, 0.3, 0.5, 1]))
def test_a_path_crosses_a_slanted_wall_only_in_its_door_and_other_walls_nowhere(seed, tile):
    chance = random.Random(seed)
    top, bottom = ((round(chance.uniform(3, 9), 2), y) for y in (-2, 6))
    door = ((top[0] + bottom[0]) / 2, 2)
    screen = [(round(chance.uniform(0, 1.4), 2), chance.uniform(-2, 4)) for _ in range(2)]
    plan = build(
        {
            "tile": tile,
            "rooms": {
                "west": {"polygon": [(-1, -2), top, bottom, (-1, 6)]},
                "east": {"polygon": [top, (12, -2), (12, 6), bottom]},
            },
            "walls": [{"from": screen[0], "to": screen[1]}],
            "doors": {"door": {"at": door}},
        }
    )
    west, east = (plan.layout.rooms[room].tolist() for room in ("west", "east"))
    for _ in range(10):
        path = walk(plan, chance.choice(west), chance.choice(east), 3, chance.getrandbits(64))
        steps = list(pairwise(plan.frame.centre(tile) for tile in path))
        assert all(0 < math.dist(*step) < 1.42 * tile for step in steps)
        assert not any(crossing(*step, *screen) for step in steps)
        passes = [point for step in steps if (point := crossing(*step, top, bottom))]
        assert passes
        assert all(math.dist(point, door) <= max(0.45, 0.65 * tile) for point in passes)


def test_the_default_noise_is_the_largest_with_under_one_bad_move_in_a_thousand():
    plan = dwellsim.load("apartment").plan
    counterproductive, _, varied = measure(plan, PATH_NOISE)
    assert counterproductive < 0.001 <= measure(plan, PATH_NOISE + 1)[0]
    assert varied > 0.5


@given(seed=st.integers(0, 2**32))
@settings(max_examples=25)
def test_a_walk_between_floors_takes_the_shortest_way_by_any_stairs(seed):
    chance = random.Random(seed)
    rooms = {f"r{floor}": {"rect": [0, 0, 12, 9], "floor": floor} for floor in range(4)}
    stairs = {}
    for number in range(7):
        floor, x, y = number % 3, chance.randrange(10) + 0.5, number + 0.5
        stairs[f"s{number}"] = {"at": [x, y], "to": [x + 2, y], "floors": [floor, floor + 1]}
    plan = build({"tile": 1, "rooms": rooms, "stairs": stairs})
    graph = networkx.Graph()
    tiles = {(x, y) for x in range(12) for y in range(9)}
    for floor, tile in product(range(4), tiles):
        for other in steps_from(tile, tiles):
            ends = (int(plan.frame.index_of(floor, *each)) for each in (tile, other))
            graph.add_edge(*ends, weight=math.dist(tile, other))
    for flight in plan.layout.stairs.values():
        graph.add_edge(flight.first, flight.second, weight=flight.length_m)
    start, *goals = chance.sample(sorted(graph), 12)
    expected = networkx.single_source_dijkstra_path_length(graph, start)
    for goal in goals:
        assert plan.metres_between(start, goal) == pytest.approx(expected[goal])
