"""Has other cores compile the loops of a scenario's later layers while the run compiles its first.

Numba compiles a loop when it is first called. So a process for each layer runs a tiny scenario of
just that layer, and the run finds the loops in the cache.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

from dwellsim.compiled import on_compile
from dwellsim.compiled.cache import claim
from dwellsim.core.system import usable_cores
from dwellsim.devs import MINUTE, Simulator
from dwellsim.engine.workers import Worker
from dwellsim.scenario import Scenario, World, load

_SCENARIOS = Path(__file__).with_name("precompiling_scenarios")


@contextmanager
def rehearsing(scenario: Scenario) -> Iterator[None]:
    """Starts nothing until a loop turns out not to be in the cache, and leaves nothing running."""
    with ExitStack() as stack:

        @cache
        def start() -> None:
            for layer in layers_of(scenario)[1:] if usable_cores() > 1 else ():
                if stack.enter_context(claim(layer)):  # or each of a batch's workers would
                    with suppress(OSError):
                        _precompile(layer, stack.enter_context(Worker("precompile", silent=True)))

        with on_compile(start):
            yield


def layers_of(scenario: Scenario) -> list[str]:
    """Those that take seconds to compile, in the order in which a run comes to them."""
    layers = {
        "crowd": scenario.premises.crowds is not None,
        "residents": bool(scenario.people),
        "radio": scenario.premises.radios is not None,
        "fleet": scenario.fleet is not None,
    }
    return [layer for layer, present in layers.items() if present]


def rehearse(layer: str) -> None:
    world = World(load(_SCENARIOS / f"{layer}.yaml"), 0)
    Simulator(world, writer=lambda rows: None).run(MINUTE)
    world.finish(MINUTE)


def _precompile(layer: str, worker: Worker) -> None:
    """If it fails, the run compiles the loops itself."""
    worker.submit(rehearse, layer).add_done_callback(lambda _: worker.kill())
