"""The known kinds of object, and what each consumes. The figures are typical ones.

For a kind that has a load pattern, they are what it draws on the whole.
"""

import re
from itertools import pairwise
from typing import NamedTuple


class Consumption(NamedTuple):
    """The power and water that an object uses, and the vapour that it gives off."""

    power: float = 0  # watts while on
    standby: float = 0  # watts otherwise
    water: float = 0  # litres a minute while on
    vapour: float = 0  # grams of water into the air in an hour while on


FURNITURE = {
    **dict.fromkeys(
        ("bed", "sofa", "chair", "table", "desk", "wardrobe", "cabinet"), Consumption()
    ),
    "medicine": Consumption(),
    "stove": Consumption(power=1500, vapour=700),
    "oven": Consumption(power=1200, standby=2, vapour=150),
    "kettle": Consumption(power=2200, vapour=400),
    "microwave": Consumption(power=1100, standby=2),
    "fridge": Consumption(power=35, standby=35),
    "tv": Consumption(power=90, standby=1),
    "computer": Consumption(power=80, standby=1),
    "lamp": Consumption(power=8),
    "heater": Consumption(power=1500),
    "toaster": Consumption(power=900),
    "washer": Consumption(power=500, water=0.6),
    "dishwasher": Consumption(power=1100, water=0.15, vapour=40),
    "dryer": Consumption(power=1100, vapour=120),
    "hair_dryer": Consumption(power=2000),
    "iron": Consumption(power=500),
    "vacuum": Consumption(power=800),
    "fan": Consumption(power=40),
    "freezer": Consumption(power=30, standby=30),
    "coffee_machine": Consumption(power=1000),
    "laptop": Consumption(power=40),
    "printer": Consumption(power=300, standby=3),
    "radio": Consumption(power=10),
    "router": Consumption(power=8, standby=8),
    # All the small things that stay plugged in: chargers, clocks, alarms, a boiler's controls.
    "base_load": Consumption(power=45, standby=45),
    "sink": Consumption(water=6),
    "basin": Consumption(water=4),
    "shower": Consumption(water=9, vapour=2600),
    "toilet": Consumption(water=6),
}
#: People use these from on top.
SEATS = ("bed", "sofa", "chair")
#: Two words of a name may stand for one here: `coffee_maker` is `coffeemaker`.
_OTHER_WORDS = {
    "stove": "burner cooker hob cooktop",
    "microwave": "microwaveoven",
    "fridge": "refrigerator fridgefreezer",
    "tv": "television",
    "washer": "washingmachine",
    "coffee_machine": "coffeemachine coffeemaker espresso",
    "computer": "pc",
    "radio": "stereo",
    "hair_dryer": "hairdryer",
    "base_load": "baseload",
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
