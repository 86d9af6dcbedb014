"""Chooses the n of the randomised A* as Linac's paper does: by counting counterproductive moves.

A move is counterproductive if it leaves the shortest walk to the goal no shorter than before.
Usage: python -m benchmarks.path_noise [SCENARIO ...]
"""

import sys
from functools import cache
from itertools import pairwise

import numpy as np

import dwellsim
from dwellsim.devs import Stream
from dwellsim.space.paths import find_path

NOISES = (0, 0.5, 1, 1.5, 2, 2.5, 3, 4, 6)


def measure(plan, noise, pairs=2_000):
    """The share of moves that are counterproductive, the mean detour, and the share of pairs of
    tiles between which two walks differ."""

    def path(start, goal, noise, key=0):
        count = find_path(plan.grid, plan.search, start, goal, float(noise), np.uint64(key))
        return plan.search.path[:count].tolist(), plan.search.cost[goal]

    @cache
    def shortest(start, goal):
        return path(start, goal, 0)[1]

    free = np.flatnonzero(plan.grid.free)
    tiles = plan.reachable(plan.home_region(free), free).tolist()
    stream = Stream(0, "path noise", "pairs")
    moves = counterproductive = varied = walked = least = 0
    for _ in range(pairs):
        start, goal = (tiles[stream.below(len(tiles))] for _ in range(2))
        walk, length = path(start, goal, noise, stream.bits())
        varied += walk != path(start, goal, noise, stream.bits())[0]
        left = [shortest(tile, goal) for tile in walk]
        counterproductive += sum(after > before - 1e-9 for before, after in pairwise(left))
        moves, walked, least = moves + len(walk) - 1, walked + length, least + left[0]
    return counterproductive / moves, walked / least - 1, varied / pairs


def main(scenarios=("apartment",)):
    for scenario in map(dwellsim.load, scenarios):
        print(
            f"\n| n, in {scenario.name} | Counterproductive moves | Detour | Repeats that differ |"
        )
        print("|---|---|---|---|")
        for noise in NOISES:
            bad, detour, varied = measure(scenario.plan, noise)
            print(f"| {noise} | {bad:.2%} | {abs(detour):.1%} | {varied:.0%} |")


if __name__ == "__main__":
    main(sys.argv[1:] or ["apartment"])
