"""The `things` part of a scenario: equipment that people fetch, carry about and leave."""

from collections.abc import Collection, Mapping, Sequence
from typing import Annotated, NamedTuple

from pydantic import Field

from dwellsim.core import limits
from dwellsim.core.errors import KeyPath, Problems, quoted
from dwellsim.core.specs import Name, Spec
from dwellsim.core.specs.base import Names, Text
from dwellsim.space.places import NameOrPoint
from dwellsim.space.spec import Floor
from dwellsim.space.starts import start_tile
from dwellsim.space.targets import Targets
from dwellsim.world.agents import ITEM, RESIDENT
from dwellsim.world.checking import CheckContext


class ItemSpec(Spec):
    """A thing that people `take` and `put`, or a group of alike ones. It blocks nobody's way."""

    at: NameOrPoint = Field(
        description="Where it starts: the name of an object or room, or [x, y] in metres."
    )
    floor: Floor = 0
    count: int | None = Field(
        None, ge=1, le=limits.PLAN_PARTS, description="Make this many: NAME1, NAME2, …"
    )
    description: Text | None = Field(None, description="What it is, for search engines.")
    keywords: Names = Field([], description="Further words for them.")
    category: Name | None = Field(None, description="Its class; by default, the group's name.")
    characteristics: Annotated[dict[Name, Text], Field(max_length=100)] = Field(
        {}, description="Texts by name, such as {colour: red}."
    )

    def names(self, group: str) -> list[str]:
        return [f"{group}{n + 1}" for n in range(self.count)] if self.count else [group]


class Item(NamedTuple):
    """One thing that people can carry, and the tile on which it starts."""

    name: str
    group: str
    start: int


def declare_items(specs: Mapping[str, ItemSpec], context: CheckContext) -> None:
    if sum(spec.count or 1 for spec in specs.values()) > limits.ENTITIES:
        context.problems.add(
            ("things",), f"there may be at most {limits.ENTITIES:,} things in all."
        )
        raise context.problems.error()
    for group, spec in specs.items():
        context.declared.agents.add(ITEM, spec.names(group), group if spec.count else None)


def check_item_names(
    specs: Mapping[str, ItemSpec], items: Sequence[Item], context: CheckContext
) -> None:
    """Report names that would be ambiguous in the rows of the `things` table."""
    if not items:
        return
    site, agents = context.site, context.declared.agents
    rooms = site.plan.layout.rooms
    others = {name for role in agents.roles if role != ITEM for name in agents.names_of(role)}
    others |= {*rooms, *context.spec.plan.doors, *site.objects, *site.sensors}
    others |= {group for group, names in agents.groups.items() if set(names) <= others}
    clashes: dict[KeyPath, str] = {
        ("people", n): n for n in agents.names_of(RESIDENT) if n in rooms
    }
    for item in items:
        twice = item.name != item.group and item.name in specs
        if twice or item.name in others or item.group in others:
            name = item.group if item.group in others else item.name
            clashes.setdefault(("things", item.group), name)
    for path, name in clashes.items():
        context.problems.add(path, f"{quoted(name)} names something else too. Rename one.")


def place_items(specs: Mapping[str, ItemSpec], targets: Targets, problems: Problems) -> list[Item]:
    things: list[Item] = []
    for group, spec in specs.items():
        names = spec.names(group)
        placed = len(things)
        with problems.at(("things", group, "at")):
            tile = start_tile(targets, spec.floor, spec.at, None)
            things += [Item(name, group, tile) for name in names]
        if len(things) == placed:
            problems.broken_names.update(names, [group])
    return things


def by_name(things: Collection[Item]) -> dict[str, list[Item]]:
    """The items that each item's name and each group's name stands for."""
    named = {thing.name: [thing] for thing in things}
    for thing in things:
        if thing.group != thing.name:
            named.setdefault(thing.group, []).append(thing)
    return named
