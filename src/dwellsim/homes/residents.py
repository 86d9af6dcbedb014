"""Writes the people of a home as entries of a scenario, each with traits of their own."""

from dwellsim.core.specs.durations import format_duration
from dwellsim.core.units import DAY, HOUR, MINUTE
from dwellsim.homes.draws import HomeDraws
from dwellsim.homes.dwellings import FurnishedDwelling
from dwellsim.homes.households import HomeMember, HomePeople
from dwellsim.people.personas import persona_file
from dwellsim.people.spec import PersonSpec, TraitsSpec
from dwellsim.people.traits import Traits, draw_traits

_ANOMALIES = ("fall", "night_wandering", "skipped_meal", "stove_left_on")
_ILL_EVERY = "180d"
#: The personas that can be night owls, the share who are, and by how many hours they are later.
_FREE_TO_BE_LATE = ("office_worker", "remote_worker", "retiree", "unemployed", "student")
_NIGHT_OWLS = 0.2
_OWL_HOURS = 1, 3
#: The bounds of the trait `late`.
_EARLIEST_HOURS, _LATEST_HOURS = -1.6, 3.5
#: Multiplies the trait `restless`. The resident of the CASAS sample is stiller than the personas.
_STILLER = 0.6
#: For someone who lives alone, the trait `goes_out` is multiplied by this: they go out more.
_ALONE_GOES_OUT = 1.4
#: Before that, it is raised to this power: they also differ more.
_ALONE_SPREAD = 1.3
#: The share of office workers with no children who are seldom in: long days, and nights away.
_SELDOM_IN = 0.45
#: The range of the mean gap between a household's trips, in days.
_OFTEN_AWAY, _SELDOM_AWAY = (7, 24), (40, 240)


def people_entries(
    seed: int, people: HomePeople, home: FurnishedDwelling, anomalies_a_week: float
) -> dict[str, dict[str, object]]:
    """The section `people`. Traits are written out, so that another seed gives the same people."""
    entries = {member.name: _entry(seed, member, people, home) for member in people.members}
    if anomalies_a_week:
        adults = [member for member in people.residents() if member.is_adult()]
        gap = 7 * DAY * len(_ANOMALIES) * len(adults) / anomalies_a_week
        every = format_duration(round(min(gap, 10_000 * DAY) / HOUR) * HOUR)
        for member in adults:
            entries[member.name]["anomalies"] = [{"type": t, "every": every} for t in _ANOMALIES]
    return entries


def _entry(
    seed: int, member: HomeMember, people: HomePeople, home: FurnishedDwelling
) -> dict[str, object]:
    entry: dict[str, object] = {"routine": member.persona}
    if member.role == "pet":
        return entry | {"at": "living"}
    entry["age"] = member.age
    if member.role != "resident":
        return entry
    household = HomeDraws(seed, "way of life")
    has_pets = any(each.role == "pet" for each in people.members)
    are_seldom_in = household.chance(_SELDOM_IN) and all(
        each.persona == "office_worker" for each in people.residents()
    )
    traits = _traits(seed, member, people.kind == "single", are_seldom_in)
    written: dict[str, object] = {
        name: value for name, value in traits.rounded().items() if name in TraitsSpec.model_fields
    }
    written["irregular"] = format_duration(round(traits.irregular / MINUTE) * MINUTE)
    entry |= {
        "at": home.bed_of(member.name),
        "speed": round(traits.speed, 2),
        "speed_spread": traits.speed_spread,
        "traits": written,
        "ill": [{"every": _ILL_EVERY}],
    }
    if people.kind == "flatmates":
        entry["household"] = member.name
    if not has_pets:
        days = round(household.by_ratio(*_OFTEN_AWAY if are_seldom_in else _SELDOM_AWAY))
        entry["away"] = [{"every": f"{days}d", "lasts": "2d" if are_seldom_in else "4d"}]
    return entry


def _traits(seed: int, member: HomeMember, lives_alone: bool, is_seldom_in: bool) -> Traits:
    """The persona's, widened: real homes differ more than the averages of a survey's groups."""
    traits = draw_traits(seed, member.name, PersonSpec(), persona_file(member.persona).person)
    draws = HomeDraws(seed, member.name)
    if member.persona in _FREE_TO_BE_LATE and draws.chance(_NIGHT_OWLS):
        traits = traits._replace(late=min(traits.late + draws.uniform(*_OWL_HOURS), _LATEST_HOURS))
    traits = traits._replace(
        late=max(traits.late, _EARLIEST_HOURS), restless=max(_STILLER * traits.restless, 0.08)
    )
    if lives_alone:
        traits = traits._replace(goes_out=_ALONE_GOES_OUT * traits.goes_out**_ALONE_SPREAD)
    if is_seldom_in:
        traits = traits._replace(
            goes_out=draws.by_ratio(5, 25),
            stays_out=draws.uniform(1, 3),
            sleep=traits.sleep - 0.6,
        )
    return traits
