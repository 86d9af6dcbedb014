"""Runs a Simulation as an atomic model, and checks all that it says."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from operator import index
from typing import TYPE_CHECKING, Any

import numpy as np

from dwellsim.core import plugins
from dwellsim.core.errors import SimulatorError, quoted, unknown
from dwellsim.core.specs.base import check_name
from dwellsim.devs import SECOND
from dwellsim.messages import Command
from dwellsim.messages.hazards import Damage, Hazard
from dwellsim.messages.home import IntervalMark, Notice, Signal, Switch
from dwellsim.simulators.kinds import FEEDS, Incident, Message, Simulation
from dwellsim.simulators.walks import Walk
from dwellsim.space.site import Site
from dwellsim.world.signal_log import SignalLogger
from dwellsim.world.waking import RespondingModel

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag

_STEPS_AT_ONCE = 2_000


class SimulatorHost(RespondingModel, SignalLogger):
    """The atomic model that runs one Simulation."""

    def __init__(self, name: str, site: Site, build: Callable[[], Simulation]) -> None:
        super().__init__(name)
        self.feeds = {feed: self.input_port(feed) for feed in (*FEEDS, "readings")}
        self.hazards, self.damage = self.output_port("hazards"), self.output_port("damage")
        self.commands, self.requests = self.output_port("commands"), self.output_port("requests")
        self.notices, self.marks = self.output_port("says"), self.output_port("marks")
        self.walks = self.output_port("walks")
        self.site, self.people = site, frozenset(site.agents)
        self.open: Counter[tuple[str, str]] = Counter()
        self.steps, self.stepped_at = 0, -1
        self.destroyed: set[str] = set()
        with self._blamed():
            self.simulation = build()
            self.copyable = getattr(self.simulation, "copyable", True)
            for feed in self.simulation.listens:
                _require(feed, "thing to listen to", FEEDS)
            self.sensors = frozenset(self.simulation.sensors)
            for sensor in self.sensors:
                _require(sensor, "sensor", site.sensors)
            self._note_next_time()

    def time_advance(self) -> int | None:
        return 0 if self.outbox else None if self.due is None else self.due - self.now

    def internal(self) -> None:
        # With something to send, that is what this transition was for; a step may follow.
        if self.outbox:
            self.outbox = []
            return
        with self._blamed():
            self.steps = self.steps + 1 if self.stepped_at == self.now else 0
            self.stepped_at = self.now
            if self.steps > _STEPS_AT_ONCE:
                raise ValueError(
                    "it asks for step after step at the same time, so time stands still."
                )
            said = self.simulation.step(self.now) or ()
            for message in [said] if isinstance(said, Message) else said:
                self._pass_on(message)
            self._note_next_time()

    def external(self, elapsed: int, bag: "Bag") -> None:
        messages = [message for feed in FEEDS for message in bag.get(self.feeds[feed], ())]
        messages += [r for r in bag.get(self.feeds["readings"], ()) if r.sensor in self.sensors]
        if messages:
            with self._blamed():
                self.simulation.update(self.now, messages)
                self._note_next_time()

    def finish(self, end: int) -> None:
        with self._blamed():
            self.simulation.finish(end)

    def _note_next_time(self) -> None:
        due = self.simulation.next_time
        if due is not None and not hasattr(due, "__index__"):
            raise ValueError(f"next_time is a whole number of microseconds, not {due!r}.")
        self.due = None if due is None else index(due)
        if self.due is not None and self.due < self.now:
            raise ValueError(f"its next event is in the past, at {self.due / SECOND:g} s.")

    def _pass_on(self, message: object) -> None:
        site, send = self.site, self.outbox.append
        match message:
            case Hazard(_, tiles, pace):
                tiles = np.asarray(tiles, np.int64)
                if not 0 <= pace <= 1 or ((tiles < 0) | (tiles >= site.plan.frame.size)).any():
                    raise ValueError("a hazard needs tiles of the plan, and a pace from 0 to 1.")
                send((self.hazards, Hazard(f"{self.name} {message.source}", tiles, pace)))
            case Damage(device):
                if device not in site.sensors:
                    _require(device, "sensor or radio", site.radios)
                if device not in self.destroyed and site.installed(device) <= self.now:
                    self.destroyed.add(device)
                    send((self.damage, message))
                    self._pass_on(Incident("destroyed", device))
            case Command(sensor, command, _):
                _require(sensor, "sensor", site.sensed)
                _require(command, f"command of {quoted(sensor)}", site.sensed[sensor].commands)
                send((self.commands, message))
            case Notice(text, to, sender, _):
                if to is not None:
                    _require(to, "person", self.people)
                send((self.notices, Notice(check_name(text), to, sender or self.name)))
            case Switch(fixture, on, _):
                if not 0 <= index(fixture) < len(site.plan.fixtures):
                    raise ValueError(f"there is no fixture with the number {fixture}.")
                send((self.requests, Switch(fixture, bool(on), None)))
            case Incident(kind, subject, starts):
                self.open[kind, subject] += 1 if starts else -1
                if self.open[kind, subject] < 0:
                    raise ValueError(
                        f"it ends {quoted(kind)} of {quoted(subject)}, which has not begun."
                    )
                names = check_name(subject), check_name(kind)
                send(
                    (
                        self.marks,
                        IntervalMark("incidents", *names, self.now, bool(starts), self.name),
                    )
                )
            case Walk():
                send((self.walks, (self.name, message)))
            case Signal(name, value):
                self.log(None, self.name, check_name(name), value)
            case _:
                raise ValueError(f"it gave {quoted(repr(message))}, which is no kind of message.")

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except SimulatorError:
            raise
        except Exception as error:
            place = plugins.place_of(error)
            cause = str(error) if type(error) is ValueError else f"{type(error).__name__}: {error}"
            who = f"{place}the" if place else "The"
            raise SimulatorError(
                f"{who} simulator {quoted(self.name)} failed at {self.now / SECOND:g} s: {cause}"
            ) from error


def _require(name: str, what: str, known: Any) -> None:
    if name not in known:
        raise ValueError(unknown(what, str(name), sorted(known)))
