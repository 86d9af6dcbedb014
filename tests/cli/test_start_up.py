"""A command imports only what its scenario needs, since imports are most of a short run."""

import subprocess
import sys

import pytest

import dwellsim
from dwellsim.compiled.loops import load_numba

_LISTING = """
import sys
from dwellsim.cli import main
try:
    main()
finally:
    print(*sys.modules, file=sys.stderr)
"""
#: Neither example has any of these, and neither command needs these libraries.
_UNUSED = {
    *("pandas", "pyarrow.compute", "scipy.linalg", "matplotlib", "rich", "shapely"),
    *("dwellsim.alerts.sender", "dwellsim.crowds.spec", "dwellsim.fleet.spec"),
    *("dwellsim.nodes.kinds", "dwellsim.nodes.network", "dwellsim.simulators.fire"),
    *("dwellsim.radio.medium", "dwellsim.radio.spec", "dwellsim.radio.standards.base"),
}


@pytest.mark.parametrize(
    ("words", "also_unused"),
    [(["run", "starter"], "duckdb"), (["check", "apartment"], "numba")],
)
def test_a_home_imports_no_radio_fleet_crowd_or_node(words, also_unused, tmp_path):
    command = [sys.executable, "-c", _LISTING, *words]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    imported = set(done.stderr.split())
    assert "dwellsim.people.resident" in imported
    assert imported & {*_UNUSED, also_unused} == set()


_WALKS = """
import sys
import dwellsim
import dwellsim.compiled.small_work
dwellsim.compiled.small_work._MOST_S = 60
plan = dwellsim.load("apartment").plan
tiles = plan.grid.free.nonzero()[0][::40].tolist()
print([plan.region.tolist(), [plan.metres_between(tiles[0], tile) for tile in tiles]])
assert "numba" not in sys.modules
"""


def test_a_small_plan_has_the_same_regions_and_walks_without_numba():
    done = subprocess.run(
        [sys.executable, "-c", _WALKS], capture_output=True, text=True, check=True
    )
    load_numba()
    plan = dwellsim.load("apartment").plan
    tiles = plan.grid.free.nonzero()[0][::40].tolist()
    walks = [plan.metres_between(tiles[0], tile) for tile in tiles]
    assert (done.stdout.strip(), done.stderr) == (str([plan.region.tolist(), walks]), "")
