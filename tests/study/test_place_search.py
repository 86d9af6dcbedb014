"""The search for a layout, its estimates and its baselines, beside slow and plain versions."""

import itertools
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dwellsim
from dwellsim.study.place.baselines import grids
from dwellsim.study.place.coverage import CoverageEstimate
from dwellsim.study.place.recognition import RecognitionEstimate
from dwellsim.study.place.sampling import sites, thinned
from dwellsim.study.place.search import search
from dwellsim.study.place.tasks import Candidate
from tests.homes import write

CANDIDATES, NEEDS = 9, 14


def some_sensors(luck):
    fields = [np.flatnonzero(luck.random(NEEDS) < 0.3) for _ in range(CANDIDATES + 1)]
    seen, told = luck.random(NEEDS), luck.random((NEEDS, 3)) ** 4

    def plain(chosen):
        cells = defaultdict(list)
        for tile in range(NEEDS):
            if watchers := tuple(n for n in [*chosen, CANDIDATES] if tile in fields[n]):
                cells[watchers].append(tile)
        return sum(seen[tiles].sum() + told[tiles].sum(axis=0).max() for tiles in cells.values())

    return RecognitionEstimate(fields[:-1], fields[-1:], seen, told), plain


def some_hubs(luck):
    fails = luck.random((CANDIDATES + 1, NEEDS)).astype(np.float32) ** 0.3
    worth = luck.random(NEEDS)

    def plain(chosen):
        return sum(worth[n] * (1 - fails[[*chosen, CANDIDATES], n].prod()) for n in range(NEEDS))

    return CoverageEstimate(fails[:-1], fails[-1].astype(float), worth), plain


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.sampled_from([some_sensors, some_hubs]), st.integers(1, 4))
def test_the_search_comes_within_five_per_cent_of_trying_every_layout(seed, kind, budget):
    estimate, plain = kind(np.random.default_rng(seed))
    fewer, chosen = search(estimate, [budget - 1, budget], seed)
    assert len(set(chosen)) == budget
    assert plain(chosen) >= 0.95 * max(
        map(plain, itertools.combinations(range(CANDIDATES), budget))
    )
    assert estimate.value(chosen) == pytest.approx(plain(chosen), abs=1e-4)
    for number in set(range(CANDIDATES)) - set(fewer):
        added = plain([*fewer, number]) - plain(fewer)
        assert estimate.gains(fewer)[number] == pytest.approx(added, abs=1e-4)


def test_the_search_gives_up_the_best_single_place_for_a_better_pair():
    fields = [np.array(tiles) for tiles in ([1, 2, 3, 4], [0, 1, 2], [3, 4, 5])]
    estimate = RecognitionEstimate(fields, [], np.ones(6), np.zeros((6, 1)))
    assert list(search(estimate, [1, 2], 0)) == [(0,), (1, 2)]


def test_thinning_keeps_sums_right():
    weights = np.random.default_rng(1).exponential(size=20_000) ** 2
    kept, new = thinned(weights, 2_000, np.random.default_rng(2))
    assert len(kept) == 2_000
    assert new[kept < 5_000].sum() == pytest.approx(weights[:5_000].sum(), rel=0.05)


def layout_of(rooms):
    return dwellsim.load(write("plan.yaml", f"plan: {{tile: 1, rooms: {rooms}}}")).plan.layout


def test_an_even_grid_has_a_device_in_the_middle_of_each_equal_part_of_each_floor():
    layout = layout_of("{a: {rect: [0, 0, 6, 6]}, b: {rect: [0, 0, 6, 6], floor: 1}}")
    tiles, frame = np.flatnonzero(layout.is_floor), layout.frame
    found = [
        {(frame.address(tiles[n])[0], *frame.centre(tiles[n])) for n in grid}
        for grid in grids(layout, [Candidate(tile) for tile in tiles], 8)
    ]
    assert set(itertools.product([0, 1], [1.5, 4.5], [1.5, 4.5])) in found


def test_a_large_plan_has_few_sites_which_reach_every_corner_and_the_busy_tile():
    layout = layout_of("{a: {rect: [0, 0, 200, 100]}}")
    busy = layout.frame.under(0, np.array([33.5]), np.array([77.5]))
    found = sites(layout, busy, np.ones(1), 200)
    x, y = layout.frame.centre(found)
    assert len(found) <= 200 and busy[0] in found
    for corner_x, corner_y in itertools.product([0, 200], [0, 100]):
        assert np.hypot(x - corner_x, y - corner_y).min() < 10  # each has 100 m²
