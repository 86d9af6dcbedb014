"""Makes English words and sensors' names of the descriptions in a log's key."""

import re

from dwellsim.core.words import words_of

#: Kasteren's keys to the sensors are in Dutch.
_DUTCH_PAIRS = """
    badkamer:bathroom slaapkamer:bedroom huiskamer:living_room woonkamer:living_room keuken:kitchen
    eetkamer:dining_room gang:hall hal:hall overloop:landing werkkamer:study balkon:balcony
    boven:upstairs beneden:downstairs links:left rechts:right
    deur:door klapdeur:door voordeur:front_door achterdeur:back_door raam:window
    kast:cupboard kastje:cupboard la:drawer lade:drawer bank:sofa stoel:chair bureau:desk
    bureaustoel:office_chair koelkast:fridge vriezer:freezer magnetron:microwave fornuis:stove
    vaatwasser:dishwasher wasmachine:washing_machine broodrooster:toaster
    gootsteen:kitchen_sink
    wasbak:basin wastafel:basin badkuip:bathtub douche:shower kraan:tap
    bestek:cutlery borden:plates pannen:pans kopjes:cups kruiden:spices restjesbakjes:leftovers
    sleutels:keys drukmat:pressure_mat kwik:mercury
"""
_ENGLISH = {
    dutch: english.split("_") for dutch, english in (w.split(":") for w in _DUTCH_PAIRS.split())
}


def in_english(description: str) -> str:
    """The words of a key's description, with the Dutch ones translated."""
    return " ".join(each for word in words_of(description) for each in _ENGLISH.get(word, [word]))


def as_name(description: str) -> str:
    """A sensor's name for a description such as "toilet flush, upstairs"."""
    return "_".join(re.findall(r"[^\W_]+(?:[-.][^\W_]+)*", description))
