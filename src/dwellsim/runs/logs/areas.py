"""Names the sensors of a CASAS log that has an area before each sensor, and finds their rooms."""

from collections import defaultdict

from dwellsim.runs.logs.cells import BETWEEN_AREAS, RowContent
from dwellsim.runs.logs.facts import SensorFacts
from dwellsim.runs.logs.places import is_room
from dwellsim.runs.logs.words import words_of


def name_by_areas(contents: list[RowContent]) -> dict[str, SensorFacts]:
    """The facts of each sensor that has an area.

    A name that is used in several rooms, such as Sink, gets its room after it in `contents`.
    """
    pairs = dict.fromkeys((each.area, each.sensor) for each in contents if each.area)
    rooms = {pair: _room(*pair) for pair in pairs}
    of_area = {area: room for (area, _), room in reversed(rooms.items()) if room}
    rooms = {(area, name): room or of_area.get(area) for (area, name), room in rooms.items()}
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
    return {
        names[area, name]: SensorFacts(room=room, description=_description(area, name))
        for (area, name), room in rooms.items()
    }


def _room(area: str, name: str) -> str | None:
    """The area, unless it is a place within a room: LoungeChair LivingRoom."""
    return next((each for each in (*area.split(BETWEEN_AREAS), name) if is_room(each)), None)


def _description(area: str, name: str) -> str:
    """A sensor with a code for a name, such as D002, is described by its areas."""
    is_code = not any(word.isalpha() for word in words_of(name))
    return area.rpartition(BETWEEN_AREAS)[2] if is_code else name
