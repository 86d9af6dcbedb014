"""Edits a run: the amended scenario takes over at a checkpoint, and runs silently up to now."""

import logging
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from typing import Any

from dwellsim.core.errors import InputError, RunError
from dwellsim.core.interrupts import every
from dwellsim.devs import MINUTE, SECOND, CopyError, StallError
from dwellsim.engine.carry_over import carry_over, track_present
from dwellsim.engine.checkpoints import Checkpoint, Checkpoints
from dwellsim.engine.fingerprints import Fingerprint
from dwellsim.engine.input_log import InputLog
from dwellsim.engine.live_run import LiveRun
from dwellsim.engine.readings import LatestValues
from dwellsim.messages.rows import Rows
from dwellsim.radio.layer import RadioLayer
from dwellsim.scenario import Scenario
from dwellsim.scenario.apply_edits import amended
from dwellsim.scenario.edits import PLACE, AddPerson, Edit, MovePerson, RemovePerson
from dwellsim.world.merging import NeedsPast

_MEANWHILE_EVERY_S = 0.1
_LOG = logging.getLogger(__name__)


class Editor:
    """The object that applies edits to a recorded LiveRun. Make it before the run's first step.

    Nothing is changed unless the amended scenario gives exactly the rows that there are so far.
    It starts from a checkpoint if it can, and otherwise from the beginning.
    `meanwhile` is called now and then during a long edit, which is dropped if it returns True.
    `on_replaced` is called when the run has its new simulation.
    """

    def __init__(
        self, live: LiveRun, meanwhile: Callable[[], bool], on_replaced: Callable[[], object]
    ) -> None:
        self.live, self.meanwhile, self.on_replaced = live, meanwhile, on_replaced
        self.past = Fingerprint()
        self.latest = _ReadingLog(live)
        self.checkpoints, self.inputs = Checkpoints(live), InputLog(live)
        live.row_listeners += [self.past.add, self.latest.add]
        self.inputs.follow()
        track_present(live)

    def keep_up(self) -> None:
        """Call it at each pause of the run. It makes a checkpoint if one is due."""
        if self.checkpoints.is_due(self.live.now):
            self.checkpoints.take(self.live, self.past)
            kept = self.checkpoints.kept
            self.inputs.drop_before(kept[0].time if kept else self.live.now)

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
            replay, fed, checkpoints = self._replay(scenario)
            if isinstance(edit, AddPerson) and edit.script:
                with suppress(CopyError):  # a script that lets no time pass would end the run
                    replay.simulator.copy().run(now + MINUTE, catch_up=False)
        except (RunError, StallError) as error:
            raise InputError.at(PLACE, str(error)) from error
        self.inputs.send_new(fed, replay)
        self.checkpoints = checkpoints
        live.drive(scenario, replay.simulator)
        self.on_replaced()
        entry = {"at_s": now / SECOND} | edit.model_dump(mode="json", exclude_none=True)
        live.recorder.note_edit(scenario, entry)
        self.inputs.follow()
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

    def _replay(self, scenario: Scenario) -> tuple[LiveRun, int, Checkpoints]:
        """A run of `scenario` up to now, the number of inputs that it has had, and its copies."""
        if checkpoint := self.checkpoints.before(self.live.now):
            try:
                return self._replay_from(checkpoint, scenario)
            except _Interrupted:
                raise
            except Exception as error:  # a fault of the edit itself is raised again below
                _LOG.debug("The edit runs from the start.", exc_info=error)
        return self._replay_from(None, scenario)

    def _replay_from(
        self, checkpoint: Checkpoint | None, scenario: Scenario
    ) -> tuple[LiveRun, int, Checkpoints]:
        live, replay = self.live, self._silent_run(scenario)
        past = Fingerprint()
        if checkpoint:
            first = self._silent_run(live.scenario)
            carry_over(first, checkpoint.world, replay, live.now, self.latest)
            past = deepcopy(checkpoint.past)
        else:
            track_present(replay)
        replay.row_listeners.append(past.add)
        fed, copies = self.inputs.send_since(replay.now, replay), Checkpoints(replay)
        if live.now > copies.lead:
            self._run_until(replay, live.now - copies.lead)
            copies.take(replay, past)
        self._run_until(replay, live.now)
        replay.catch_up()
        if tables := past.differences(self.past):
            raise InputError.at(
                PLACE,
                f"this would change the {' and '.join(tables)} so far, as an obstacle, a new peer "
                "in a zone or a new owner of a bed can. Put it in the scenario, and run that.",
            )
        return replay, fed, copies

    def _silent_run(self, scenario: Scenario) -> LiveRun:
        live = self.live
        return LiveRun(
            scenario,
            live.seed,
            interfaces=live.interfaces,
            obeys_until=False,
            built_for=live.built_for,
        )

    def _run_until(self, replay: LiveRun, goal: int) -> None:
        with every(_MEANWHILE_EVERY_S, replay.pause):
            replay.run_until(goal, self.meanwhile)
        if replay.now < goal:
            raise _Interrupted("the run was interrupted.")


class _Interrupted(RunError):
    """The error for an edit during which the run was told to stop."""


class _ReadingLog:
    """The latest readings of the building's sensors, for what an edit adds."""

    def __init__(self, live: LiveRun) -> None:
        self.live, self._taken, self._delivered = live, LatestValues(), LatestValues()

    def add(self, rows: Rows) -> None:
        columns: Any = rows.columns
        if rows.table == "readings" and columns["sensor"].words[0] in self.live.world.site.sensed:
            self._delivered.add(rows)
            self._taken.add(Rows(rows.table, columns | {"received": columns["time"]}))

    def taken(self, sensor: str) -> dict[str, object]:
        radios = self.live.world.models(RadioLayer)
        if radios and radios.resender.queues.get(radios.checked.of_sensors().get(sensor, -1)):
            raise NeedsPast(f"the latest reading of {sensor} may be waiting to be sent again")
        return self._taken.of(self._kept(sensor))

    def delivered(self, sensor: str) -> dict[str, object]:
        return self._delivered.of(self._kept(sensor))

    def _kept(self, sensor: str) -> str:
        if sensor not in self.live.world.site.sensed:
            raise NeedsPast(f"the readings of {sensor} are not kept")
        return sensor
