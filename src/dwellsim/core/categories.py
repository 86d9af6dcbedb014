"""Sorts the labels of activities into a few categories, by which homes can be compared."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, get_args

from dwellsim.core.words import words_of

Category = Literal["sleep", "hygiene", "meal", "leisure", "work", "chores", "care", "out", "other"]
CATEGORIES: tuple[Category, ...] = get_args(Category)
#: The label of a block whose time is to have no label, like the gaps between a real log's labels.
UNLABELLED = "unlabelled"
#: Whose an activity of a real log is if its label does not say.
UNNAMED_RESIDENT = "resident"
#: The label of time outside that no other label covers.
OUT = "out"
#: A label such as Leave_Home or Arrive_Home is one of these verbs, and then one of `_HOMES`.
LEAVING = ("leave", "leaving", "left", "exit", "exiting")
RETURNING = ("enter", "entering", "come", "coming", "arrive", "arriving", "return", "returning")
_HOMES = ("home", "house")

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
        "out go_out going_out step_out away leave leaving errand errands trip shopping commute "
        "off_duty " + " ".join(f"{verb}_{home}" for verb in LEAVING + RETURNING for home in _HOMES)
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
#: A simulation has these labels' categories from the persona, or from where the person is. A log
#: says neither. They count only as a whole label.
_IN_A_LOG: dict[Category, str] = {
    "hygiene": "bedtime",
    "leisure": "use_computer computer break prowl playtime",
    "work": "job_search",
    "out": "outing walk night_out evening_out lectures sport",
}
_LOGGED_BY_WORDS = {
    tuple(phrase.split("_")): category
    for category, phrases in _IN_A_LOG.items()
    for phrase in phrases.split()
}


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


def logged_category(label: str, given: Category | None, around: Iterator[Category]) -> Category:
    """As `nested_category`, for a log. An outermost activity may have one of a few more labels."""
    outer = next(around, None)
    usual = None if outer else _LOGGED_BY_WORDS.get(_words(label))
    return given or usual or category_of(label, outer or "other")


def says_of_home(label: str, verbs: tuple[str, ...]) -> bool:
    """Whether the label is like "leave the house", with one of `LEAVING` or of `RETURNING`."""
    words = _words(label)
    return len(words) > 1 and words[0] in verbs and words[-1] in _HOMES


@lru_cache(maxsize=4_096)
def _words(label: str) -> tuple[str, ...]:
    return tuple(words_of(re.sub(r"\d", " ", label)))


@lru_cache(maxsize=4_096)
def _known_category(label: str) -> Category | None:
    words = _words(label)
    for length in range(min(len(words), _LONGEST), 0, -1):
        for first in range(len(words) - length + 1):
            phrase = words[first : first + length]
            if phrase in _CATEGORY_BY_WORDS and (phrase == words or phrase not in _ONLY_ALONE):
                return _CATEGORY_BY_WORDS[phrase]
    return "out" if says_of_home(label, LEAVING + RETURNING) else None
