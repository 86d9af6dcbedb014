"""All the crowds of a scenario as one atomic model, which sends a Movement each second."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from dwellsim.crowds import decisions, starts, stepping, word_of_mouth
from dwellsim.crowds.checks import CheckedCrowds
from dwellsim.crowds.count_adjustment import CountAdjuster
from dwellsim.crowds.fields import fill_distances
from dwellsim.crowds.recorder import CrowdRecorder
from dwellsim.crowds.relocation import CrowdRelocator
from dwellsim.crowds.start_times import StartTimes
from dwellsim.crowds.state import (
    ADOPTS,
    COMES_IN,
    EVENT,
    GOES_OUT,
    GONE,
    HEARS,
    INSIDE,
    IS_OVERCOME,
    NONE,
    STEP,
    CrowdLog,
    CrowdState,
)
from dwellsim.crowds.waits import WaitFinder
from dwellsim.devs import Population, Port, Stream
from dwellsim.messages.fixtures import DoorPassage
from dwellsim.messages.home import IntervalMark, Notice
from dwellsim.messages.movement import SEGMENT, Movement, Passage
from dwellsim.messages.records import Records, joined
from dwellsim.messages.rows import Rows
from dwellsim.space.bottlenecks import Bottlenecks
from dwellsim.space.doors import CLOSING_TIME
from dwellsim.space.hazard_map import HazardMap
from dwellsim.space.site import Site
from dwellsim.space.tiles import OUTSIDE
from dwellsim.world.corrections import Corrections
from dwellsim.world.positions import Whereabouts
from dwellsim.world.queues import QueueRecorder

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag, Outputs

_ROWS_HELD = 100_000


class Crowd(Population):
    """The model of all crowds. It works out one second at a time.

    `listeners` gives, for each message, the numbers of the residents who would act on it.
    """

    def __init__(
        self,
        name: str,
        crowds: CheckedCrowds,
        site: Site,
        listeners: Mapping[str, Sequence[int]],
        seed: int,
        queues: QueueRecorder,
    ) -> None:
        super().__init__(name)
        self.heard, self.hazards = self.input_port("heard"), self.input_port("hazards")
        self.residents, self.passages = self.input_port("residents"), self.input_port("passages")
        self.movement, self.requests = self.output_port("movement"), self.output_port("requests")
        self.notices, self.marks = self.output_port("notices"), self.output_port("marks")
        self.crowds, self.site, self.recorder = (
            crowds,
            site,
            CrowdRecorder(crowds, site.plan.layout),
        )
        plan, rules = site.plan, crowds.rules
        self.streams = [Stream(seed, group.name, "crowd") for group in crowds.groups]
        members, tiles = starts.place(crowds, self.streams)
        self.start_times = StartTimes(crowds, members, seed)
        self.hazard_map, self.knows_hazards = HazardMap(plan.layout), True
        self.alarming = np.zeros(plan.frame.size, np.bool_)
        self.state = CrowdState(
            members,
            tiles,
            np.zeros(len(rules.flights), np.int64),
            np.zeros((len(members), len(crowds.messages)), np.bool_),
            self.hazard_map.pace,
            rules.fields.copy(),
            plan.search,
        )
        self.queues = decisions.no_queues(len(rules.flows))
        self.log = CrowdLog(
            np.zeros(stepping.most_segments(members["speed"], plan.frame.tile_m), SEGMENT),
            np.zeros(len(members) * (len(crowds.messages) + 4), EVENT),
            np.zeros(2, np.int64),
        )
        told = rules.behaviours["message"][rules.behaviours["tell"] > 0]
        #: For each message that is passed on, the residents who have yet to hear it.
        self.untold = {m: list(listeners.get(crowds.messages[m], ())) for m in set(told.tolist())}
        self.whereabouts = Whereabouts(plan.frame, rules.first_agent)
        bottlenecks = Bottlenecks.of(site.doorways)
        self.waits = WaitFinder(bottlenecks, rules.first_agent, len(members), queues)
        self.door_at = bottlenecks.exits
        self.open_until: dict[int, int] = {}
        self.relocator = CrowdRelocator(crowds.relocations, plan, rules, self.recorder)
        self.next_step: int | None = 0
        self.inbox: deque[tuple[int, Port, list[Any]]] = deque()
        self.outbox: list[tuple[Port, Any]] = [(self.movement, Movement(self._placed()))]

    @property
    def number(self) -> Mapping[str, int]:
        return self.crowds.numbers

    def time_advance(self) -> int | None:
        if self.outbox:
            return 0
        return None if self.next_step is None else self.next_step - self.now

    def output(self) -> "Outputs":
        return self.outbox

    def internal(self) -> None:
        self.outbox = []
        if self.next_step == self.now:
            self._step()

    def external(self, elapsed: int, bag: "Bag") -> None:
        ports = self.heard, self.hazards, self.passages
        self.inbox += [(self.now, port, bag[port]) for port in ports if port in bag]
        self.whereabouts.follow(self.now, bag.get(self.residents, ()))
        if self.next_step is None:
            self.inbox.clear()

    def redraw(self) -> bool:
        self.state.members["key"] = starts.keys_of(self.crowds, self.streams)
        self.start_times.redraw(self.state.members, self.now)
        return bool(self.outbox)  # there is output if its counts have been adjusted

    def correct(self, corrections: Corrections, rng: np.random.Generator) -> None:
        if any(change for _, change in corrections.people):
            adjuster = CountAdjuster(self.state, self.start_times, self.site.plan, self.now, rng)
            if moves := adjuster.adjust(corrections.people, corrections.elapsed):
                self.outbox.append((self.movement, Movement(joined(moves))))
                self.next_step = self.now + -self.now % STEP

    def is_inside(self, member: str) -> bool:
        return bool(self.state.members["presence"][self.number[member]] == INSIDE)

    def catch_up(self) -> None:
        self._hand_over(self.recorder.rows_before(self.now, self.state.members["tile"]))

    def finish(self, end: int) -> None:
        self.waits.finish(self.state, end)
        if self.next_step is not None:
            places = stepping.locate(self.crowds.rules, self.state, self.next_step)
            self.recorder.sample(self.next_step, places)
        self._hand_over(self.recorder.closing_rows(end, self.state.members["tile"]))

    def _hand_over(self, batches: Iterable[Rows]) -> None:
        for rows in batches:
            self.hand_over(rows)

    def _placed(self) -> Records:
        members, frame = self.state.members, self.site.plan.frame
        inside = np.flatnonzero(members["presence"] == INSIDE)
        segments, tiles = np.zeros(len(inside), SEGMENT), members["tile"][inside]
        segments["agent"] = self.crowds.rules.first_agent + inside
        for end in ("from", "to"):
            segments[f"{end}_floor"] = frame.address(tiles)[0]
            segments[f"{end}_x"], segments[f"{end}_y"] = frame.centre(tiles)
        return segments

    def _step(self) -> None:
        now, rules, state, log = self.now, self.crowds.rules, self.state, self.log
        if self.recorder.rows_held > _ROWS_HELD:
            self.catch_up()
        log.filled[:] = 0
        self._take_in()
        if not self.knows_hazards:
            self._update_safe_fields()
        for message, residents in self.untold.items():
            self._pass_on(message, residents)
        places = stepping.locate(rules, state, now)
        self.recorder.sample(now, places)
        jumps = self.relocator.relocate(state, now) if self.relocator.is_due(now) else []
        stepping.step(rules, state, log, self.queues, self.alarming, now)
        segments, events = log.segments[: log.filled[0]], log.events[: log.filled[1]]
        self.recorder.note(events)
        self.waits.follow(state, segments, now)
        self.outbox.append((self.movement, Movement(joined([*jumps, segments]))))
        if len(events) and self.marks.targets:
            self.outbox += [(self.marks, mark) for mark in self._beginnings(events)]
        if self.open_until or (len(events) and self.door_at):
            self.outbox += [(self.requests, passage) for passage in self._door_passages(events)]
        over = not (places.size or self.open_until) and (state.members["presence"] == GONE).all()
        self.next_step = None if over else now + STEP

    def _take_in(self) -> None:
        """Handle the messages from before this instant, so its order of steps does not matter."""
        while self.inbox and self.inbox[0][0] < self.now:
            time, port, messages = self.inbox.popleft()
            for message in messages:
                if port is self.hazards:
                    self.hazard_map.take(message)
                    self.knows_hazards = False
                elif port is self.passages:
                    self._give_way(message, time)
                else:
                    self._hear(message, time)

    def _give_way(self, passage: Passage, time: int) -> None:
        """Let members through a door or onto stairs that much later, as a resident goes first."""
        tiles, state = passage.tiles, self.state.tiles
        earliest = time - self.crowds.rules.headways["straight"][tiles]
        state["opens"][tiles] = np.maximum(state["opens"][tiles], time) + passage.headway
        state["entered"][tiles] = np.maximum(state["entered"][tiles], earliest) + passage.headway

    def _hear(self, notice: Notice, time: int) -> None:
        if notice.text in self.crowds.messages and (notice.to is None or notice.to in self.number):
            to = np.arange(len(self.number)) if notice.to is None else [self.number[notice.to]]
            message = self.crowds.messages.index(notice.text)
            decisions.hear_all(self.crowds.rules, self.state, np.asarray(to), message, time)

    def _update_safe_fields(self) -> None:
        rules, pace = self.crowds.rules, self.hazard_map.pace
        self.alarming = self.hazard_map.alarming()
        for target, field in enumerate(self.state.safe_fields):
            fill_distances(
                rules.grid, rules.tiles[slice(*rules.first[target : target + 2])], pace, field
            )
        self.knows_hazards = True

    def _pass_on(self, message: int, residents: list[int]) -> None:
        heard = self.state.heard[:, message]
        inside = self.state.members["presence"] == INSIDE
        if not (heard & inside).any() or not (residents or (inside & ~heard).any()):
            return
        teller = word_of_mouth.spread(self.crowds.rules, self.state, self.log, message, self.now)
        if residents:
            self.whereabouts.advance(self.now)
        for resident in list(residents):
            tile = self.whereabouts.tile_of[resident]
            if tile != OUTSIDE and teller[tile] != NONE:
                residents.remove(resident)
                names = self.site.agents[resident], self.crowds.names[teller[tile]]
                self.outbox.append((self.notices, Notice(self.crowds.messages[message], *names)))

    def _beginnings(self, events: Records) -> Iterator[IntervalMark]:
        """Marks for models that wait for an event. The recorder writes the rows."""
        names = {ADOPTS: self.crowds.labels, HEARS: self.crowds.messages, IS_OVERCOME: ["overcome"]}
        latest_first = sorted(events[["time", "kind", "what"]].tolist(), reverse=True)
        for (kind, what), time in {(kind, what): time for time, kind, what in latest_first}.items():
            if kind in names:
                yield IntervalMark("", self.name, names[kind][what], time, True)

    def _door_passages(self, events: Records) -> Iterator[DoorPassage]:
        tile_of = self.state.members["tile"]
        for _, member, kind, what, _ in events.tolist():
            tile = what if kind == COMES_IN else tile_of[member] if kind == GOES_OUT else NONE
            if (door := self.door_at.get(tile)) is not None:
                if door not in self.open_until:
                    yield DoorPassage(door, True, None, self.crowds.names[member])
                self.open_until[door] = self.now + STEP + CLOSING_TIME
        for door in [door for door, until in self.open_until.items() if until <= self.now]:
            del self.open_until[door]
            yield DoorPassage(door, False, None, None)
