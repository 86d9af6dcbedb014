"""Tells a loop in which time never advances from a long but finite chain of instant steps."""

from dwellsim.devs.errors import StallError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dwellsim.devs.agenda import AgendaSlot

#: An instant that seems endless is stopped after this many further internal transitions.
SPARE_TRANSITIONS = 500_000
_NAMES_SHOWN = 12


class StallDetector:
    """A guard that counts the steps of an instant that has had very many, and stops an endless
    loop.
    """

    def __init__(self) -> None:
        self.time = -1
        self.transitions = 0
        self.active: dict[int, AgendaSlot] = {}

    def observe(self, time: int, imminent: "list[AgendaSlot]") -> None:
        if time != self.time:
            self.time, self.transitions, self.active = time, 0, {}
        self.transitions += len(imminent)
        # Only the second half counts, so that models that have come to rest are not blamed.
        if 2 * self.transitions > SPARE_TRANSITIONS:
            for slot in imminent:
                self.active[slot.rank] = slot
        if self.transitions > SPARE_TRANSITIONS:
            ranks = sorted(self.active)
            names = ", ".join([self.active[r].model.full_name() for r in ranks[:_NAMES_SHOWN]])
            if len(ranks) > _NAMES_SHOWN:
                names += f" and {len(ranks) - _NAMES_SHOWN} more"
            raise StallError(
                f"Time does not advance past {self.time} microseconds: a loop runs through "
                + f"{names}. Let time pass somewhere in it."
            )
