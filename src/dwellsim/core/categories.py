"""Sorts the labels of activities into a few categories, by which homes can be compared."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, get_args

Category = Literal["sleep", "hygiene", "meal", "leisure", "work", "chores", "care", "out", "other"]
CATEGORIES: tuple[Category, ...] = get_args(Category)
#: The label of a block whose time is to have no label, like the gaps between a real log's labels.
UNLABELLED = "unlabelled"
#: The label of time outside that no other label covers.
OUT = "out"

#: Our own labels, and those of CASAS, Kasteren, Ordóñez, ARAS and MIT PlaceLab. A label need only
#: contain one of these, as whole words.
_PHRASES: dict[Category, str] = {
    "sleep": (
        "sleep sleeping asleep fall_asleep nap napping doze go_to_bed going_to_bed bedtime wake_up "
        "wake"
    ),
    "hygiene": (
        "hygiene toilet toileting bed_to_toilet bed_toilet bathroom shower showering bath bathe "
        "bathing teeth clean_teeth shave shaving groom grooming dress dressed dressing undress "
        "changing_clothes wash_hands washing_hands wash_face guest_bathroom guest_toilet"
    ),
    "meal": (
        "meal meals breakfast brunch lunch dinner supper snack eat eating cook cooking bake "
        "drink drinking beverage tea coffee dishes dishwasher wash_up washing_up clear_up "
        "set_table serve lunch_break kitchen_activity dining_rm dining_room_activity"
    ),
    "leisure": (
        "leisure relax relaxing spare_time tv television read reading phone internet music "
        "hobby play playing gaming game exercise yoga meditate visit host guest guests "
        "entertain chat conversation workout work_out telephone resting piano"
    ),
    "work": (
        "work working paperwork homework study studying school lesson lecture meeting "
        "desk_activity education"
    ),
    "chores": (
        "chores housekeeping housework clean cleaning tidy tidy_up vacuum vacuuming laundry iron "
        "ironing washingmachine washing_machine groceries air_bedroom make_bed garden gardening "
        "lawnwork trash feed_pet water_plants"
    ),
    "care": (
        "care child_care childcare put_to_bed rest_ill medicine medication meds pills "
        "blood_pressure night_round attend respond bring_wheelchair resperate respirate caregiver"
    ),
    "out": (
        "out go_out going_out step_out away leave leaving leave_home leave_house enter_home "
        "come_home errand errands trip shopping commute off_duty"
    ),
    "other": "other other_activity unknown idle fall night_wandering check_stove",
}
_CATEGORY_BY_WORDS = {
    tuple(phrase.split("_")): category
    for category, phrases in _PHRASES.items()
    for phrase in phrases.split()
}
_LONGEST = max(map(len, _CATEGORY_BY_WORDS))
#: These count only as a whole label: `take_out_trash` and `leave_note` are not outings.
_ONLY_ALONE = {("out",), ("away",), ("leave",), ("leaving",), ("other",)}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def category_of(label: str, default: Category = "other") -> Category:
    """The category of an activity's label, or `default` if it has no word that is known.

    Case, numbers and punctuation do not matter. The longest known phrase decides, and of two that
    are equally long, the first: `clean_bathroom` is a chore.
    """
    return _known_category(label) or default


def nested_category(label: str, given: Category | None, around: Iterator[Category]) -> Category:
    """The given category; or else the label's; or else that of the activity around it.

    `around` yields the categories of the activities that hold this one, innermost first.
    """
    return given or category_of(label, next(around, "other"))


@lru_cache(maxsize=4_096)
def _known_category(label: str) -> Category | None:
    words = tuple(word.lower() for word in _WORD.findall(label))
    for length in range(min(len(words), _LONGEST), 0, -1):
        for first in range(len(words) - length + 1):
            phrase = words[first : first + length]
            if phrase in _CATEGORY_BY_WORDS and (phrase == words or phrase not in _ONLY_ALONE):
                return _CATEGORY_BY_WORDS[phrase]
    return None
