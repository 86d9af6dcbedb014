"""Wires a scenario's models into one coupled model."""

from collections.abc import Collection

from dwellsim.climate import Indoors, Sky, Weather
from dwellsim.devs import Coupled
from dwellsim.nodes.network import Network
from dwellsim.people import Household, Journal, Resident, Tracks
from dwellsim.people.drift import DriftLog
from dwellsim.people.walking import Gait
from dwellsim.scenario.loading import Scenario
from dwellsim.sensors.gauges import AirGauge
from dwellsim.sensors.instruments import Instruments
from dwellsim.sensors.mounting import Mounted
from dwellsim.sensors.population import Announcer, Sensors
from dwellsim.specs.calendar import Calendar


class World(Coupled):
    """Everything in a scenario, ready for a Simulator.

    `readings` carries a Reading for each of the sensors in `announced` or in a script's
    conditions, and `finished` the name of each person whose script has ended. From outside,
    `commands` takes a Command and `notices` a Notice. There is a `network` if the scenario's
    devices have anything to do, or if it is `open` to messages from outside.
    """

    def __init__(
        self, scenario: Scenario, seed: int, announced: Collection[str] = (), open: bool = False
    ) -> None:
        super().__init__("world")
        self.commands, self.notices = self.input_port("commands"), self.input_port("notices")
        self.readings, self.finished = self.output_port("readings"), self.output_port("finished")
        spec, plan, names = scenario.spec, scenario.plan, [p.name for p in scenario.people]
        calendar = Calendar(spec.start)
        asked = [key for person in scenario.people for key in person.keys]
        needs_sky = any(len(key) == 1 for key in asked)
        weather = Weather(spec.climate, spec.start, seed)

        def instruments(sensors: list[Mounted]) -> Instruments:
            air = None
            if any(isinstance(each.sensor, AirGauge) for each in sensors):
                works = list(spec.actuators.values())
                air = Indoors(spec.climate, spec.plan, plan, weather, calendar, len(names), works)
            return Instruments(sensors, plan, names, seed, calendar, air)

        self.sky = self.add(Sky("sky", weather)) if needs_sky else None
        self.residents = [
            self.add(
                Resident(person, Gait(n, person.speed, spec.plan.path_noise), plan, calendar, seed)
            )
            for n, person in enumerate(scenario.people)
        ]
        self.household = self.add(Household("household", plan.fixtures, names))
        self.sensors = self.add(Sensors("sensors", instruments(scenario.sensors)))
        self.tracks, self.journal = self.add(Tracks("tracks", names)), self.add(Journal("journal"))
        wanted = {*announced, *(key[1] for key in asked if key[0] == "sensor")}
        wanted |= scenario.equipment.heard()
        heard = [each for each in scenario.sensors if each.name in wanted]
        # Apart, since what people do shows at once in some, and in the air only at its next step.
        of_air = [each for each in heard if isinstance(each.sensor, AirGauge)]
        others = [each for each in heard if not isinstance(each.sensor, AirGauge)]
        self.announcers = [
            self.add(Announcer(name, instruments(sensors)))
            for name, sensors in (("announcer", others), ("air announcer", of_air))
            if sensors
        ]

        for sensing in (self.sensors, *self.announcers):
            self.connect(self.commands, sensing.commands)
            self.connect(self.household.switches, sensing.switches)
            for resident in self.residents:
                self.connect(resident.movement, sensing.movement)
                self.connect(resident.commands, sensing.commands)
        for announcer in self.announcers:
            self.connect(announcer.readings, self.readings)
        self.connect(self.notices, self.household.notices)
        self.connect(self.household.marks, self.journal.marks)
        for resident in self.residents:
            self._wire(resident)
            if drifts := spec.people[resident.name].drift:
                log = self.add(DriftLog(resident.name, drifts, calendar))
                self.connect(log.marks, self.journal.marks)
        self.network = None
        if open or not scenario.equipment.idle():
            self.network = self.add(Network("network", scenario.equipment, seed, calendar))
            self._wire_network(self.network)

    def finish(self, end: int) -> None:
        """Close the intervals that are still open when a run is over."""
        self.journal.finish(end)
        self.sensors.finish(end)
        if self.network and self.network.referee:
            self.network.referee.finish(end)

    def _wire_network(self, network: Network) -> None:
        self.connect(self.household.switches, network.switches)
        self.connect(network.requests, self.household.requests)
        self.connect(network.marks, self.journal.marks)
        for sensing in (self.sensors, *self.announcers):
            if sensing.instruments.air:
                self.connect(network.levels, sensing.levels)
            self.connect(network.commands, sensing.commands)
        for announcer in self.announcers:
            self.connect(announcer.readings, network.readings)

    def _wire(self, resident: Resident) -> None:
        self.connect(resident.movement, self.tracks.movement)
        self.connect(resident.requests, self.household.requests)
        self.connect(resident.notices, self.household.notices)
        self.connect(resident.marks, self.journal.marks)
        self.connect(resident.finished, self.finished)
        self.connect(self.household.granted[resident.name], resident.granted)
        if resident.person.handlers:
            self.connect(self.household.passed_on, resident.heard)
        about = {key[0] for key in resident.person.keys}
        for announcer in self.announcers if "sensor" in about else ():
            self.connect(announcer.readings, resident.readings)
        if "fixture" in about:
            self.connect(self.household.switches, resident.switches)
        if self.sky and about & {"dark", "rain"}:
            self.connect(self.sky.outdoors, resident.outdoors)
