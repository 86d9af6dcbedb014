"""Compares the counts that `place --target rooms` finds with the optimum and with an even grid.

python -m benchmarks.place_targets [SCENARIO]

The optimum is that of an integer program over the same places, solved by SciPy's HiGHS. Without a
scenario, the buildings are random. With one, there is only a lower bound if the solver runs out
of time, and none for a mesh.
"""

import itertools
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

import dwellsim
from dwellsim.radio.spec import standard_named
from dwellsim.study.place.baselines import grids
from dwellsim.study.place.drafts import draft_of
from dwellsim.study.place.network_search import Network, NetworkSearch
from dwellsim.study.place.network_task import NetworkTarget, NetworkTask
from dwellsim.study.place.tasks import Candidate

_SOLVER_S = 20


def building(seed: int, columns: int, floors: int, tile: float) -> dict[str, Any]:
    """Two rows of rooms on each floor, of random widths and materials."""
    rng, rooms = np.random.default_rng(seed), {}
    for floor, row in itertools.product(range(floors), range(2)):
        edges = np.cumsum([0, *rng.choice([4, 8], columns)]).tolist()
        for number, (left, right) in enumerate(itertools.pairwise(edges)):
            rooms[f"r{floor}_{row}_{number}"] = {
                "rect": [left, 4 * row, right - left, 4],
                "floor": floor,
                "material": str(rng.choice(["drywall", "brick", "concrete"])),
            }
    return {"plan": {"tile": tile, "rooms": rooms}}


def task_for(given: Any, kind: str, redundant: bool, share: float) -> NetworkTask:
    scenario = dwellsim.load(given)
    with TemporaryDirectory() as folder:
        draft = draft_of(scenario, {}, True, Path(folder), set())
        target = NetworkTarget(True, False, redundant, share)
        return NetworkTask(draft, standard_named(kind, scenario.kinds), target, False, None)


def optimum(search: NetworkSearch) -> tuple[int, bool]:
    """The fewest radios, or a lower bound; and whether that is exact.

    With a failure, all of each room must be covered. A mesh has one hub, and no failure.
    """
    needs, groups = search.needs, search.needs.groups
    real = np.unpackbits(groups.everything.view(np.uint8)).astype(bool)
    covers = np.unpackbits(needs.serves.view(np.uint8), axis=1)[:, real].T
    points, places = covers.shape
    room = np.repeat(np.arange(len(groups.sizes)), groups.sizes)
    tails, heads = np.nonzero(search.links) if search.links is not None else ((), ())
    arcs, sources = np.arange(len(tails)), places * (search.links is not None)
    # The variables: a radio at a place, a point left out, flow on a link, and from the hub.
    widths = {"radio": places, "left": points, "flow": len(arcs), "feed": sources, "hub": sources}

    def rule(least: Any, most: Any, **parts: Any) -> LinearConstraint:
        height = next(iter(parts.values())).shape[0]
        blocks = [sparse.csr_array(parts.get(name, (height, n))) for name, n in widths.items()]
        return LinearConstraint(sparse.hstack(blocks), least, most)

    def ones(rows: Any, columns: Any, shape: tuple[int, int]) -> Any:
        return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape)

    in_room = ones(room, np.arange(points), (len(groups.sizes), points))
    rules = [
        rule(needs.depth, np.inf, radio=covers, left=sparse.eye_array(points)),
        rule(0, needs.allowed[0], left=in_room),
    ]
    if sources:  # each radio takes one unit of a flow that passes only through radios
        into, out = (ones(ends, arcs, (places, len(arcs))) for ends in (heads, tails))
        each, most = sparse.eye_array(places), 12
        rules += [
            rule(0, 0, radio=-each, flow=into - out, feed=each),
            rule(-np.inf, 0, radio=-most * each, flow=into, feed=each),
            rule(-np.inf, 0, feed=each, hub=-most * each),
            rule(1, 1, hub=np.ones((1, places))),
        ]
    kind = np.repeat(list(widths), list(widths.values()))
    result = milp(
        (kind == "radio").astype(float),
        constraints=rules,
        integrality=np.isin(kind, ["radio", "hub"]),
        bounds=Bounds(0, np.where(np.isin(kind, ["flow", "feed"]), np.inf, 1)),
        options={"time_limit": _SOLVER_S},
    )
    return int(np.ceil((result.mip_dual_bound or 0) - 1e-6)), result.status == 0


def even_grid(task: NetworkTask, search: NetworkSearch, least: int) -> int | None:
    """The smallest even grid that meets the target, up to four times `least`."""
    candidates = [Candidate(tile) for tile in task.places.tolist()]
    for count in range(least, min(4 * least, len(candidates)) + 1):
        hubs = search.needs.depth if task.standard.mesh else count
        for grid in grids(task.scenario.plan.layout, candidates, count):
            if search.meets(Network(grid[:hubs], grid[hubs:])):
                return count
    return None


def compare(given: Any, kind: str, redundant: bool, share: float, exact: bool = True) -> str:
    task, began = task_for(given, kind, redundant, share), time.process_time()
    found = len(task.best(task.margin_db, 0).radios)
    took, search = time.process_time() - began, task.search(task.margin_db, 0)
    least, is_exact = optimum(search) if exact else (0, False)
    best = f"{least}" if is_exact else f"at least {least}" if least else "unknown"
    grid = even_grid(task, search, found) or f"over {4 * found}"
    return (
        f"{kind}, share {share:g}{', redundant' * redundant}, {len(task.places)} places: "
        f"{found} in {took:.1f} s; optimum {best}; even grid {grid}"
    )


def main() -> None:
    for given in sys.argv[1:]:
        for kind, redundant, share in (("wifi", False, 1), ("wifi", True, 1)):
            print(compare(given, kind, redundant, share), flush=True)
        for kind in ("wifi", "zigbee"):
            print(compare(given, kind, False, 0.95, exact=False), flush=True)
    for seed in () if sys.argv[1:] else range(5):
        for redundant, share in ((False, 0.95), (False, 1), (True, 1)):
            print(compare(building(seed, 8, 2, 2), "wifi", redundant, share), flush=True)
        print(compare(building(seed, 10, 2, 4), "zigbee", False, 1), flush=True)


if __name__ == "__main__":
    main()
