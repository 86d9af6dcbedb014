"""Sets a scenario up to be run, and keeps it in the run folder as it runs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from dwellsim.core.specs import format_duration
from dwellsim.devs import Simulator
from dwellsim.examples import SCENARIO_FILE
from dwellsim.messages import Reading
from dwellsim.scenario import Scenario, World
from dwellsim.scenario.saving import scenario_files
from dwellsim.simulators.outside.process import OutsideProcess


@dataclass
class Stage:
    """All that a run's world is made from. An edit replaces `scenario`, and a stop `length`."""

    scenario: Scenario
    seed: int
    length: int | None
    #: Whether a broker wants every reading, and whether messages may come from outside.
    linked: bool
    is_open: bool
    partners: Mapping[str, OutsideProcess]
    on_reading: Callable[[Reading], object] | None

    def world(self, scenario: Scenario) -> World:
        announced = list(scenario.spec.sensors) if self.on_reading or self.linked else ()
        return World(scenario, self.seed, announced, self.is_open, self.partners)

    def listen(self, world: World, simulator: Simulator) -> None:
        if on_reading := self.on_reading:
            simulator.listen(world.readings, lambda _, reading: on_reading(reading))

    def files(self) -> dict[str, str]:
        return stored_files(self.scenario, self.seed, self.length)


def stored_files(scenario: Scenario, seed: int, length: int | None) -> dict[str, str]:
    """The scenario's own file comes last, after those that it names."""
    changes = {"seed": seed} | ({} if length is None else {"duration": format_duration(length)})
    files = scenario_files(scenario, SCENARIO_FILE, defaults=True, changes=changes)
    return dict(reversed(files.items()))
