"""Numbers everyone and everything that moves."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Literal, NamedTuple


class Role(NamedTuple):
    """A kind of agent. A model sends or receives movement for the roles that it names."""

    name: str
    #: Sensors see people, and end conditions count them.
    is_person: bool = True
    #: Whether the world writes its moves to `positions`. If not, its layer may.
    is_recorded: bool = True


RESIDENT = Role("resident")
CROWD_MEMBER = Role("crowd", is_recorded=False)
DRONE = Role("drone", is_person=False)
ITEM = Role("item", is_person=False, is_recorded=False)

PersonRole = Literal["resident", "visitor", "staff", "pet", "crowd"]


class PersonInfo(NamedTuple):
    """A row of `people`."""

    agent: str
    role: PersonRole
    persona: str | None = None
    age: int | None = None
    #: The crowd or group that they are a member of.
    group_name: str | None = None


class AgentRegistry:
    """The agents of a scenario. An agent's number in a Movement is its place in `names`.

    People come first, and the agents of one role have consecutive numbers. Layers add their agents
    in `Layer.declare`, and can ask for numbers from then on.
    """

    def __init__(self) -> None:
        self._by_role: dict[Role, list[str]] = {}
        self._described: dict[str, PersonInfo] = {}
        #: The members of each named group, such as a crowd.
        self.groups: dict[str, Sequence[str]] = {}

    def add(self, role: Role, names: Iterable[str], group: str | None = None) -> None:
        if "names" in vars(self):
            raise RuntimeError("The agents have their numbers. Add agents in Layer.declare.")
        members = list(names)
        self._by_role.setdefault(role, []).extend(members)
        if group is not None:
            self.groups[group] = members

    def describe(
        self,
        name: str,
        role: PersonRole = "resident",
        persona: str | None = None,
        age: int | None = None,
        group: str | None = None,
    ) -> None:
        """Give a person's row of the table `people`. Call it in any phase of checking.

        Whoever is not described is a resident, or has the role `crowd` if they are in a crowd.
        """
        self._described[name] = PersonInfo(name, role, persona, age, group)

    def descriptions(self) -> list[PersonInfo]:
        """One for each person, in the order of their numbers."""
        group_of = {name: group for group, members in self.groups.items() for name in members}
        found = []
        for role in self.person_roles:
            default: PersonRole = "crowd" if role == CROWD_MEMBER else "resident"
            found += [
                self._described.get(name)
                or PersonInfo(name, default, None, None, group_of.get(name))
                for name in self._by_role[role]
            ]
        return found

    @property
    def roles(self) -> list[Role]:
        """In the order of their numbers."""
        return sorted(self._by_role, key=lambda role: not role.is_person)

    @property
    def person_roles(self) -> list[Role]:
        return [role for role in self.roles if role.is_person]

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(name for role in self.roles for name in self._by_role[role])

    @property
    def people(self) -> tuple[str, ...]:
        """The names of the agents who are people, which are the first of `names`."""
        return self.names[: sum(len(self._by_role[role]) for role in self.person_roles)]

    def names_of(self, role: Role) -> Sequence[str]:
        return self._by_role.get(role, ())

    def numbers_of(self, role: Role) -> range:
        roles = self.roles
        earlier = roles[: roles.index(role)] if role in roles else roles
        first = sum(len(self._by_role[each]) for each in earlier)
        return range(first, first + len(self.names_of(role)))
