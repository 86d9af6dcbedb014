"""The known kinds of object, and what each consumes. The figures are typical ones."""

import re
from itertools import pairwise
from typing import NamedTuple


class Furniture(NamedTuple):
    """The power and water that an object uses, and the vapour that it gives off."""

    power: float = 0  # watts while on
    standby: float = 0  # watts otherwise
    water: float = 0  # litres a minute while on
    vapour: float = 0  # grams of water into the air in an hour while on


FURNITURE = {
    **dict.fromkeys(("bed", "sofa", "chair", "table", "desk", "wardrobe", "cabinet"), Furniture()),
    "medicine": Furniture(),
    "stove": Furniture(power=1500, vapour=700),
    "kettle": Furniture(power=2000, vapour=400),
    "microwave": Furniture(power=1100, standby=2),
    "fridge": Furniture(power=35, standby=35),
    "tv": Furniture(power=90, standby=1),
    "computer": Furniture(power=80, standby=1),
    "lamp": Furniture(power=8),
    "heater": Furniture(power=1500),
    "toaster": Furniture(power=900),
    "washer": Furniture(power=500),
    "dishwasher": Furniture(power=1000),
    "dryer": Furniture(power=2000),
    "iron": Furniture(power=1200),
    "vacuum": Furniture(power=800),
    "fan": Furniture(power=40),
    "freezer": Furniture(power=30, standby=30),
    "coffee_machine": Furniture(power=1000),
    "laptop": Furniture(power=40),
    "printer": Furniture(power=300, standby=3),
    "radio": Furniture(power=10),
    "router": Furniture(power=8, standby=8),
    "sink": Furniture(water=6),
    "basin": Furniture(water=4),
    "shower": Furniture(water=9, vapour=2600),
    "toilet": Furniture(water=6),
}
#: People use these from on top.
SEATS = ("bed", "sofa", "chair")
#: Two words of a name may stand for one here: `coffee_maker` is `coffeemaker`.
_OTHER_WORDS = {
    "stove": "burner cooker hob cooktop oven",
    "fridge": "refrigerator fridgefreezer",
    "tv": "television",
    "washer": "washingmachine",
    "coffee_machine": "coffeemachine coffeemaker espresso",
    "computer": "pc",
    "radio": "stereo",
    "dryer": "hairdryer",
    "sofa": "couch",
    "chair": "armchair",
    "toilet": "wc",
    "basin": "washbasin",
    "shower": "bathtub",
    "wardrobe": "closet",
    "cabinet": "cupboard",
    "medicine": "pills pillbox",
}
KIND_BY_WORD = {kind: kind for kind in FURNITURE} | {
    word: kind for kind, words in _OTHER_WORDS.items() for word in words.split()
}


def words_in(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", name.casefold())


def kind_of(name: str, given: str | None) -> str | None:
    """The given kind, or else the last known kind in the name: bed_lamp is a lamp."""
    if given:
        return KIND_BY_WORD.get(given.casefold(), given)
    pairs = reversed(list(pairwise(["", *words_in(name)])))
    words = (word for before, last in pairs for word in (before + last, last))
    return next((KIND_BY_WORD[word] for word in words if word in KIND_BY_WORD), None)
