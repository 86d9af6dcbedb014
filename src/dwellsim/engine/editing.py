"""Edits a run: the amended scenario is run silently up to now, and takes the old one's place."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from dwellsim.core.errors import InputError, RunError
from dwellsim.core.interrupts import every
from dwellsim.devs import MINUTE, SECOND, CopyError, Port, Simulator, StallError
from dwellsim.engine.driver import Driver
from dwellsim.engine.fingerprints import Fingerprint
from dwellsim.engine.staging import Stage
from dwellsim.messages.rows import Rows, taken
from dwellsim.runs.record import building_entities, opening_record
from dwellsim.runs.tables import row_count
from dwellsim.scenario import Scenario, World
from dwellsim.scenario.apply_edits import amended
from dwellsim.scenario.edits import PLACE, AddPerson, Edit, MovePerson, RemovePerson
from dwellsim.scenario.scheduled_incidents import chronicle

_TENDED_EVERY_S = 0.1
_DESCRIBED = ("sensors", "actuators", "radios", "subscribes", "building")


class Editor:
    """`meanwhile` is called now and then during a long edit; if it gives True, that is dropped.

    Nothing is changed until the new world has given exactly the rows that the old one has.
    """

    def __init__(self, stage: Stage, driver: Driver, meanwhile: Callable[[], bool]) -> None:
        self.stage, self.driver, self.meanwhile = stage, driver, meanwhile
        self.past = Fingerprint()
        #: All messages from outside that have been given a time, with it.
        self.inputs: list[tuple[int, object]] = []
        self._follow(driver.simulator)

    def apply(self, edit: Edit) -> int:
        driver, stage, now = self.driver, self.stage, self.driver.simulator.now
        if stage.partners:
            message = "a run with an outside simulator cannot be edited, since that cannot go back."
            raise InputError.at(PLACE, message)
        if isinstance(edit, MovePerson | RemovePerson):
            self._check_presence(edit.name, removing=isinstance(edit, RemovePerson))
        scenario = amended(stage.scenario, edit, now)
        try:
            world, simulator, fed = self._replay(scenario, now)
            if isinstance(edit, AddPerson) and edit.script:
                with suppress(CopyError):  # a script that lets no time pass would end the run
                    simulator.copy().run(now + MINUTE, catch_up=False)
        except (RunError, StallError) as error:
            raise InputError.at(PLACE, str(error)) from error
        self._take_over(scenario, world, simulator, fed)
        entry = {"at_s": now / SECOND} | edit.model_dump(mode="json", exclude_none=True)
        driver.record["edits"] = [*driver.record["edits"], entry]
        driver.writer.rewrite(stage.files())
        driver.save()
        return now

    def _check_presence(self, name: str, removing: bool) -> None:
        now, crowd = self.driver.simulator.now, self.driver.world.crowd
        scenario = self.stage.scenario
        events = chronicle(scenario.spec, scenario.premises.site.calendar)
        if any((m.subject, m.name) == (name, "removed") and time <= now for time, m in events):
            raise InputError.at(PLACE, f"{name} has been removed already.")
        if crowd and name in crowd.number and not removing and not crowd.is_inside(name):
            raise InputError.at(PLACE, f"{name} is not in the building.")

    def _follow(self, simulator: Simulator) -> None:
        write, stamped = simulator.writer, simulator.on_input

        def writer(rows: Rows) -> None:
            assert write is not None
            self.past.add(rows)
            write(rows)

        def on_input(time: int, port: Port, value: object) -> None:
            self.inputs.append((time, value))
            if stamped:
                stamped(time, port, value)

        simulator.writer, simulator.on_input = writer, on_input

    def _feed(self, world: World, simulator: Simulator, fed: int) -> int:
        """Give it the inputs after the first `fed`. Returns how many it has had then."""
        _ = self.driver.simulator.next_time  # which stamps those that are waiting
        for time, value in self.inputs[fed:]:
            assert world.network is not None
            simulator.inject(world.network.inbound, value, time)
        _ = simulator.next_time
        return len(self.inputs)

    def _replay(self, scenario: Scenario, now: int) -> tuple[World, Simulator, int]:
        world, past = self.stage.world(scenario), Fingerprint()
        simulator = Simulator(world, writer=past.add)
        fed = self._feed(world, simulator, 0)
        with every(_TENDED_EVERY_S, simulator.pause):
            while simulator.now < now:
                simulator.run(now, catch_up=False)
                if self.meanwhile():
                    raise RunError("the run was interrupted.")
        simulator.catch_up()
        if tables := past.differences(self.past):
            raise InputError.at(
                PLACE,
                f"this would change the {' and '.join(tables)} so far, as an obstacle, a new peer "
                "in a zone or a new owner of a bed can. Put it in the scenario, and run that.",
            )
        return world, simulator, fed

    def _take_over(self, scenario: Scenario, world: World, simulator: Simulator, fed: int) -> None:
        driver, stage = self.driver, self.stage
        known = sum(row_count(rows) for rows in building_entities(stage.scenario))
        described = opening_record(scenario, stage.seed)
        driver.record |= {key: described[key] for key in _DESCRIBED}
        stage.scenario = scenario
        stage.listen(world, simulator)
        for watcher in driver.course.watchers:
            watcher.begin(scenario, world, simulator)
        self._feed(world, simulator, fed)
        driver.adopt(simulator, world)
        if driver.session:
            driver.session.carry_on(world, simulator, driver.record)
        self._follow(simulator)
        for rows in building_entities(scenario):  # a new sensor is the last of them
            if row_count(rows) > known:
                driver.writer.add(taken(rows, np.arange(row_count(rows)) >= known))
