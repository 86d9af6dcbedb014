"""Loops of a user's own package, each time in a new process."""

import os
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

from dwellsim.compiled import normal

PARTS = """
from dwellsim.compiled import inner
from shop.rates import TAX

@inner
def gross(net):
    return net + TAX
"""
LOOP = """
from dwellsim.compiled import compiled
from shop import parts

@compiled
def total(net, count):
    return count * parts.gross(net)

if __name__ == "__main__":
    print(total(10, 3), sum(total.stats.cache_misses.values()))
"""
COMPILED, LOADED = 1, 0
NOTICE = "Compiling the inner loops. This takes some seconds, once.\n"


@pytest.fixture(autouse=True)
def shop(monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
    Path("shop").mkdir()
    for name, text in {"rates": "TAX = 2", "parts": PARTS, "till": LOOP}.items():
        Path("shop", f"{name}.py").write_text(text)


def start():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-m", "shop.till"], text=True, **pipes)


def outcome(process):
    printed, said = process.communicate(timeout=100)
    assert process.returncode == 0, said
    return *map(int, printed.split()), said


def test_a_loop_is_compiled_again_only_when_something_in_it_has_changed_in_any_file():
    assert outcome(start()) == (36, COMPILED, NOTICE)
    Path("shop/parts.py").write_text(f"{PARTS}\n# a remark\n")
    assert outcome(start()) == (36, LOADED, "")
    Path("shop/rates.py").write_text("TAX = 20")
    assert outcome(start()) == (90, COMPILED, NOTICE)
    Path("shop/parts.py").write_text(PARTS.replace("net + TAX", "net * TAX"))
    assert outcome(start()) == (600, COMPILED, NOTICE)


def test_of_two_processes_one_compiles_and_a_spoilt_cache_is_made_again():
    both = start(), start()
    assert sorted(outcome(each)[:2] for each in both) == [(36, LOADED), (36, COMPILED)]
    [index] = Path("shop/__pycache__").glob("*.nbi")
    index.write_bytes(index.read_bytes()[:40])
    assert outcome(start()) == (36, COMPILED, NOTICE)
    assert index.stat().st_size > 40


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere XDG_CACHE_HOME is not read")
def test_with_nowhere_to_keep_a_loop_it_runs_and_says_what_to_do(monkeypatch):
    Path("shop/__pycache__").touch()  # a file in a folder's place stops root too
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("shop/rates.py").resolve()))
    total, _, said = outcome(start())
    assert total == 36
    assert "set NUMBA_CACHE_DIR" in said


def test_a_plain_numba_function_can_call_a_loop_that_has_parts():
    plain = numba.njit(lambda key: normal(key, 3))
    assert plain(np.uint64(7)) == normal(np.uint64(7), 3)
