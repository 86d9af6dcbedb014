"""Writes the people of a home as entries of a scenario, each with traits of their own."""

from dwellsim.core.specs.durations import format_duration
from dwellsim.core.units import DAY, HOUR, MINUTE
from dwellsim.homes.dwellings import FurnishedDwelling
from dwellsim.homes.households import HomeMember, HomePeople
from dwellsim.people.personas import persona_file
from dwellsim.people.spec import PersonSpec, TraitsSpec
from dwellsim.people.traits import draw_traits

_ANOMALIES = ("fall", "night_wandering", "skipped_meal", "stove_left_on")
#: The mean gaps between a person's illnesses, and between a household's trips.
_ILL_EVERY, _AWAY_EVERY = "180d", "90d"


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
    traits = draw_traits(seed, member.name, PersonSpec(), persona_file(member.persona).person)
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
    if not any(each.role == "pet" for each in people.members):
        entry["away"] = [{"every": _AWAY_EVERY}]
    return entry
