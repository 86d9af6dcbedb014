"""The layer that records evacuations."""

from collections.abc import Iterable, Iterator

from dwellsim.alerts.evacuation import EvacuationRecorder
from dwellsim.alerts.evacuation_report import EvacuationResults
from dwellsim.alerts.ways_out import rooms_with_no_way_out
from dwellsim.core.errors import counted, some
from dwellsim.core.specs import Spec
from dwellsim.messages import topics
from dwellsim.messages.home import DANGER
from dwellsim.messages.rows import Rows
from dwellsim.world.builder import WorldBuilder
from dwellsim.world.checking import CheckContext
from dwellsim.world.layer import Layer
from dwellsim.world.results import MOST_NAMED


class EvacuationLayer(Layer[Spec, EvacuationRecorder]):
    """The time that people take to get out. It takes part only if there can be an alarm."""

    results = EvacuationResults

    def check(self, context: CheckContext) -> None:
        self.plan, self.declared = context.site.plan, context.declared

    def warnings(self, seed: int) -> Iterator[str]:
        if rooms := rooms_with_no_way_out(self.plan):
            yield (
                f"No exit can be reached from {counted(len(rooms), 'room')}: "
                f"{some(rooms, MOST_NAMED)}. Add a door or stairs, or move what bars the way."
            )
        declared = self.declared
        for alarm, is_call in declared.alerts.items():
            if alarm in declared.reasons_to_leave and not is_call:
                reacting = declared.reacting[alarm]
                people = (each for each in declared.agents.descriptions() if each.role != "pet")
                if staying := [each.agent for each in people if each.agent not in reacting]:
                    yield (
                        f"Some people leave at the alert {alarm}, but these have no reaction to "
                        f"it, and so stay: {some(staying, MOST_NAMED)}."
                    )

    def build(self, builder: WorldBuilder) -> EvacuationRecorder | None:
        declared = builder.declared
        impossible = set() if builder.senders.get(topics.HAZARDS) else {DANGER}
        reasons = declared.reasons_to_leave - impossible
        alerts = {
            name for name, is_call in declared.alerts.items() if name in reasons or not is_call
        }
        if not (declared.agents.people and (alerts or reasons)):
            return None
        recorder = builder.add(EvacuationRecorder("evacuation", builder.site, alerts, reasons))
        builder.receive(topics.MOVEMENT, recorder.movement, declared.agents.person_roles)
        builder.receive(topics.NOTICES_SENT, recorder.notices)
        builder.receive(topics.HAZARDS, recorder.hazards)
        if alerts:
            builder.receive(topics.INTERVALS, recorder.marks, keys=())
        return recorder

    def totals(self, models: EvacuationRecorder, end: int) -> Iterable[Rows]:
        return models.totals(end)
