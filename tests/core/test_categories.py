"""The categories of labels. Those of public data sets are spelled as in their files."""

import pytest

from dwellsim.core.categories import category_of

LABELS = {
    "sleep": ["sleep", "nap", "Sleeping", "Sleep_Out_Of_Bed", "go to bed", "R1_Sleep"],
    "hygiene": [
        *("dress", "groom", "brush_teeth", "Bed_to_Toilet", "Bed_Toilet_Transition", "Bathe"),
        *("Personal_Hygiene", "use toilet upstairs", "Having Shower", "Changing Clothes"),
    ],
    "meal": [
        *("snack", "cook", "eat", "lunch_break", "Meal_Preparation", "Wash_Dinner_Dishes"),
        *("prepare Breakfast", "get drink", "WashDishes"),
    ],
    "leisure": [
        *("read", "phone", "hobby", "play", "visit", "host", "gaming", "exercise", "Watch_TV"),
        *("Spare_Time/TV", "Using Internet", "Talking on the Phone"),
    ],
    "work": ["homework", "school", "meeting", "Work_At_Table", "Studying"],
    "chores": [
        *("laundry", "hang_laundry", "iron", "tidy_up", "feed_pet", "Housekeeping"),
        *("clean_bathroom", "take_out_trash", "unload washingmachine"),
    ],
    "care": ["child_care", "put_to_bed", "rest_ill", "care", "Morning_Meds", "take medication"],
    "out": ["errand", "trip", "leave_home", "enter_home", "Leaving", "Going Out", "leave house"],
    "other": ["Other_Activity", "fall", "weld", "leave_note", "thread", "007", ""],
}


@pytest.mark.parametrize("category", LABELS)
def test_a_label_has_the_category_of_its_words(category):
    assert [label for label in LABELS[category] if category_of(label) != category] == []


def test_only_an_unknown_label_takes_the_default():
    assert [category_of(label, "sleep") for label in ("turn", "fall")] == ["sleep", "other"]
