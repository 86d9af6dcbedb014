"""Spells out each entry of `people` that has a count as its members."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from dwellsim.core import limits
from dwellsim.core.errors import KeyPath, Problems, quoted
from dwellsim.people.spec import PersonSpec


class Member(NamedTuple):
    """One person, and the entry of `people` that describes them."""

    entry: str
    spec: PersonSpec
    #: Their place in their group, from 0.
    index_in_group: int = 0

    @property
    def path(self) -> KeyPath:
        return "people", self.entry


class Roster:
    """Everyone in `people` by name, and the members of each group."""

    def __init__(self, specs: Mapping[str, PersonSpec], problems: Problems) -> None:
        self.members: dict[str, Member] = {}
        self.groups: dict[str, list[str]] = {}
        if sum(1 if s.count is None else s.count for s in specs.values()) > limits.ENTITIES:
            problems.add(
                ("people",), f"there are more than the limit of {limits.ENTITIES:,} people."
            )
            raise problems.error()
        for entry, spec in specs.items():
            if spec.count is None:
                self.members[entry] = Member(entry, spec)
            else:
                self._add_group(entry, spec, specs, problems)

    def named(self, names: Iterable[str], path: KeyPath, problems: Problems) -> list[str]:
        """The people whom these names of people and groups stand for."""
        found: list[str] = []
        for name in names:
            if name not in self.members and name not in self.groups:
                problems.unknown(path, "person", name, [*self.groups, *self.members])
            found += [name] if name in self.members else self.groups.get(name, [])
        return list(dict.fromkeys(found))

    def relocations_path(self, name: str) -> KeyPath:
        """Where the person's own `moves` and `removed` are written."""
        member = self.members[name]
        return member.path if member.entry == name else (*member.path, "members", name)

    def _add_group(
        self, entry: str, spec: PersonSpec, specs: Mapping[str, PersonSpec], problems: Problems
    ) -> None:
        names = self.groups[entry] = []
        for index in range(spec.count or 0):
            name = f"{entry}{index + 1}"
            if name in specs or name in self.members:
                message = f"the group {quoted(entry)} has a member {quoted(name)}, and that name"
                problems.add(("people", entry), f"{message} is taken. Rename one of the two.")
                continue
            own = spec
            if changes := spec.members.get(name):
                removed = spec.removed if changes.removed is None else changes.removed
                moves = [*spec.moves, *changes.moves]
                own = spec.model_copy(update={"moves": moves, "removed": removed})
            self.members[name] = Member(entry, own, index)
            names.append(name)
        for name in sorted(set(spec.members) - set(names)):
            problems.unknown(("people", entry, "members", name), "member", name, names)
