"""The `things` part of a scenario: equipment that people fetch, carry about and leave."""

from collections.abc import Collection, Mapping
from typing import Annotated, NamedTuple

from pydantic import Field

from dwellsim.core import limits
from dwellsim.core.errors import Problems
from dwellsim.core.specs import Name, Spec
from dwellsim.core.specs.base import Names, Text
from dwellsim.space.places import NameOrPoint
from dwellsim.space.spec import Floor
from dwellsim.space.starts import start_tile
from dwellsim.space.targets import Targets


class ItemSpec(Spec):
    """A thing that people `take` and `put`, or a group of like ones. It is in nobody's way."""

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


class Item(NamedTuple):
    name: str
    group: str
    start: int


def place_things(specs: Mapping[str, ItemSpec], targets: Targets, problems: Problems) -> list[Item]:
    if sum(spec.count or 1 for spec in specs.values()) > limits.ENTITIES:
        problems.add(("things",), f"there may be at most {limits.ENTITIES:,} things in all.")
        raise problems.error()
    things: list[Item] = []
    for group, spec in specs.items():
        names = [f"{group}{n + 1}" for n in range(spec.count)] if spec.count else [group]
        placed = len(things)
        with problems.at(("things", group, "at")):
            tile = start_tile(targets, spec.floor, spec.at, None)
            things += [Item(name, group, tile) for name in names]
        if len(things) == placed:
            problems.broken_names.update(names, [group])
    return things


def by_name(things: Collection[Item]) -> dict[str, list[Item]]:
    """What the name of each thing and of each group stands for."""
    named = {thing.name: [thing] for thing in things}
    for thing in things:
        if thing.group != thing.name:
            named.setdefault(thing.group, []).append(thing)
    return named
