"""The layer of crowds."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, TypedDict

from pydantic import Field

from dwellsim.core.distributions import parse_delay
from dwellsim.core.errors import KeyPath
from dwellsim.core.specs import Name, Spec
from dwellsim.core.specs.deferred import deferred_spec
from dwellsim.crowds.forms import CrowdsForms
from dwellsim.crowds.results import CrowdsResults
from dwellsim.messages import topics
from dwellsim.messages.home import DANGER
from dwellsim.messages.rows import Rows
from dwellsim.messages.tables import ACTIVITIES, INCIDENTS, NEWS, POSITIONS
from dwellsim.world.agents import CROWD_MEMBER, RESIDENT
from dwellsim.world.builder import ALREADY_RECORDED, WorldBuilder
from dwellsim.world.checking import CheckContext
from dwellsim.world.declarations import RUN_START
from dwellsim.world.layer import Layer
from dwellsim.world.sections import Section

if TYPE_CHECKING:
    from dwellsim.crowds.checks import CheckedCrowds
    from dwellsim.crowds.crowd import Crowd
    from dwellsim.crowds.recorder import CrowdSummary
    from dwellsim.crowds.spec import CrowdSpec
else:
    CrowdSpec = deferred_spec("dwellsim.crowds.spec:CrowdSpec")


class CrowdsSections(Spec):
    """The crowds' part of a scenario."""

    crowds: Annotated[dict[Name, CrowdSpec], Section.REFERRED_TO, Section.NEEDS_PLAN] = Field(
        {}, max_length=1_000, description="Crowds by name."
    )


class CrowdsSummary(TypedDict):
    """The crowds' part of a run's summary."""

    crowds: dict[str, CrowdSummary]


class CrowdsLayer(Layer[CrowdsSections, "Crowd"]):
    """People by the thousand, who are all moved by one model."""

    sections = CrowdsSections
    forms = CrowdsForms
    tables = (POSITIONS, ACTIVITIES, INCIDENTS, NEWS)
    results = CrowdsResults

    def declare(self, context: CheckContext) -> None:
        if not self.spec.crowds:
            return
        from dwellsim.crowds.checks import member_names

        agents = context.declared.agents
        residents = agents.names_of(RESIDENT)
        for name, members in member_names(self.spec.crowds, residents, context.problems).items():
            agents.add(CROWD_MEMBER, members, group=name)

    def check(self, context: CheckContext) -> None:
        specs, declared = self.spec.crowds, context.declared
        self.crowds: CheckedCrowds | None = None
        if not specs:
            return
        from dwellsim.crowds.checks import check_crowds

        self.crowds = check_crowds(specs, context.spec.plan, context.site, context.problems)
        for name, spec in specs.items():
            path = ("crowds", name)
            declared.listened_for += [((*path, "on", message), message) for message in spec.on]
            declared.reasons_to_leave |= {m for m, on in spec.on.items() if on.movement == "leave"}
            declared.reasons_to_leave |= {DANGER} - spec.on.keys()
            for member, changes in spec.members.items():
                context.add_relocations((*path, "members", member), member, changes)
            if spec.count:
                delays = [spec.after, *([spec.waves.first] if spec.waves else [])]
                earliest = round(sum(parse_delay(delay).least() for delay in delays))
                context.add_event(path, f"the start of the crowd {name}", earliest)
        if crowds := self.crowds:
            declared.events.update(crowds.labels)
            for message in crowds.messages:
                declared.reacting[message] |= crowds.reacting_to(message)
            for group in crowds.groups:
                if specs[group.name].movement == "leave" and not group.comes:
                    declared.reasons_to_leave.add(RUN_START)
                declared.arriving.update(declared.agents.groups[group.name] if group.comes else ())

    def contents(self) -> dict[str, list[str]]:
        return {"crowds": [f"{name} ({spec.count:,})" for name, spec in self.spec.crowds.items()]}

    def build(self, builder: WorldBuilder) -> Crowd | None:
        if self.crowds is None:
            return None
        from dwellsim.crowds.crowd import Crowd

        agents, reacting = builder.declared.agents, builder.declared.reacting
        residents = list(zip(agents.numbers_of(RESIDENT), agents.names_of(RESIDENT), strict=True))
        listeners = {
            message: [number for number, name in residents if name in reacting[message]]
            for message in self.crowds.messages
        }
        crowd = builder.add(
            Crowd("crowd", self.crowds, builder.site, listeners, builder.seed, builder.queues)
        )
        builder.send(topics.MOVEMENT, crowd.movement, [CROWD_MEMBER])
        builder.send(topics.FIXTURE_REQUESTS, crowd.requests)
        builder.send(topics.NOTICES_SENT, crowd.notices)
        builder.send(topics.INTERVALS, crowd.marks, [ALREADY_RECORDED])
        builder.receive(topics.HAZARDS, crowd.hazards)
        builder.receive(topics.NOTICES, crowd.heard)
        builder.receive(topics.PASSAGES, crowd.passages)
        if any(listeners.values()):
            builder.receive(topics.MOVEMENT, crowd.residents, [RESIDENT])
        return crowd

    def going_on(self, models: Crowd, now: int) -> Iterable[Rows]:
        return models.recorder.going_on(now)

    def finish(self, models: Crowd, end: int) -> None:
        models.finish(end)

    def summary(self, models: Crowd) -> CrowdsSummary:
        return CrowdsSummary(crowds=models.recorder.summary())

    def entry_of(self, person: str) -> KeyPath | None:
        own = (name for name, spec in self.spec.crowds.items() if person in spec.names(name))
        return next((("crowds", name, "members", person) for name in own), None)

    def is_away(self, models: Crowd, person: str) -> bool:
        return person in models.number and not models.is_inside(person)
