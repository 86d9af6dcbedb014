"""The layer of the residents, and of the items that they carry."""

import json
from collections.abc import Iterable
from typing import Annotated, NamedTuple, TypedDict

from pydantic import Field

from dwellsim.core import limits
from dwellsim.core.errors import KeyPath
from dwellsim.core.specs import Name, Spec
from dwellsim.core.units import SECOND
from dwellsim.messages import topics
from dwellsim.messages.home import DANGER
from dwellsim.messages.tables import ACTIVITIES, INCIDENTS, POSITIONS, THINGS
from dwellsim.messages.topics import Topic
from dwellsim.people import events
from dwellsim.people.checks import Person, prepare_people
from dwellsim.people.drift import DriftRecorder
from dwellsim.people.forms import PeopleForms
from dwellsim.people.hazard_monitor import HazardMonitor
from dwellsim.people.item_tracker import ItemTracker
from dwellsim.people.items import ItemSpec, check_item_names, declare_items, place_items
from dwellsim.people.resident import Resident
from dwellsim.people.results import PeopleResults
from dwellsim.people.script_files import find_scripts, save_scripts
from dwellsim.people.spec import PersonSpec, RoutineSpec
from dwellsim.people.walking import Gait
from dwellsim.space.paths import PathGrid
from dwellsim.space.targets import Targets
from dwellsim.space.tiles import OUTSIDE
from dwellsim.world.agents import ITEM, RESIDENT
from dwellsim.world.builder import WorldBuilder
from dwellsim.world.checking import CheckContext, Finding
from dwellsim.world.entities import BuildingEntities
from dwellsim.world.files import SavedScenario
from dwellsim.world.layer import Layer
from dwellsim.world.position_recorder import PositionRecorder
from dwellsim.world.sections import Section

#: The moves that hazards leave open.
_OPEN_WAYS = Topic("open ways", PathGrid)


class PeopleSections(Spec):
    """The residents' part of a scenario."""

    routines: Annotated[dict[Name, RoutineSpec], Section.REFERRED_TO] = Field(
        {}, max_length=1_000, description="Routines by name."
    )
    people: Annotated[dict[Name, PersonSpec], Section.REFERRED_TO, Section.NEEDS_PLAN] = Field(
        {}, max_length=limits.ENTITIES, description="People by name."
    )
    script: Annotated[str | None, Section.REFERRED_TO] = Field(
        None,
        description="A script for everyone, with agent blocks and shared macros: a file name, or "
        "the AIL itself.",
    )
    things: Annotated[dict[Name, ItemSpec], Section.REFERRED_TO, Section.NEEDS_PLAN] = Field(
        {}, max_length=limits.PLAN_PARTS, description="What people carry about, by name."
    )


class PeopleModels(NamedTuple):
    """The residents of one run, and the recorder that knows how far they have walked."""

    residents: list[Resident]
    positions: PositionRecorder


class PersonSummary(TypedDict):
    """What one resident has done in a run."""

    walked_m: float
    script_ended_s: float | None


class PeopleSummary(TypedDict):
    """The residents' part of a run's summary."""

    people: dict[str, PersonSummary]


class PeopleLayer(Layer[PeopleSections, PeopleModels]):
    """The people who follow a script or a routine, and the items that they carry."""

    sections = PeopleSections
    forms = PeopleForms
    tables = (POSITIONS, ACTIVITIES, INCIDENTS, THINGS)
    results = PeopleResults

    def declare(self, context: CheckContext) -> None:
        spec, declared = self.spec, context.declared
        self.scripts = find_scripts(spec.script, spec.people, context.files)
        declared.agents.add(RESIDENT, spec.people)
        declared.arriving.update(name for name, p in spec.people.items() if p.joins is not None)
        declare_items(spec.things, context)

    def check_without_plan(self, context: CheckContext) -> None:
        spec = self.spec
        prepare_people(
            spec.people, spec.routines, self.scripts, None, (), context.calendar, context.problems
        )

    def check(self, context: CheckContext) -> None:
        spec, site, problems = self.spec, context.site, context.problems
        self.path_noise, objects = context.spec.plan.path_noise, context.spec.plan.objects
        owners = {name: each.owner for name, each in objects.items() if each.owner}
        for name, owner in owners.items():
            if spec.people and owner not in spec.people:  # a plan may be loaded without its people
                problems.unknown(("plan", "objects", name, "owner"), "person", owner, spec.people)
        targets = Targets(site.plan, site.objects, site.sensors, site.sensed, owners)
        self.items = place_items(spec.things, targets, problems)
        check_item_names(spec.things, self.items, context)
        self.people = prepare_people(
            spec.people, spec.routines, self.scripts, targets, self.items, site.calendar, problems
        )
        events.declare_events(spec.people, self.people, context)

    def find_impossible(self, context: CheckContext) -> Iterable[Finding]:
        yield from events.anomalies_without_a_chance(self.spec.people, self.people, context)
        yield from events.impossible_conditions(self.people, context)

    def contents(self) -> dict[str, list[str]]:
        people = [each.name + ("" if each.main.steps else " (no script)") for each in self.people]
        return {"people": people, "things": list(self.spec.things)}

    def build(self, builder: WorldBuilder) -> PeopleModels:
        residents = [self._add_resident(builder, *each) for each in enumerate(self.people)]
        if residents:
            builder.later(lambda: self._add_hazard_monitor(builder))
        if self.items or any(person.needs.seeks for person in self.people):
            self._add_item_tracker(builder, residents)
        return PeopleModels(residents, builder.positions)

    def save(self, saved: SavedScenario) -> None:
        for name, routine in self.spec.routines.items():
            # What a routine leaves out it takes from the one it is like, not from the defaults.
            saved.data["routines"][name] = routine.model_dump(mode="json", exclude_unset=True)
        save_scripts(self.scripts, saved)

    def describe(self) -> dict[str, list[str]]:
        return {"things": [item.name for item in self.items]}

    def add_entities(self, building: BuildingEntities) -> None:
        if self.items:
            building.add_areas()  # an item may be left in no room
        for name, group, _ in self.items:
            spec = self.spec.things[group]
            building.add(
                "thing",
                name,
                group,
                None,
                description=spec.description,
                keywords=", ".join(spec.keywords) or None,
                category=spec.category or group,
                characteristics=json.dumps(spec.characteristics, ensure_ascii=False),
            )

    def overdue(self, models: PeopleModels) -> list[KeyPath]:
        return [
            ("people", resident.name, "anomalies", number)
            for resident in models.residents
            for number in resident.anomaly_schedule.not_yet_come()
        ]

    def entry_of(self, person: str) -> KeyPath | None:
        return ("people", person) if person in self.spec.people else None

    def summary(self, models: PeopleModels) -> PeopleSummary:
        walked = models.positions.walked_m[: len(models.residents)].tolist()
        return PeopleSummary(
            people={
                resident.name: PersonSummary(
                    walked_m=round(walked_m, 1),
                    script_ended_s=None if resident.ended is None else resident.ended / SECOND,
                )
                for resident, walked_m in zip(models.residents, walked, strict=True)
            }
        )

    def _add_resident(self, builder: WorldBuilder, number: int, person: Person) -> Resident:
        site, spec = builder.site, self.spec.people[person.name]
        gait = Gait(number, person.speed, self.path_noise, float(spec.speed_spread))
        resident = builder.add(Resident(person, gait, site.plan, site.calendar, builder.seed))
        builder.send(topics.MOVEMENT, resident.movement, [RESIDENT])
        builder.send(topics.COMMANDS, resident.commands)
        builder.send(topics.NOTICES_SENT, resident.notices)
        builder.send(topics.FIXTURE_REQUESTS, resident.requests)
        builder.send(topics.INTERVALS, resident.marks)
        builder.send(topics.SCRIPT_ENDED, resident.finished)
        builder.receive(topics.GRANTS, resident.granted, [person.name])
        builder.receive(_OPEN_WAYS, resident.grids)
        asks_about = {key[0] for key in person.keys}
        if person.handlers:
            builder.receive(topics.NOTICES, resident.heard)
        if sensors := {key[1] for key in person.keys if key[0] == "sensor"}:
            builder.receive_readings(resident.readings, sensors)
        if "fixture" in asks_about:
            builder.receive(topics.SWITCHES, resident.switches)
        if asks_about & {"dark", "rain"}:
            builder.receive(topics.OUTDOORS, resident.outdoors)
        if spec.drift:
            recorder = builder.add(DriftRecorder(person.name, spec.drift, site.calendar))
            builder.send(topics.INTERVALS, recorder.marks)
        return resident

    def _add_hazard_monitor(self, builder: WorldBuilder) -> None:
        if topics.HAZARDS not in builder.senders:
            return
        reacting = builder.declared.reacting.get(DANGER, set())
        warned = {number for number, person in enumerate(self.people) if person.name in reacting}
        monitor = builder.add(HazardMonitor("hazards", builder.site, len(self.people), warned))
        builder.receive(topics.HAZARDS, monitor.hazards)
        builder.receive(topics.MOVEMENT, monitor.movement, [RESIDENT])
        builder.send(_OPEN_WAYS, monitor.grids)
        builder.send(topics.NOTICES_SENT, monitor.notices)

    def _add_item_tracker(self, builder: WorldBuilder, residents: list[Resident]) -> None:
        starts = [person.start if person.joins is None else OUTSIDE for person in self.people]
        carriers = {radio.carrier for radio in builder.declared.radios}
        tagged = any(item.name in carriers for item in self.items)
        first = builder.declared.agents.numbers_of(ITEM).start
        tracker = builder.add(ItemTracker("items", builder.site, starts, self.items, tagged, first))
        builder.receive(topics.MOVEMENT, tracker.movement, [RESIDENT])
        builder.send(topics.MOVEMENT, tracker.carried, [ITEM])
        for resident in residents:
            builder.world.connect(resident.errands, tracker.errands)
            builder.world.connect(tracker.answers[resident.name], resident.answers)
