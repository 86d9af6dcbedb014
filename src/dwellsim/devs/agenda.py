"""The agenda: which atomic model is due when."""

from heapq import heapify, heappop, heappush

from dwellsim.devs.errors import KernelError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dwellsim.devs.models import Atomic, Bag
    from dwellsim.devs.ports import Port

NEVER = 1 << 90  # later than any time
# In place of a due time:
WAITING = -1  # the model waits for input
IMMINENT = -2  # the model has sent its output, and its transition comes in this step


class AgendaSlot:
    """The kernel's record of one atomic model, kept apart from the model's own attributes."""

    __slots__ = ("bag", "due", "inlet", "last", "model", "rank", "value")

    def __init__(self, model: "Atomic", rank: int, now: int) -> None:
        self.model = model
        self.rank = rank
        self.last = now
        self.due = WAITING
        # This step's first input, and a bag only once there are more. Thousands of bags that
        # live through a step would cost as much in garbage collection as the step itself.
        self.inlet: Any = None
        self.value: Any = None
        self.bag: Bag | None = None

    def receive_more(self, inlet: "Port", value: object) -> None:
        if self.bag is None:
            self.bag = {self.inlet: [self.value]}
        self.bag.setdefault(inlet, []).append(value)


class Agenda:
    """A heap of times, and for each the models that are due then. Idle models cost nothing.

    A model that is rescheduled leaves its old entry behind. Such a stale entry is recognised by its
    time, which no longer matches the slot's.
    """

    def __init__(self) -> None:
        self.slots: list[AgendaSlot] = []
        self.times: list[int] = []
        self.booked: dict[int, list[AgendaSlot]] = {}
        self.stale = 0

    def next_time(self) -> int:
        """When the next model is due, or NEVER."""
        while self.times:
            time = self.times[0]
            for slot in self.booked[time]:
                if slot.due == time:
                    return time
            self.stale -= len(self.booked.pop(heappop(self.times)))
        return NEVER

    def sift(self, entries: "list[AgendaSlot]", now: int) -> "list[AgendaSlot]":
        """The models among `entries` that are still due `now`, each once, in order of rank."""
        ranks = sorted({slot.rank for slot in entries if slot.due == now})
        self.stale -= len(entries) - len(ranks)
        slots = self.slots
        return [slots[rank] for rank in ranks]

    def schedule(self, slots: "list[AgendaSlot]", now: int) -> None:
        """Ask each model for its time advance, counted from `now`."""
        booked = self.booked
        for slot in slots:
            slot.last = now
            before = slot.due
            advance = slot.model.time_advance()
            if advance is None:
                slot.due = WAITING
            else:
                if type(advance) is not int or advance < 0:
                    advance = microseconds(advance, f"{slot.model.full_name()}.time_advance()")
                slot.due = due = now + advance
                if due not in booked:
                    booked[due] = [slot]
                    heappush(self.times, due)
                elif due != before:
                    booked[due].append(slot)
                else:
                    continue
            if before >= 0:
                self._count_stale()

    def _count_stale(self) -> None:
        # A time-out that is put off again and again would otherwise fill the memory.
        self.stale += 1
        if self.stale > 16 + len(self.slots):
            self.book_afresh()

    def book_afresh(self) -> None:
        """Make the entries from the slots' own times."""
        self.stale = 0
        self.booked.clear()
        for slot in self.slots:
            if slot.due >= 0:
                self.booked.setdefault(slot.due, []).append(slot)
        self.times[:] = list(self.booked)
        heapify(self.times)


def microseconds(time: "Any", what: str) -> int:
    """`time` as a plain int, if it is an integer of any type (NumPy's too) and not negative."""
    whole = isinstance(time, int) or hasattr(time, "__index__")
    if not whole or isinstance(time, bool) or time < 0:
        raise KernelError(
            f"{what} is {time!r}; time is an int count of microseconds, 0 or more, "
            + "such as 5 * SECOND or round(0.25 * SECOND)."
        )
    return int(time)
