"""Works out what kind of room each room is, from its name or its furniture."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import pairwise

from dwellsim.space.footprints import Footprint, room_holding
from dwellsim.space.furniture import kind_of, words_in
from dwellsim.space.layout import Layout
from dwellsim.space.spec import PlanSpec

#: The kind of a room whose name and furniture say nothing.
OTHER = "other"

#: Two words of a name may stand for one here: `dining_room` is `diningroom`.
_WORDS = {
    "bedroom": "bed bedchamber nursery dormitory dorm guestroom kidsroom childroom sleeping",
    "bathroom": "bath toilet toilets wc lavatory loo restroom washroom shower ensuite powderroom",
    "kitchen": "kitchenette galley",
    "living": "livingroom lounge sitting sittingroom familyroom greatroom dayroom "
    "parlour parlor salon den",
    "dining": "diningroom dininghall diner canteen cafeteria refectory",
    "study": "office homeoffice workroom workarea library",
    "hall": "hallway corridor passage landing entry entrance entryway foyer lobby vestibule "
    "porch stairs staircase stairwell",
    "utility": "laundry scullery",
    "storage": "store storeroom closet pantry larder cellar attic",
    "meeting": "meetingroom conference boardroom",
    "classroom": "class",
    "garage": "",
    "workshop": "",
    "balcony": "terrace patio veranda",
}
_KIND_BY_WORD = {word: kind for kind, words in _WORDS.items() for word in (kind, *words.split())}
#: The first kind of which a room has a piece of furniture is the room's.
_FURNITURE = {
    "bedroom": {"bed"},
    "kitchen": {"stove", "oven"},
    "bathroom": {"toilet", "shower"},
    "living": {"sofa", "tv"},
    "study": {"desk", "computer"},
    "utility": {"washer", "dryer"},
}
_LESSER_FURNITURE = {
    "kitchen": {"fridge", "microwave", "kettle", "dishwasher"},
    "bathroom": {"basin"},
    "dining": {"table"},
}


def room_kind(name: str, given: str | None = None, furniture: Collection[str | None] = ()) -> str:
    """The given kind; or else the last kind in the name; or else what the furniture suggests.

    `furniture` holds the kinds of the objects in the room.
    """
    if given:
        return _KIND_BY_WORD.get("".join(words_in(given)), given)
    pairs = reversed(list(pairwise(["", *words_in(name)])))
    for word in (word for before, last in pairs for word in (before + last, last)):
        if word in _KIND_BY_WORD:
            return _KIND_BY_WORD[word]
    signs = (*_FURNITURE.items(), *_LESSER_FURNITURE.items())
    return next((kind for kind, pieces in signs if not pieces.isdisjoint(furniture)), OTHER)


def room_kinds(spec: PlanSpec, layout: Layout, objects: Mapping[str, Footprint]) -> tuple[str, ...]:
    """The kind of each room of a plan, by the room's number."""
    furniture = defaultdict(set)
    for name, footprint in objects.items():
        furniture[room_holding(layout, footprint)].add(kind_of(name, spec.objects[name].kind))
    return tuple(
        room_kind(name, room.kind, furniture[number])
        for number, (name, room) in enumerate(spec.rooms.items())
    )
