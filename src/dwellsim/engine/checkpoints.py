"""Keeps recent copies of a run, so that an edit need not start from the beginning."""

import logging
import time
from copy import deepcopy
from typing import NamedTuple

from dwellsim.core.garbage import collector_paused
from dwellsim.devs import HOUR, MINUTE
from dwellsim.engine.fingerprints import Fingerprint
from dwellsim.engine.live_run import LiveRun
from dwellsim.scenario import World
from dwellsim.world.agents import CROWD_MEMBER

#: How long before an edit its checkpoint lies, at the least. A crowd's time costs far more.
_LEAD, _LEAD_WITH_CROWD = HOUR, MINUTE
#: The most that the copies may add to the run's CPU time.
_SHARE_OF_CPU = 0.1
_LOG = logging.getLogger(__name__)


class Checkpoint(NamedTuple):
    """A copy of a run's world, with the fingerprint of the rows up to then."""

    time: int
    world: World
    past: Fingerprint


class Checkpoints:
    """The latest two checkpoints of a run. They are at least `lead` apart."""

    def __init__(self, live: LiveRun) -> None:
        scenario = live.scenario
        self.lead = _LEAD_WITH_CROWD if scenario.declared.agents.names_of(CROWD_MEMBER) else _LEAD
        self.kept: list[Checkpoint] = []
        # A fleet with no building is large, and has next to nothing that an edit could change.
        self._is_worth_it = bool(scenario.plan.layout.rooms) or not scenario.fleet
        self._next_cpu_s = 0.0

    def is_due(self, now: int) -> bool:
        latest = self.kept[-1].time if self.kept else 0
        return now >= latest + self.lead and time.process_time() >= self._next_cpu_s

    def take(self, live: LiveRun, past: Fingerprint) -> None:
        """`past` follows the rows of `live`."""
        if not self._is_worth_it:
            return
        live.catch_up()
        began = time.thread_time()
        try:
            with collector_paused():  # or a collection would count as the copy's cost
                world = live.simulator.copy().top
                assert isinstance(world, World)
                self.kept = [*self.kept[-1:], Checkpoint(live.now, world, deepcopy(past))]
        except Exception as error:  # a plug-in that cannot be copied must not end the run
            _LOG.debug("No checkpoint could be made.", exc_info=error)
        self._next_cpu_s = time.process_time() + (time.thread_time() - began) / _SHARE_OF_CPU

    def before(self, edit_at: int) -> Checkpoint | None:
        """The latest from which an edit at that time can start."""
        return next((each for each in self.kept[::-1] if each.time <= edit_at - self.lead), None)
