"""Works out the room of each sensor of a log, and what it is on."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dwellsim.core.words import words_of
from dwellsim.runs.logs.facts import NO_FACTS, SensorFacts
from dwellsim.runs.sensor_table import SensorPlace
from dwellsim.space.furniture import kind_of
from dwellsim.space.room_kinds import OTHER, room_kind

_OUTER = "front|back|side|main|outside|outer|entrance|entry|exit|house|patio|foyer|porch"
_EXIT = re.compile(rf"\b(({_OUTER}) door|door (front|back|outside|entrance))\b")
#: Words that tell one room from another of its kind, before and after the word for the room.
_BEFORE_ROOM = re.compile(r"master|main|guest|spare|kids|child|upstairs|downstairs|upper|lower")
_AFTER_ROOM = re.compile(r"room|upstairs|downstairs|[a-h]|\d\d?")
#: Words that name a kind of room, and in a sensor's name more often stand for something else.
_NO_ROOM = re.compile(r"bed|toilet|wc|shower|bath|closet|sleeping|store|class")
#: Kinds of object that a plan does not know, or knows by other words.
_KIND_BY_WORD = {
    **dict.fromkeys(("drawer", "cutlery", "saucepan", "dresser"), "cabinet"),
    **dict.fromkeys(("tap", "faucet"), "sink"),
    **dict.fromkeys(("seat", "stool"), "chair"),
    "bath": "shower",
    "meds": "medicine",
    "medcabinet": "medicine",
}
_ROOM_KIND_BY_WORD = {
    word: kind
    for kind, words in {
        "kitchen": "freezer toaster cups plates pans pan saucepan cutlery groceries spices "
        "leftovers cereal garbage coffee",
        "bedroom": "wardrobe dresser",
        "living": "armchair",
    }.items()
    for word in words.split()
}


class _Clues(NamedTuple):
    """What one sensor's facts and name tell, before the other sensors' rooms are known."""

    place: SensorPlace
    #: The kind of room that its object is usually in.
    usual_kind: str | None


def is_room(name: str) -> bool:
    """Whether the name is a room's, such as GuestBathroom, and not a thing's, as LoungeChair is."""
    words = words_of(name)
    return bool(words) and (_room_span(words) == words or words[-1] == "room")


def sensor_places(
    types: Mapping[str, str], facts: Mapping[str, SensorFacts]
) -> tuple[dict[str, SensorPlace], list[str]]:
    """The place of each sensor, and the sensors whose room is guessed from what they are on."""
    clues = {name: _clues(name, kind, facts.get(name, NO_FACTS)) for name, kind in types.items()}
    stated = [room for name in types if (room := facts.get(name, NO_FACTS).room)]
    spelled: dict[str, str] = {}
    for room in (*stated, *(each.place.room for each in clues.values() if each.place.room)):
        spelled.setdefault(_room_key(room), room)
    places, guessed = {}, []
    for name, (place, usual_kind) in clues.items():
        room = place.room and spelled[_room_key(place.room)]
        if not room and usual_kind:
            alike = [each for each in spelled.values() if _kind_of_room(each) == usual_kind]
            namesake = spelled.get(place.object_kind or "") or spelled.get(usual_kind, usual_kind)
            room = alike[0] if len(alike) == 1 else namesake
            guessed.append(name)
        places[name] = place._replace(room=room, room_kind=room and _kind_of_room(room))
    return places, guessed


def object_kind(words: Sequence[str]) -> str | None:
    """The kind of what a sensor with these words is on. A toilet door is a door, and no toilet."""
    text = " ".join(words).replace("water closet", "toilet").replace("shower cabinet", "shower")
    text = re.sub(r"\b(bed|bath) room\b", "", text)
    kind = kind_of(" ".join(_KIND_BY_WORD.get(word, word) for word in text.split()), None)
    kind = kind or ("toilet" if "flush" in words else None)
    opening = next((each for each in ("door", "window") if each in words), None)
    return opening if opening and kind in (None, "toilet") else kind


def _clues(name: str, sensor_type: str, facts: SensorFacts) -> _Clues:
    words = words_of(facts.object or facts.description or name.rpartition(".")[2])
    kind = object_kind(words)
    on_exit = facts.on_exit
    if on_exit is None:
        named = " ".join([*words_of(facts.room or ""), *words])
        on_exit = sensor_type == "contact" and kind == "door" and bool(_EXIT.search(named))
    thing = facts.object or (kind and _object_name(words, kind))
    room = facts.room or "_".join(_room_span(words, kind == "door")) or None
    return _Clues(SensorPlace(room, None, thing, kind, on_exit), _usual_kind(words, kind, on_exit))


def _object_name(words: Sequence[str], kind: str) -> str:
    """The name without the words for the sensor itself: front_door for front_door_contact."""
    of_sensor = {"sensor", "contact", "reed", "pir", "motion", "pressure", "mat", "mercury"}
    of_sensor |= {"occupancy", "presence", "power", "battery", "temperature", "switch", "flush"}
    return "_".join(dict.fromkeys(word for word in words if word not in of_sensor)) or kind


def _usual_kind(words: Sequence[str], kind: str | None, on_exit: bool) -> str | None:
    if on_exit or (kind == "door" and "outside" in words):
        return "hall"
    by_words = (_ROOM_KIND_BY_WORD[word] for word in words if word in _ROOM_KIND_BY_WORD)
    by_object = room_kind("", None, [kind]) if kind != "table" else OTHER
    return next(by_words, None) or (None if by_object == OTHER else by_object)


def _room_span(words: Sequence[str], of_a_door: bool = False) -> list[str]:
    """The words that name the last room in a name: guest and bedroom in guest_bedroom_motion."""
    for end in range(len(words), 0, -1):
        for start in range(max(end - 2, 0), end):
            word = "".join(words[start:end]).rstrip("0123456789")
            is_room_word = not _NO_ROOM.fullmatch(word) or (of_a_door and word in ("toilet", "wc"))
            if word.isalpha() and is_room_word and room_kind(word) != OTHER:
                start -= start > 0 and bool(_BEFORE_ROOM.fullmatch(words[start - 1]))
                while end < len(words) and _AFTER_ROOM.fullmatch(words[end]):
                    end += 1
                return list(words[start:end])
    return []


def _kind_of_room(room: str) -> str:
    return room_kind(" ".join(words_of(room)))


def _room_key(room: str) -> str:
    """The same for LivingRoom, living_room and living."""
    return "".join(word for word in words_of(room) if word != "room") or room
