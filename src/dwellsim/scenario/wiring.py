"""Wires a scenario's models into one coupled model."""

from collections.abc import Collection

from dwellsim.climate import Indoors, Sky, Weather
from dwellsim.devs import Coupled
from dwellsim.people import Household, Journal, Resident, Tracks
from dwellsim.people.walking import Gait
from dwellsim.scenario.loading import Scenario
from dwellsim.sensors.gauges import AirGauge
from dwellsim.sensors.population import Sensors
from dwellsim.specs.calendar import Calendar


class World(Coupled):
    """Everything in a scenario, ready for a Simulator.

    `readings` carries a Reading for each of the sensors in `announced` or in a script's
    conditions, and `finished` the name of each person whose script has ended. From outside,
    `commands` takes a Command and `notices` a Notice.
    """

    def __init__(self, scenario: Scenario, seed: int, announced: Collection[str] = ()) -> None:
        super().__init__("world")
        self.commands, self.notices = self.input_port("commands"), self.input_port("notices")
        self.readings, self.finished = self.output_port("readings"), self.output_port("finished")
        spec, plan, names = scenario.spec, scenario.plan, [p.name for p in scenario.people]
        calendar = Calendar(spec.start)
        asked = [key for person in scenario.people for key in person.keys]
        needs_sky = any(len(key) == 1 for key in asked)
        needs_air = any(isinstance(each.sensor, AirGauge) for each in scenario.sensors)
        weather = Weather(spec.climate, spec.start, seed)
        air = (
            Indoors(spec.climate, spec.plan, plan, weather, calendar, len(names))
            if needs_air
            else None
        )

        self.sky = self.add(Sky("sky", weather)) if needs_sky else None
        self.residents = [
            self.add(
                Resident(person, Gait(n, person.speed, spec.plan.path_noise), plan, calendar, seed)
            )
            for n, person in enumerate(scenario.people)
        ]
        self.household = self.add(Household("household", plan.fixtures, names))
        announced = [*announced, *(key[1] for key in asked if key[0] == "sensor")]
        self.sensors = self.add(
            Sensors(
                "sensors",
                scenario.sensors,
                plan,
                names,
                seed=seed,
                calendar=calendar,
                air=air,
                announced=announced,
            )
        )
        self.tracks, self.journal = self.add(Tracks("tracks", names)), self.add(Journal("journal"))

        self.connect(self.commands, self.sensors.commands)
        self.connect(self.notices, self.household.notices)
        self.connect(self.sensors.readings, self.readings)
        self.connect(self.household.switches, self.sensors.switches)
        self.connect(self.household.marks, self.journal.marks)
        for resident in self.residents:
            self._wire(resident)

    def finish(self, end: int) -> None:
        """Close the intervals that are still open when a run is over."""
        self.journal.finish(end)
        self.sensors.finish(end)

    def _wire(self, resident: Resident) -> None:
        self.connect(resident.movement, self.sensors.movement)
        self.connect(resident.movement, self.tracks.movement)
        self.connect(resident.commands, self.sensors.commands)
        self.connect(resident.requests, self.household.requests)
        self.connect(resident.notices, self.household.notices)
        self.connect(resident.marks, self.journal.marks)
        self.connect(resident.finished, self.finished)
        self.connect(self.household.granted[resident.name], resident.granted)
        if resident.person.handlers:
            self.connect(self.household.passed_on, resident.heard)
        about = {key[0] for key in resident.person.keys}
        if "sensor" in about:
            self.connect(self.sensors.readings, resident.readings)
        if "fixture" in about:
            self.connect(self.household.switches, resident.switches)
        if self.sky and about & {"dark", "rain"}:
            self.connect(self.sky.outdoors, resident.outdoors)
