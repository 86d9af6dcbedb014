"""Wires a scenario's models into one coupled model."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial

from dwellsim.alerts.sender import AlertSender
from dwellsim.climate import DaylightAndRain, IndoorClimate, Weather
from dwellsim.crowds.crowd import Crowd
from dwellsim.devices.replay import Replay
from dwellsim.devs import Coupled, Port
from dwellsim.fixtures.state import FixtureState
from dwellsim.fleet.fleet import Fleet
from dwellsim.messages.home import CONNECTED, DANGER, DISCONNECTED
from dwellsim.messages.rows import Rows, interval_rows
from dwellsim.nodes.network import NodeNetwork
from dwellsim.people.drift import DriftRecorder
from dwellsim.people.hazard_monitor import HazardMonitor
from dwellsim.people.item_tracker import ItemTracker
from dwellsim.people.resident import Resident
from dwellsim.people.walking import Gait
from dwellsim.radio.drones import Drone
from dwellsim.radio.medium import shadow_key
from dwellsim.radio.network import RadioNetwork
from dwellsim.radio.outside_medium import OutsideMedium
from dwellsim.scenario.ending import EndMonitor
from dwellsim.scenario.loading import Scenario
from dwellsim.scenario.scheduled_incidents import chronicle
from dwellsim.sensors.consumption import Consumers
from dwellsim.sensors.gauges import AirGauge
from dwellsim.sensors.mounting import MountedSensor
from dwellsim.sensors.population import LiveReadings, SensorRecorder
from dwellsim.sensors.sensor_set import SensorSet, sees_people
from dwellsim.simulators import Simulation
from dwellsim.simulators.host import SimulatorHost
from dwellsim.simulators.outside.addresses import RADIO
from dwellsim.simulators.outside.model import Outside, OutsideSimulation
from dwellsim.simulators.outside.process import OutsideProcess
from dwellsim.simulators.walks import SimulatorWalks
from dwellsim.space.tiles import OUTSIDE
from dwellsim.world.intervals import IntervalRecorder
from dwellsim.world.news import NewsRecorder
from dwellsim.world.position_recorder import PositionRecorder


class World(Coupled):
    """Everything in a scenario, ready for a Simulator.

    `readings` carries a Reading for each of the sensors in `announced`, and for those that a model
    waits for; `delivered` carries them as they arrive, which without a radio is at once.
    `finished` carries the name of each person whose script has ended, and `ended` the end
    condition that has come true. From outside, `commands` takes a Command and `notices` a Notice.
    There is a `network` if the scenario's devices have anything to do, or if it is `open` to
    messages from outside. `partners` are the outside simulators by name.
    """

    def __init__(
        self,
        scenario: Scenario,
        seed: int,
        announced: Collection[str] = (),
        open: bool = False,
        partners: Mapping[str, OutsideProcess] | None = None,
    ) -> None:
        super().__init__("world")
        self.commands, self.notices = self.input_port("commands"), self.input_port("notices")
        self.readings, self.delivered = self.output_port("readings"), self.output_port("delivered")
        self.finished, self.ended = self.output_port("finished"), self.output_port("ended")
        build = _Builder(self, scenario, seed, partners or {})
        self.sky, self.residents = build.sky(), build.residents()
        self.household, self.crowd = build.household(), build.crowd()
        build.porter()
        self.guests = build.guests()
        self.sensors, self.announcers = build.sensors(announced)
        self.tracks, self.journal = build.records()
        self.flights = build.drones()
        self.post, self.dispatchers = build.post(self.sensors), build.dispatchers()
        self.network = build.network(open)
        self.fleet = build.fleet()
        build.ending()
        build.couple()

    def going_on(self, now: int) -> Iterator[Rows]:
        """The intervals that have begun and not ended, as if they ended `now`. Nothing changes.

        Call it when the populations have caught up.
        """
        incidents = self.journal.going_on("incidents", now)
        watching = (self.network.referee, self.network.outside_nodes) if self.network else ()
        for model in (self.sensors, self.post, *watching):
            incidents += model.going_on(now) if model else []
        if incidents:
            yield interval_rows("incidents", incidents)
        if activities := self.journal.going_on("activities", now):
            yield interval_rows("activities", activities)
        if self.crowd:
            yield from self.crowd.annals.going_on(now)

    def finish(self, end: int) -> None:
        """Close the intervals that are still open when a run is over."""
        referee = self.network and self.network.referee
        outside = self.post and self.post.outside
        for model in (
            self.tracks,
            self.flights,
            self.journal,
            self.sensors,
            referee,
            self.crowd,
            self.post,
            outside,
            self.fleet,
            self.network,
        ):
            if model:
                model.finish(end)
        for guest in self.guests:
            guest.finish(end)


class _Builder:
    """Adds the models. Each port joins a bus, on which all senders reach all receivers."""

    def __init__(
        self, world: World, scenario: Scenario, seed: int, partners: Mapping[str, OutsideProcess]
    ) -> None:
        self.world, self.scenario, self.seed, self.partners = world, scenario, seed, partners
        self.spec, self.premises, self.site = (
            scenario.spec,
            scenario.premises,
            scenario.premises.site,
        )
        self.weather = Weather(self.spec.climate, self.spec.start, seed)
        self.consumers = Consumers(self.site.plan, self.spec.actuators, scenario.sensors)
        self.asked = [key for person in scenario.people for key in person.keys]
        #: The sensors whose readings a model needs as they happen.
        self.wanted = {key[1] for key in self.asked if key[0] == "sensor"}
        self.wanted |= scenario.equipment.heard()
        self.wanted |= {watch.sensor for alert in self.premises.alerts for watch in alert.watches}
        self.wanted |= self.premises.radios.insistent() if self.premises.radios else set()
        if until := self.premises.until:
            self.wanted |= {watch.sensor for watch in until.watches}
        self.senders: dict[str, list[Port]] = {
            "commands": [world.commands],
            "said": [world.notices],
        }
        self.receivers: dict[str, list[Port]] = {}
        self._join(readings=world.readings, delivered=world.delivered)
        self._join(finished=world.finished, ended=world.ended)

    def couple(self) -> None:
        senders = self.senders
        senders["movement"] = [*senders.get("walks", ()), *senders.get("steps", ())]
        senders.setdefault("delivered", senders.get("readings", []))
        for bus, receivers in self.receivers.items():
            for receiver in receivers:
                # A fleet's readings need no radio, and reach the outside as rows.
                inside = receiver.model not in (self.world, self.world.post)
                hears = inside and bus in ("readings", "delivered")
                for sender in senders.get(bus, []) + senders.get("from_fleet", []) * hears:
                    self.world.connect(sender, receiver)

    def _join(self, **ports: Port) -> None:
        for bus, port in ports.items():
            receives = port.is_input != (port.model is self.world)
            (self.receivers if receives else self.senders).setdefault(bus, []).append(port)

    def _join_if(self, needed: object, **ports: Port) -> None:
        self._join(**ports if needed else {})

    def _acting_on(self, messages: Collection[str]) -> set[int]:
        """The numbers of the residents who have a handler for one of them."""
        people = enumerate(self.scenario.people)
        return {n for n, person in people if any(on in messages for on, _ in person.handlers)}

    def sky(self) -> DaylightAndRain | None:
        if not any(len(key) == 1 for key in self.asked):
            return None
        sky = self.world.add(DaylightAndRain("sky", self.weather))
        self._join(outdoors=sky.outdoors)
        return sky

    def residents(self) -> list[Resident]:
        residents, spec, site = [], self.spec, self.site
        for number, person in enumerate(self.scenario.people):
            spread = spec.people[person.name].speed_spread
            gait = Gait(number, person.speed, spec.plan.path_noise, float(spread))
            resident = self.world.add(Resident(person, gait, site.plan, site.calendar, self.seed))
            residents.append(resident)
            self._join(walks=resident.movement, commands=resident.commands, said=resident.notices)
            self._join(requests=resident.requests, marks=resident.marks, grids=resident.grids)
            self._join(finished=resident.finished)
            about = {key[0] for key in person.keys}
            self._join_if(person.handlers, notices=resident.heard)
            self._join_if("sensor" in about, readings=resident.readings)
            self._join_if("fixture" in about, switches=resident.switches)
            self._join_if(about & {"dark", "rain"}, outdoors=resident.outdoors)
            if drifts := spec.people[person.name].drift:
                self._join(
                    marks=self.world.add(DriftRecorder(person.name, drifts, site.calendar)).marks
                )
        if residents and spec.simulators:
            lookout = HazardMonitor("lookout", site, len(residents), self._acting_on([DANGER]))
            self.world.add(lookout)
            self._join(hazards=lookout.hazards, walks=lookout.movement)
            self._join(grids=lookout.grids, said=lookout.notices)
        return residents

    def household(self) -> FixtureState:
        names = [person.name for person in self.scenario.people]
        household = self.world.add(FixtureState("household", self.site.plan.fixtures, names))
        self._join(requests=household.requests, switches=household.switches, marks=household.marks)
        self._join(said=household.notices, notices=household.passed_on)
        for resident in self.world.residents:
            self.world.connect(household.granted[resident.name], resident.granted)
        return household

    def porter(self) -> None:
        things, fitted = self.premises.things, self.premises.radios
        if not (things or any(each.repertoire.seeks for each in self.scenario.people)):
            return
        starts = [each.start if each.joins is None else OUTSIDE for each in self.scenario.people]
        carriers = {radio.carrier for radio in fitted.radios} if fitted else set()
        tagged = any(thing.name in carriers for thing in things)
        first = len(self.site.agents) + len(self.premises.routes)
        porter = self.world.add(ItemTracker("porter", self.site, starts, things, tagged, first))
        self._join(walks=porter.movement, carried=porter.carried)
        for resident in self.world.residents:
            self.world.connect(resident.errands, porter.errands)
            self.world.connect(porter.answers[resident.name], resident.answers)

    def crowd(self) -> Crowd | None:
        if (crowds := self.premises.crowds) is None:
            return None
        listeners = {message: sorted(self._acting_on([message])) for message in crowds.messages}
        crowd = self.world.add(Crowd("crowd", crowds, self.site, listeners, self.seed))
        self._join(steps=crowd.movement, requests=crowd.requests, hazards=crowd.hazards)
        self._join(notices=crowd.heard, said=crowd.notices, happenings=crowd.marks)
        self._join_if(any(listeners.values()), walks=crowd.residents)
        return crowd

    def guests(self) -> list[SimulatorHost]:
        guests = []
        for name, spec in self.spec.simulators.items():
            build: Callable[[], Simulation] = partial(spec.build, name, self.site, self.seed)
            if isinstance(spec, Outside):
                build = partial(OutsideSimulation, spec, self.site, self.seed, self.partners[name])
            guests.append(guest := self.world.add(SimulatorHost(name, self.site, build)))
            self._join(**{feed: guest.feeds[feed] for feed in guest.simulation.listens})
            self._join_if(guest.sensors, readings=guest.feeds["readings"])
            self._join(hazards=guest.hazards, damage=guest.damage, commands=guest.commands)
            self._join(requests=guest.requests, said=guest.notices, marks=guest.marks)
            self._join(ordered=guest.walks)
            self.wanted |= guest.sensors
        if guests:
            idle = {each.name: each.start for each in self.scenario.people if each.is_idle}
            usher = self.world.add(SimulatorWalks("usher", self.site, idle))
            self._join(ordered=usher.walks, walks=usher.movement)
        return guests

    def sensors(self, announced: Collection[str]) -> tuple[SensorRecorder, list[LiveReadings]]:
        add, mounted = self.world.add, self.scenario.sensors
        sensors = add(SensorRecorder("sensors", self._instruments(mounted)))
        # Apart, since each kind has to look ahead afresh for other reasons.
        wanted, heard = {*announced, *self.wanted}, defaultdict(list)
        for each in mounted:
            if each.name in wanted:
                follows = "people" if sees_people(each.sensor) else "actions"
                heard["air" if isinstance(each.sensor, AirGauge) else follows].append(each)
        announcers = [
            add(LiveReadings(f"announcer of {kind}", self._instruments(heard[kind])))
            for kind in sorted(heard)
        ]
        for sensing in (sensors, *announcers):
            instruments = sensing.instruments
            self._join(commands=sensing.commands, damage=sensing.damage)
            self._join_if(instruments.sees_people, movement=sensing.movement)
            self._join_if(sensing.fixtures, switches=sensing.switches)
            self._join_if(instruments.air or instruments.consumption, levels=sensing.levels)
            self._join_if(instruments.signals.wiring.worn, marks=sensing.marks)
        for announcer in announcers:
            self._join(readings=announcer.readings)
        return sensors, announcers

    def _instruments(self, sensors: list[MountedSensor]) -> SensorSet:
        spec, site, air = self.spec, self.site, None
        if any(isinstance(each.sensor, AirGauge) for each in sensors):
            works, people = list(spec.actuators.values()), len(site.agents)
            air = IndoorClimate(
                spec.climate, spec.plan, site.plan, self.weather, site.calendar, people, works
            )
        return SensorSet(sensors, site, self.seed, air, self.consumers)

    def records(self) -> tuple[PositionRecorder, IntervalRecorder]:
        add, names = self.world.add, [person.name for person in self.scenario.people]
        tracks, journal = add(PositionRecorder("tracks", names)), add(IntervalRecorder("journal"))
        self._join(
            walks=tracks.movement, marks=journal.marks, notices=add(NewsRecorder("news")).notices
        )
        if marks := chronicle(self.spec, self.site.calendar):
            self._join(marks=add(Replay("the chronicle", marks)).value)
        return tracks, journal

    def drones(self) -> PositionRecorder | None:
        if not (routes := self.premises.routes):
            return None
        add, first = self.world.add, len(self.site.agents)
        flights = add(PositionRecorder("flights", [*self.site.agents, *routes]))
        self._join(flights=flights.movement)
        for number, (name, route) in enumerate(routes.items(), first):
            self._join(flights=add(Drone(name, self.spec.drones[name], route, number)).movement)
        return flights

    def post(self, sensors: SensorRecorder) -> RadioNetwork | None:
        if (fitted := self.premises.radios) is None:
            return None
        minding = {self.site.agents[n] for n in self._acting_on([CONNECTED, DISCONNECTED])}
        if crowds := self.premises.crowds:
            minding |= crowds.reacting_to(CONNECTED) | crowds.reacting_to(DISCONNECTED)
        outside = None
        if RADIO in self.partners:
            outside = OutsideMedium(
                fitted.air, self.seed, shadow_key(self.seed), self.partners[RADIO]
            )
        post = RadioNetwork("radio", fitted, sensors, minding, outside, self.seed, self.site)
        self.world.add(post)
        self._join(damage=post.damage, parcels=post.parcels, arrivals=post.arrivals)
        self._join(said=post.notices, flights=post.movement, carried=post.movement)
        self._join_if(post.surroundings.matter.any(), movement=post.movement)
        self._join_if(fitted.openings, switches=post.switches)
        self._join_if(fitted.of_sensors(), readings=post.readings, delivered=post.delivered)
        return post

    def dispatchers(self) -> list[AlertSender]:
        dispatchers = [self.world.add(AlertSender(alert)) for alert in self.premises.alerts]
        for each in dispatchers:
            self._join(delivered=each.readings, parcels=each.parcels, arrivals=each.arrivals)
            self._join(said=each.notices, marks=each.marks)
            self._join_if(each.alert.topic, published=each.published)
        return dispatchers

    def network(self, open: bool) -> NodeNetwork | None:
        equipment, fitted = self.scenario.equipment, self.premises.radios
        if equipment.idle() and not open:
            return None
        radios = fitted.of_nodes() if fitted else {}
        network = self.world.add(
            NodeNetwork("network", equipment, radios, self.seed, self.site.calendar)
        )
        self._join(switches=network.switches, requests=network.requests, marks=network.marks)
        self._join(levels=network.levels, commands=network.commands, published=network.published)
        self._join(readings=network.readings, delivered=network.delivered)
        self._join(parcels=network.parcels, arrivals=network.arrivals)
        return network

    def fleet(self) -> Fleet | None:
        if (census := self.scenario.fleet) is None:
            return None
        prefix = self.scenario.equipment.topics.own("things")
        heard = self.wanted - self.site.sensed.keys()
        fleet = self.world.add(Fleet("fleet", census, prefix, heard, self.seed))
        self._join(published=fleet.published)
        self._join_if(heard, from_fleet=fleet.readings)
        return fleet

    def ending(self) -> None:
        if until := self.premises.until:
            births = self.world.fleet.chains.births if self.world.fleet else None
            ending = self.world.add(EndMonitor("ending", until, self.site, births))
            self._join(movement=ending.movement, readings=ending.readings, ended=ending.ended)
            if until.spec.event:
                self._join(notices=ending.notices, marks=ending.marks, happenings=ending.marks)
