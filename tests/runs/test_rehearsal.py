import gc

import psutil
import pytest

import dwellsim
from dwellsim.compiled import compiled
from dwellsim.engine import precompiling


def versions():
    loops = (each for each in gc.get_objects() if type(each).__name__ == "_Loop")
    return {(loop.__module__, loop.__name__, each) for loop in loops for each in loop.signatures}


@pytest.mark.parametrize(
    ("layer", "example", "modules"),
    [
        ("residents", "apartment", {"people.walking", "climate.indoors"}),
        ("radio", "office-fire", {"radio.medium"}),
        ("fleet", "ekobus", {"fleet.moving", "fleet.sensing"}),
    ],
)
def test_a_rehearsal_compiles_the_very_loops_that_an_example_needs(layer, example, modules):
    precompiling.rehearse(layer)
    rehearsed = versions()
    dwellsim.run(example, duration="1min")
    modules = {f"dwellsim.{name}" for name in modules}
    assert modules <= {module for module, *_ in rehearsed}
    assert not modules & {module for module, *_ in versions() - rehearsed}


def test_later_layers_are_rehearsed_from_the_first_miss_until_the_run_ends(monkeypatch, tmp_path):
    def rehearsed():
        return len(set(psutil.Process().children()) - others)

    monkeypatch.setattr(precompiling, "usable_cores", lambda: 2)
    monkeypatch.setattr("numba.core.config.CACHE_DIR", str(tmp_path))
    scenario, others = dwellsim.load("office-fire"), set(psutil.Process().children())
    with precompiling.rehearsing(scenario), precompiling.rehearsing(scenario):
        assert rehearsed() == 0
        assert compiled(lambda number: number + 1)(1) == 2
        assert rehearsed() == 1  # for the radio, and not once for each of the two
    assert rehearsed() == 0
