"""The layer of the residents, and of the items that they carry."""

import json
from collections.abc import Iterable
from statistics import fmean
from typing import TYPE_CHECKING, Annotated, NamedTuple, TypedDict

from pydantic import Field

from dwellsim.core import limits
from dwellsim.core.errors import KeyPath
from dwellsim.core.specs import Name, Spec
from dwellsim.core.specs.deferred import Deferred
from dwellsim.core.units import HOUR, SECOND
from dwellsim.messages import topics
from dwellsim.messages.home import DANGER
from dwellsim.messages.tables import ACTIVITIES, DAYS, INCIDENTS, POSITIONS, THINGS
from dwellsim.messages.topics import Topic
from dwellsim.people import events
from dwellsim.people.checks import check_without_a_plan, prepare_people
from dwellsim.people.door_habits import doors_by_room
from dwellsim.people.door_queues import DoorQueues
from dwellsim.people.drift import DriftRecorder
from dwellsim.people.forms import PeopleForms
from dwellsim.people.groups import Roster
from dwellsim.people.hazard_monitor import HazardMonitor, OpenWays
from dwellsim.people.item_tracker import ItemTracker
from dwellsim.people.items import ItemSpec, check_item_names, declare_items, place_items
from dwellsim.people.joint import Joint, JointActivity
from dwellsim.people.joint_spec import JointSpec
from dwellsim.people.person import Person, Surroundings
from dwellsim.people.pets import Pet
from dwellsim.people.resident import Resident
from dwellsim.people.results import PeopleResults
from dwellsim.people.script_files import find_scripts, save_scripts
from dwellsim.people.seat_sharing import seat_sharing
from dwellsim.people.seats import Seating
from dwellsim.people.spec import PersonSpec, RoutineSpec
from dwellsim.people.traits import draw_traits
from dwellsim.space.bottlenecks import Bottlenecks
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

if TYPE_CHECKING:
    from dwellsim.world.handover import Handover

#: The moves that hazards leave open.
_OPEN_WAYS = Topic("open ways", OpenWays)
_LISTED_OF_A_GROUP = 3
_MOST_LISTED = 12  # people whose furniture `check` lists


class PeopleSections(Spec):
    """The residents' part of a scenario."""

    routines: Annotated[dict[Name, Deferred[RoutineSpec]], Section.REFERRED_TO] = Field(
        {}, max_length=1_000, description="Routines by name."
    )
    people: Annotated[dict[Name, PersonSpec], Section.REFERRED_TO, Section.NEEDS_PLAN] = Field(
        {}, max_length=limits.ENTITIES, description="People by name."
    )
    together: Annotated[dict[Name, Deferred[JointSpec]], Section.NEEDS_PLAN] = Field(
        {}, max_length=1_000, description="Activities that several people share, by name."
    )
    script: Annotated[str | None, Section.REFERRED_TO] = Field(
        None,
        description="A script for everyone, with agent blocks and shared macros: a file name, or "
        "the AIL itself.",
    )
    things: Annotated[dict[Name, Deferred[ItemSpec]], Section.REFERRED_TO, Section.NEEDS_PLAN] = (
        Field({}, max_length=limits.PLAN_PARTS, description="What people carry about, by name.")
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
    #: Of each person who has a routine. Times are in hours.
    traits: dict[str, dict[str, float]]


class PeopleLayer(Layer[PeopleSections, PeopleModels]):
    """The people who follow a script or a routine, and the items that they carry."""

    sections = PeopleSections
    forms = PeopleForms
    tables = (POSITIONS, ACTIVITIES, INCIDENTS, THINGS, DAYS)
    results = PeopleResults

    def declare(self, context: CheckContext) -> None:
        spec, declared = self.spec, context.declared
        self.scripts = find_scripts(spec.script, spec.people, context.files)
        self.roster = Roster(spec.people, context.problems)
        declared.agents.add(RESIDENT, self.roster.members)
        declared.agents.groups.update(self.roster.groups)
        members = self.roster.members.items()
        declared.arriving.update(name for name, each in members if each.spec.joins is not None)
        declare_items(spec.things, context)

    def check_without_plan(self, context: CheckContext) -> None:
        check_without_a_plan(self.roster, self.spec.routines, self.scripts, context.problems)

    def check(self, context: CheckContext) -> None:
        spec, site, problems = self.spec, context.site, context.problems
        targets = Targets(site.plan, site.objects, site.sensors, site.sensed)
        self.items = place_items(spec.things, targets, problems)
        check_item_names(spec.things, self.items, context)
        self.people, self.joints = prepare_people(
            self.roster, spec.routines, spec.together, self.scripts, targets, self.items, context
        )
        events.declare_events(self.roster, self.people, context)
        shared_seats, self.later_shared = seat_sharing(self.people)
        doors = doors_by_room(site.plan)
        self.around = Surroundings(
            site.plan,
            site.calendar,
            context.spec.plan.path_noise,
            Bottlenecks.of(site.doorways),
            len(site.agents) > 1 and bool(site.plan.layout.doors or site.plan.layout.stairs),
            doors,
            frozenset(door for each in doors.values() for door in each),
            shared_seats,
        )

    def find_impossible(self, context: CheckContext) -> Iterable[Finding]:
        yield from events.anomalies_without_a_chance(self.people, context)
        yield from events.impossible_conditions(self.people, context)

    def contents(self) -> dict[str, list[str]]:
        groups, fixtures = self.roster.groups, self.around.plan.fixtures
        people = [
            (f"{entry} ({len(groups[entry]):,})" if entry in groups else entry)
            + ("" if each.main.steps else " (no script)")
            for entry, each in {person.member.entry: person for person in self.people}.items()
        ]
        choosers = [
            each
            for each in self.people
            if each.needs.chosen and each.member.index_in_group < _LISTED_OF_A_GROUP
        ][:_MOST_LISTED]
        # One item each, so that none of a person's furniture is left out.
        uses = {
            f"{each.name} uses": [", ".join(fixtures[n].name for n in sorted(each.needs.chosen))]
            for each in choosers
        }
        together = [f"{each.name} ({len(each.everyone()):,})" for each in self.joints]
        things = list(self.spec.things)
        return {"people": people, **uses, **self._desks(), "together": together, "things": things}

    def _desks(self) -> dict[str, list[str]]:
        """A remark, if those who come to work have to share desks."""
        fixtures = self.around.plan.fixtures
        desks = {number for number, each in enumerate(fixtures) if each.kind == "desk"}
        users = sum(p.role != "resident" and bool(desks & p.needs.seats) for p in self.people)
        remark = f"{users:,} people share {len(desks):,}. Add desks, or lower `count`."
        return {"desks": [remark] if users > len(desks) else []}

    def build(self, builder: WorldBuilder) -> PeopleModels:
        residents = [self._add_resident(builder, *each) for each in enumerate(self.people)]
        if residents:
            builder.later(lambda: self._add_hazard_monitor(builder))
        if residents and self.around.has_queues:
            self._add_door_queues(builder, residents)
        if self.around.shared_seats or self.later_shared:
            self._add_seating(builder, residents)
        by_name = {resident.name: resident for resident in residents}
        for joint in self.joints:
            self._add_joint_activity(builder, joint, by_name)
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
            (*resident.person.member.path, "anomalies", number)
            for resident in models.residents
            for number in resident.anomaly_schedule.not_yet_come()
        ]

    def entry_of(self, person: str) -> KeyPath | None:
        return self.roster.relocations_path(person) if person in self.roster.members else None

    def carry_over(self, models: PeopleModels, handover: "Handover") -> None:
        from dwellsim.people.carry_over import carry_over_people

        handover.require_same(handover.old(self).joints, self.joints, "who does what together")
        carry_over_people(models.residents, handover)

    def summary(self, models: PeopleModels) -> PeopleSummary:
        walked = models.positions.walked_m[: len(models.residents)].tolist()
        return PeopleSummary(
            people={
                resident.name: PersonSummary(
                    walked_m=round(walked_m, 1),
                    script_ended_s=None if resident.ended is None else resident.ended / SECOND,
                )
                for resident, walked_m in zip(models.residents, walked, strict=True)
            },
            traits={each.name: each.traits.rounded() for each in models.residents if each.agenda},
        )

    def _add_resident(self, builder: WorldBuilder, number: int, person: Person) -> Resident:
        site, spec, seed = builder.site, person.member.spec, builder.seed
        traits = draw_traits(seed, person.name, spec, person.persona)
        model = Pet if person.role == "pet" else Resident
        resident = builder.add(model(person, number, traits, self.around, seed))
        builder.send(topics.DAYS, resident.days)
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
        if "fixture" in asks_about or person.role == "pet":
            builder.receive(topics.SWITCHES, resident.switches)
        if asks_about & {"dark", "rain"}:
            builder.receive(topics.OUTDOORS, resident.outdoors)
        if spec.drift:
            recorder = builder.add(DriftRecorder(person.name, spec.drift, site.calendar))
            builder.send(topics.INTERVALS, recorder.marks)
        return resident

    def _add_door_queues(self, builder: WorldBuilder, residents: list[Resident]) -> None:
        names = [resident.name for resident in residents]
        queues = builder.add(
            DoorQueues("door queues", self.around.bottlenecks, names, builder.queues)
        )
        builder.send(topics.PASSAGES, queues.passed)
        for resident in residents:
            builder.world.connect(resident.passages, queues.planned)
            builder.world.connect(queues.hold_ups[resident.name], resident.answers)

    def _add_seating(self, builder: WorldBuilder, residents: list[Resident]) -> None:
        taken = {each.name: each.seat if each.shared_seats else None for each in residents}
        seating = builder.add(Seating("seating", taken, self.later_shared))
        for resident in residents:
            builder.world.connect(resident.seat_requests, seating.requests)
            builder.world.connect(seating.answers[resident.name], resident.answers)

    def _add_joint_activity(
        self, builder: WorldBuilder, joint: Joint, residents: dict[str, Resident]
    ) -> None:
        late_h = (
            fmean(residents[name].traits.late for name in joint.follows) if joint.follows else 0
        )
        keenness = {
            name: residents[name].traits.cooks if joint.spec.meal else 1
            for name in joint.everyone()
        }
        shift = round(joint.late_share * late_h * HOUR)
        model = builder.add(
            JointActivity(joint, shift, keenness, builder.site.calendar, builder.seed)
        )
        for name in joint.everyone():
            builder.world.connect(residents[name].replies, model.replies)
            builder.world.connect(model.calls[name], residents[name].answers)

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
        starts = [p.start if p.joins is None and p.out_by is None else OUTSIDE for p in self.people]
        carriers = {radio.carrier for radio in builder.declared.radios}
        tagged = any(item.name in carriers for item in self.items)
        first = builder.declared.agents.numbers_of(ITEM).start
        tracker = builder.add(ItemTracker("items", builder.site, starts, self.items, tagged, first))
        builder.receive(topics.MOVEMENT, tracker.movement, [RESIDENT])
        builder.send(topics.MOVEMENT, tracker.carried, [ITEM])
        for resident in residents:
            builder.world.connect(resident.errands, tracker.errands)
            builder.world.connect(tracker.answers[resident.name], resident.answers)
