"""Reads what a user asked of a home, and refuses what cannot be."""

import re
from functools import cache
from typing import NamedTuple

from dwellsim.core.errors import InputError, counted, quoted, unknown
from dwellsim.core.options import Option
from dwellsim.homes.draws import HomeDraws
from dwellsim.homes.dwellings import TYPES, SizeWish
from dwellsim.homes.households import SHARES, HomePeople, draw_household, household_of
from dwellsim.options.homes import DWELLINGS, MOST_RESIDENTS, HomeOptions
from dwellsim.people.personas import personas

_NOT_AT_HOME = ("employee", "pupil")
_MOST_OTHERS = 4
_AREA = re.compile(r"(\d+(?:\.\d+)?)(?:\s*(?:-|–|to)\s*(\d+(?:\.\d+)?))?\s*(?:m2|m²|sqm)?")  # noqa: RUF001
#: A single area stands for this share more or less. A range is at least as wide as the second.
_ABOUT, _NARROWEST_M2 = 0.05, 2
_OTHER_WORDS = {"studio": "bedsit", "apartment": "flat"}


class HomeWishes(NamedTuple):
    """The checked options: a size, and either personas or the households that fit that size."""

    size: SizeWish
    personas: list[str]
    #: How common each kind of household and number of residents is.
    households: dict[tuple[str, int], float]

    def draw_people(self, draws: HomeDraws) -> HomePeople:
        if self.personas:
            return household_of(self.personas, draws)
        return draw_household(*draws.by_weight(self.households), draws)


def check_options(options: HomeOptions) -> HomeWishes:
    """Raises InputError if no home can be made with these options."""
    size = _size(options.size)
    words = re.split(r"[\s,+]+", (options.household or "").casefold().strip(" ,"))
    if words != [""] and not (len(words) == 1 and words[0] in SHARES):
        _check_fit(size, _given_people(words, options.residents).fewest_bedrooms(), options)
        return HomeWishes(size, words, {})
    households = {
        (kind, residents): share
        for kind, shares in SHARES.items()
        for residents, share in shares.items()
        if words[0] in ("", kind) and options.residents in (None, residents)
    }
    if not households:
        least, most = min(SHARES[words[0]]), max(SHARES[words[0]])
        number = counted(least, "resident") if least == most else f"{least} to {most} residents"
        raise InputError.at(
            Option.RESIDENTS,
            f"a household {quoted(words[0])} has {number}, not {options.residents}.",
        )
    bedrooms = {each: _usual_bedrooms(*each) for each in households}
    _check_fit(size, min(bedrooms.values()), options)
    fitting = {each: share for each, share in households.items() if size.types_for(bedrooms[each])}
    return HomeWishes(size, [], fitting)


@cache
def _usual_bedrooms(kind: str, residents: int) -> int:
    return draw_household(kind, residents, HomeDraws(0, "household")).fewest_bedrooms()


def _size(given: str | float | None) -> SizeWish:
    if given is None:
        return SizeWish()
    text = str(given).casefold().strip()
    if (word := _OTHER_WORDS.get(text, text)) in DWELLINGS:
        return SizeWish(word)
    if not (area := _AREA.fullmatch(text)):
        advice = "Or give a floor area in m², such as 60 or 40-90."
        raise InputError.at(Option.SIZE, f"{unknown('size', text, DWELLINGS)} {advice}")
    least, most = sorted(float(number or area[1]) for number in area.groups())
    if least == most:
        least, most = least * (1 - _ABOUT), most * (1 + _ABOUT)
    elif most - least < _NARROWEST_M2:
        raise InputError.at(Option.SIZE, f"give a range of at least {_NARROWEST_M2} m².")
    return SizeWish(None, least, most)


def _given_people(words: list[str], residents: int | None) -> HomePeople:
    known = [name for name in personas() if name not in _NOT_AT_HOME]
    for word in words:
        if word in SHARES:
            advice = "To add a pet or a visitor, list everyone, as in retiree,retiree,dog."
            raise InputError.at(Option.HOUSEHOLD, f"{quoted(word)} must stand alone. {advice}")
        if word not in known:
            choices = known if len(words) > 1 else [*SHARES, *known]
            what = "persona" if len(words) > 1 else "household or persona"
            raise InputError.at(Option.HOUSEHOLD, unknown(what, word, choices))
    limit = f"give at most {MOST_RESIDENTS} residents, and {_MOST_OTHERS} pets, visitors or carers."
    if len(words) > MOST_RESIDENTS + _MOST_OTHERS:
        raise InputError.at(Option.HOUSEHOLD, limit)
    people = household_of(words, HomeDraws(0, "household"))
    count = len(people.residents())
    if count > MOST_RESIDENTS or len(words) - count > _MOST_OTHERS:
        raise InputError.at(Option.HOUSEHOLD, limit)
    if not any(member.is_adult() for member in people.residents()):
        raise InputError.at(Option.HOUSEHOLD, "no adult lives there. Add one, such as a parent.")
    if residents not in (None, count):
        raise InputError.at(
            Option.RESIDENTS,
            f"the household has {counted(count, 'resident')}, not {residents}. Leave this out.",
        )
    return people


def _check_fit(size: SizeWish, bedrooms: int, options: HomeOptions) -> None:
    if size.types_for(bedrooms):
        return
    needs = f"this household needs {counted(bedrooms, 'bedroom')}"
    if not (large_enough := SizeWish().types_for(bedrooms)):
        most = max(each.private_rooms for each in TYPES)
        raise InputError.at(Option.HOUSEHOLD, f"{needs}, and the largest house has {most}.")
    least, most_m2 = min(t.least_m2 for t in large_enough), max(t.most_m2 for t in large_enough)
    dwellings = ", ".join(dict.fromkeys(each.dwelling for each in large_enough))
    asked = f"a {size.dwelling}" if size.dwelling else f"{str(options.size).strip()} m²"
    raise InputError.at(
        Option.SIZE,
        f"{needs}, and does not fit {asked}. Ask for {least:g} to {most_m2:g} m², or: {dwellings}."
        if bedrooms > 1
        else f"homes have {least:g} to {most_m2:g} m². Ask for an area in that range.",
    )
