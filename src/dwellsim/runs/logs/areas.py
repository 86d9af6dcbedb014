"""Names the sensors of a CASAS log that has an area before each sensor, and finds their rooms."""

from collections import defaultdict

from dwellsim.core.words import words_of
from dwellsim.runs.logs.cells import BETWEEN_AREAS, RowContent
from dwellsim.runs.logs.facts import SensorFacts
from dwellsim.runs.logs.places import is_room, object_kind
from dwellsim.runs.logs.sensor_types import AT_THE_DOOR, described_type
from dwellsim.world.states import DOOR_STATES


def name_by_areas(contents: list[RowContent]) -> dict[str, SensorFacts]:
    """The facts of each sensor that has an area.

    A name that is used in several rooms, such as Sink, gets its area after it in `contents`.
    """
    said: dict[tuple[str, str], set[str | None]] = defaultdict(set)
    for each in contents:
        if each.area:
            said[each.area, each.sensor].add(each.text)
    rooms = _rooms(list(said))
    rooms_of_name = defaultdict(set)
    for (_, name), room in rooms.items():
        rooms_of_name[name].add(room)
    names = {
        (area, name): name if len(rooms_of_name[name]) == 1 or room == name else f"{name}_{area}"
        for (area, name), room in rooms.items()
    }
    for code, each in enumerate(contents):
        if each.area:
            contents[code] = each._replace(sensor=names[each.area, each.sensor])
    # In CASAS's own homes, motion sensors are named after rooms, or the furniture below them.
    # In Kasteren's and MIT's, a sensor is on the thing that it is named after.
    is_converted = not any(
        is_room(name) or (_is_code(name) and name[0].isalpha()) for _, name in said
    )
    facts = {}
    for (area, name), texts in said.items():
        description = area.rpartition(BETWEEN_AREAS)[2] if _is_code(name) else name
        is_exit = AT_THE_DOOR in area and not texts.isdisjoint(DOOR_STATES) and "ON" not in texts
        about = SensorFacts(
            room=rooms[area, name], on_exit=is_exit or None, description=description
        )
        if is_converted and "ON" in texts:
            about = about._replace(type=described_type("", name), id=name)
        facts[names[area, name]] = about
    return facts


def _rooms(pairs: list[tuple[str, str]]) -> dict[tuple[str, str], str | None]:
    """The room is the area, unless that is a place within a room: LoungeChair LivingRoom."""
    stated = {
        (area, name): next(filter(is_room, (*area.split(BETWEEN_AREAS), name)), None)
        for area, name in pairs
    }
    of_area = {area: room for (area, _), room in reversed(stated.items()) if room}
    for area, name in pairs:
        if area != name and not object_kind(words_of(area)):
            of_area.setdefault(area, area.partition(BETWEEN_AREAS)[0])
    return {(area, name): room or of_area.get(area) for (area, name), room in stated.items()}


def _is_code(name: str) -> bool:
    """Such as D002, which describes nothing."""
    return not any(word.isalpha() for word in words_of(name))
