"""Wires a scenario's models into one coupled model."""

from collections.abc import Collection

from dwellsim.devs import Coupled
from dwellsim.people import Resident, Tracks
from dwellsim.scenario.loading import Scenario
from dwellsim.sensors.population import Sensors


class World(Coupled):
    """Everything in a scenario, ready for a Simulator.

    `readings` carries a Reading for each of the sensors in `announced`, `finished` the name of
    each person whose script has ended, and `commands` takes a Command from outside.
    """

    def __init__(self, scenario: Scenario, seed: int, announced: Collection[str] = ()) -> None:
        super().__init__("world")
        self.commands = self.input_port("commands")
        self.readings = self.output_port("readings")
        self.finished = self.output_port("finished")
        plan, names = scenario.plan, [person.name for person in scenario.people]
        self.residents = [
            self.add(Resident(person, number, plan, scenario.spec.plan.path_noise, seed))
            for number, person in enumerate(scenario.people)
        ]
        self.sensors = self.add(Sensors("sensors", scenario.sensors, plan.frame, names, announced))
        self.tracks = self.add(Tracks("tracks", names))
        self.connect(self.commands, self.sensors.commands)
        self.connect(self.sensors.readings, self.readings)
        for resident in self.residents:
            self.connect(resident.movement, self.sensors.movement)
            self.connect(resident.movement, self.tracks.movement)
            self.connect(resident.commands, self.sensors.commands)
            self.connect(resident.finished, self.finished)
