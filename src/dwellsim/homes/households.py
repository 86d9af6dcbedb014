"""Draws who lives in a home, and who shares a bedroom."""

from collections.abc import Sequence
from typing import NamedTuple

from dwellsim.homes.draws import HomeDraws
from dwellsim.people.personas import ADULT_AGE, persona_file

#: For each kind of household, how common each number of residents is among all households.
#: One and two residents are a third each, as is roughly so in Europe and North America.
SHARES = {
    "single": {1: 34.0},
    "couple": {2: 26.0},
    "family": {3: 11.0, 4: 10.0, 5: 3.0, 6: 1.0},
    "single_parent": {2: 4.0, 3: 2.5, 4: 1.0},
    "flatmates": {2: 3.0, 3: 2.0, 4: 1.0},
}
_WORKERS = {"office_worker": 6.0, "remote_worker": 1.6, "shift_worker": 0.8}
_ALONE = _WORKERS | {"retiree": 5.5, "frail": 1.0, "unemployed": 2.2, "student": 1.2}
_PARTNERS = _WORKERS | {"unemployed": 1.2}
_PARENTS = {"parent": 7.0, "remote_worker": 1.5, "unemployed": 1.5}
#: Shift work needs another parent to be at home.
_SECOND_PARENTS = _PARENTS | {"shift_worker": 1.4}
_MOSTLY_AT_HOME = {"retiree", "remote_worker", "unemployed"}
_FLATMATES = _WORKERS | {"student": 8.0, "unemployed": 1.0}
_OLD = {"retiree": 6.0, "frail": 1.0}
_AGES = {
    "child": (4, 11),
    "teenager": (13, 17),
    "student": (19, 26),
    "parent": (32, 50),
    "retiree": (65, 84),
    "frail": (79, 94),
}
_WORKING_AGES = 24, 62
_NAMES = (
    "ada alba amir anna ben bo carl chen cleo dana dev eli elsa emil eva femi finn gita hana hugo "
    "ida igor ines ivan jana joel jon juno kai kofi lars lea leo lina luca mara mei mia milo nia "
    "nils noor olga omar otto paul pia ravi rosa ruth sam sara sven tara teo tom una vera yara zoe"
)
_PET_NAMES = "biscuit bruno luna mango pepper rex smudge ziggy"


class HomeMember(NamedTuple):
    """A resident, a pet, or someone who visits."""

    name: str
    persona: str
    role: str
    age: int

    def is_adult(self) -> bool:
        return self.age >= ADULT_AGE


class HomePeople(NamedTuple):
    """Everyone in a home. `kind` is one of the keys of SHARES."""

    kind: str
    members: list[HomeMember]

    def residents(self) -> list[HomeMember]:
        return [member for member in self.members if member.role == "resident"]

    def sharing(self, bedrooms: int) -> list[list[HomeMember]]:
        """Who sleeps in each of so many bedrooms, or more if too few. The youngest share first."""
        adults = [[each] for each in self.residents() if each.is_adult()]
        if self.kind in ("couple", "family"):
            adults[:2] = [adults[0] + adults[1]]
        children = sorted((m for m in self.residents() if not m.is_adult()), key=lambda m: -m.age)
        pairs = min(max(len(adults) + len(children) - bedrooms, 0), len(children) // 2)
        alone = len(children) - 2 * pairs
        shared = [children[first : first + 2] for first in range(alone, len(children), 2)]
        return adults + shared + [[child] for child in children[:alone]]

    def fewest_bedrooms(self) -> int:
        return len(self.sharing(0))


def draw_household(kind: str, residents: int, draws: HomeDraws) -> HomePeople:
    """A household of that kind and size, perhaps with a pet, a visitor or a carer."""
    if kind == "single":
        personas = [draws.by_weight(_ALONE)]
    elif kind == "couple":
        both = _OLD if draws.chance(0.4) else _PARTNERS
        personas = [draws.by_weight(both) for _ in range(2)]
    elif kind == "flatmates":
        personas = [draws.by_weight(_FLATMATES) for _ in range(residents)]
    else:
        personas = [draws.by_weight(_PARENTS)]
        personas += [draws.by_weight(_SECOND_PARENTS)] if kind == "family" else []
        teenagers = draws.one_of((0.0, 0.0, 0.5, 1.0))
        children = range(residents - len(personas))
        personas += ["teenager" if draws.chance(teenagers) else "child" for _ in children]
    others = {
        draws.one_of(("dog", "cat") if _MOSTLY_AT_HOME & {*personas} else ("cat",)): min(
            0.06 * residents, 0.25
        ),
        "visitor": 0.4 if _OLD.keys() & personas else 0.1,
        "carer": 0.6 * (personas == ["frail"]),
    }
    personas += [persona for persona, share in others.items() if draws.chance(share)]
    return household_of(personas, draws, kind)


def household_of(personas: Sequence[str], draws: HomeDraws, kind: str | None = None) -> HomePeople:
    """People with those personas. With no `kind`, two adults are a couple unless one studies."""
    names, pet_names = draws.shuffled(_NAMES.split()), draws.shuffled(_PET_NAMES.split())
    has_children = not {"child", "teenager"}.isdisjoint(personas)
    working = (
        _AGES["parent"] if has_children else (22, 38) if kind == "flatmates" else _WORKING_AGES
    )
    seniority, members = draws.uniform(), []  # those who live together are of about one age
    for persona in personas:
        role = persona_file(persona).person.role
        least, most = _AGES.get(persona, working if role == "resident" else _WORKING_AGES)
        is_partner = role == "resident" and least >= ADULT_AGE
        share = 0.8 * seniority + 0.2 * draws.uniform() if is_partner else draws.uniform()
        name = (pet_names if role == "pet" else names).pop()
        members.append(HomeMember(name, persona, role, round(least + share * (most - least))))
    residents = [member for member in members if member.role == "resident"]
    adults = sum(member.is_adult() for member in residents)
    if kind is None and has_children:
        kind = "family" if adults > 1 else "single_parent"
    elif kind is None:
        is_couple = adults == 2 and "student" not in personas
        kind = "single" if adults == 1 else "couple" if is_couple else "flatmates"
    return HomePeople(kind, members)
