"""Makes everyone ready to run: finds where they start and whom they live with, and builds each."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial

from dwellsim.core.errors import Problems
from dwellsim.people.compiler import ScriptCompiler, report_fault
from dwellsim.people.furniture_choice import Occupant
from dwellsim.people.groups import Member, Roster
from dwellsim.people.households import DailyLife, daily_lives, share_activities
from dwellsim.people.items import Item
from dwellsim.people.joint import Joint
from dwellsim.people.joint_fit import check_can_be_shared
from dwellsim.people.joint_spec import JointSpec
from dwellsim.people.known_places import BuildingPlaces, KnownPlaces
from dwellsim.people.parts import find_parts
from dwellsim.people.person import Person
from dwellsim.people.person_builder import PersonBuilder
from dwellsim.people.routines import resolve_routines
from dwellsim.people.script import Definition
from dwellsim.people.script_files import Scripts
from dwellsim.people.spec import RoutineSpec
from dwellsim.space.starts import start_tile
from dwellsim.space.targets import TargetError, Targets
from dwellsim.world.checking import CheckContext


def check_without_a_plan(
    roster: Roster, routines: Mapping[str, RoutineSpec], scripts: Scripts, problems: Problems
) -> None:
    """Check the scripts and routines only in themselves."""
    find_parts(roster, scripts.own, scripts.shared, problems)
    resolve_routines(routines, (), problems)


def prepare_people(
    roster: Roster,
    routines: Mapping[str, RoutineSpec],
    together: Mapping[str, JointSpec],
    scripts: Scripts,
    targets: Targets,
    things: Sequence[Item],
    context: CheckContext,
) -> tuple[list[Person], list[Joint]]:
    """Compile everyone's scripts and routines, and find the activities that they share."""
    problems = context.problems
    parts, every_script = find_parts(roster, scripts.own, scripts.shared, problems)
    lives = daily_lives(roster, routines, problems)
    starts = _starts(roster, targets, problems)
    occupants = {
        name: _occupant(member, lives[name], starts.get(name, 0))
        for name, member in roster.members.items()
    }
    owners = {
        name: roster.named(each.owners(), ("plan", "objects", name, "owner"), problems)
        for name, each in context.spec.plan.objects.items()
        if each.owner and roster.members  # a plan may be loaded without its people
    }
    building = BuildingPlaces(targets, occupants, owners, things)

    # Macros that nobody runs are checked too, but not for being within anyone's reach.
    run_by_someone = {part.main for part in parts.values()}
    others = (d for script in every_script for d in script.definitions() if d not in run_by_someone)
    check_names(others, building, problems)

    joints = share_activities(together, roster, lives, parts, building.chooser, problems)
    people = {}
    for name, start in starts.items():
        places = KnownPlaces(building, name, start)
        builder = PersonBuilder(name, roster.members[name], parts[name], places, problems)
        people[name] = builder.person(start, lives[name], context.calendar)
        group = builder.member.entry if builder.member.entry != name else None
        life = lives[name]
        if life.routines or group or (life.role, life.age) != ("resident", None):
            context.declared.agents.describe(name, life.role, life.persona_name, life.age, group)
    for joint in joints if not problems.found else ():
        if joint.key in together:
            check_can_be_shared(joint, people, problems)
    return list(people.values()), joints


def check_names(
    definitions: Iterable[Definition], building: BuildingPlaces, problems: Problems
) -> None:
    """Report the unknown names in these definitions, without checking that they can be reached."""
    compiler = ScriptCompiler(KnownPlaces(building, "", None), partial(report_fault, problems))
    for definition in definitions:
        if not definition.parameters:
            compiler.compile(definition, timed=True)


def _starts(roster: Roster, targets: Targets, problems: Problems) -> dict[str, int]:
    """The tile of each person who can start. A group that starts in a room is spread over it."""
    find_start, plan, starts = cache(partial(start_tile, targets)), targets.plan, {}
    rooms = list(plan.layout.rooms.values())
    for name, (entry, spec, index) in roster.members.items():
        try:
            starts[name] = start = find_start(spec.floor, spec.at, spec.tile)
        except TargetError as error:
            if spec.at not in problems.broken_names:
                key = "at" if spec.tile is None else "tile"
                problems.add(("people", entry, key), f"{entry} cannot start there: {error}")
            continue
        is_in_a_room = spec.tile is None and (spec.at is None or spec.at in plan.layout.rooms)
        if spec.count and is_in_a_room and (room := plan.layout.room_of[start]) >= 0:
            tiles = rooms[room][plan.region[rooms[room]] == plan.region[start]]
            starts[name] = int(tiles[(2 * index + 1) * len(tiles) // (2 * spec.count)])
    return starts


def _occupant(member: Member, life: DailyLife, start: int) -> Occupant:
    spec = member.spec
    return Occupant(
        start,
        at=spec.at if isinstance(spec.at, str) else None,
        is_placed=spec.at is not None or spec.tile is not None,
        role=life.role,
        is_child=not life.is_adult,
        has_routine=spec.routine is not None,
        joins_later=spec.joins is not None,
    )
