"""Edits a run: the amended scenario is run silently up to now, and takes the old one's place."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from dwellsim.core.errors import InputError, RunError
from dwellsim.core.interrupts import every
from dwellsim.devs import MINUTE, SECOND, CopyError, Port, StallError
from dwellsim.engine.fingerprints import Fingerprint
from dwellsim.engine.live_run import LiveRun
from dwellsim.scenario import Scenario
from dwellsim.scenario.apply_edits import amended
from dwellsim.scenario.edits import PLACE, AddPerson, Edit, MovePerson, RemovePerson

_MEANWHILE_EVERY_S = 0.1


class Editor:
    """The object that applies edits to a recorded LiveRun. Make it before the run's first step.

    Nothing is changed unless the amended scenario gives exactly the rows that there are so far.
    `meanwhile` is called now and then during a long edit, which is dropped if it returns True.
    `on_replaced` is called when the run has its new simulation.
    """

    def __init__(
        self, live: LiveRun, meanwhile: Callable[[], bool], on_replaced: Callable[[], object]
    ) -> None:
        self.live, self.meanwhile, self.on_replaced = live, meanwhile, on_replaced
        self.past = Fingerprint()
        #: Every message from outside that has been given a time, with that time.
        self.inputs: list[tuple[int, Any]] = []
        live.row_listeners.append(self.past.add)
        self._collect_inputs()

    def apply(self, edit: Edit) -> int:
        """Returns the time from which the edit holds. Raises InputError if it is refused."""
        live, now = self.live, self.live.now
        assert live.recorder is not None
        if live.interfaces.processes:
            message = "a run with an outside simulator cannot be edited, since that cannot go back."
            raise InputError.at(PLACE, message)
        if isinstance(edit, MovePerson | RemovePerson):
            self._check_presence(edit.name, removing=isinstance(edit, RemovePerson))
        scenario = amended(live.scenario, edit, now)
        try:
            replay, fed = self._replay(scenario)
            if isinstance(edit, AddPerson) and edit.script:
                with suppress(CopyError):  # a script that lets no time pass would end the run
                    replay.simulator.copy().run(now + MINUTE, catch_up=False)
        except (RunError, StallError) as error:
            raise InputError.at(PLACE, str(error)) from error
        self._feed(replay, fed)
        live.drive(scenario, replay.simulator)
        self.on_replaced()
        entry = {"at_s": now / SECOND} | edit.model_dump(mode="json", exclude_none=True)
        live.recorder.note_edit(scenario, entry)
        self._collect_inputs()
        live.flush()
        live.recorder.wait()
        return now

    def _check_presence(self, name: str, removing: bool) -> None:
        now = self.live.now
        changes = self.live.scenario.declared.changes
        if any((c.subject, c.kind) == (name, "removed") and c.time <= now for c in changes):
            raise InputError.at(PLACE, f"{name} has been removed already.")
        if not removing and self.live.world.is_away(name):
            raise InputError.at(PLACE, f"{name} is not in the building.")

    def _collect_inputs(self) -> None:
        earlier_hook = self.live.simulator.on_input

        def on_input(time: int, port: Port, message: object) -> None:
            self.inputs.append((time, message))
            if earlier_hook:
                earlier_hook(time, port, message)

        self.live.simulator.on_input = on_input

    def _feed(self, replay: LiveRun, fed: int) -> int:
        """Send `replay` the inputs after the first `fed`. Returns how many it has had in all."""
        _ = self.live.simulator.next_time  # which gives a time to the inputs that are waiting
        for time, message in self.inputs[fed:]:
            replay.send(message, time)
        _ = replay.simulator.next_time
        return len(self.inputs)

    def _replay(self, scenario: Scenario) -> tuple[LiveRun, int]:
        """A run of `scenario` up to now, and the number of inputs that it has had."""
        live, past = self.live, Fingerprint()
        replay = LiveRun(
            scenario,
            live.seed,
            interfaces=live.interfaces,
            obeys_until=False,
            built_for=live.built_for,
        )
        replay.row_listeners.append(past.add)
        fed = self._feed(replay, 0)
        with every(_MEANWHILE_EVERY_S, replay.pause):
            replay.run_until(live.now, self.meanwhile)
        if replay.now < live.now:
            raise RunError("the run was interrupted.")
        replay.catch_up()
        if tables := past.differences(self.past):
            raise InputError.at(
                PLACE,
                f"this would change the {' and '.join(tables)} so far, as an obstacle, a new peer "
                "in a zone or a new owner of a bed can. Put it in the scenario, and run that.",
            )
        return replay, fed
