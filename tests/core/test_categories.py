"""The categories of labels. Those of public data sets are spelled as in their files."""

from importlib.resources import files

import pytest
import yaml

from dwellsim.core.categories import category_of, logged_category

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


@pytest.mark.parametrize(
    "label",
    ["Exit_Home", "Return_Home", "Left home", "Arrive_Home", "Enter_House", "leave the house"],
)
def test_leaving_and_returning_are_out_in_any_words(label):
    assert category_of(label) == "out"


def test_each_label_of_a_persona_has_its_category_in_a_log_too():
    personas = files("dwellsim.people") / "library" / "personas"
    habits = [
        (habit.get("label", name), habit)
        for file in personas.iterdir()
        for name, habit in yaml.safe_load(file.read_text())["activities"].items()
        if {"do", "label", "category", "lasts", "until"} & habit.keys()
    ]
    assert len(habits) > 150
    wrong = set()
    for label, habit in habits:
        simulated = "out" if habit.get("do") == "go_out" else habit.get("category")
        logged = logged_category(label, None, iter(()))
        if logged == "other" or logged != (simulated or logged):
            wrong.add(label)
    assert wrong == {"work", "school", "exercise"}  # done in or out, so the log's doors decide


def test_labels_that_only_a_log_knows_leave_simulations_alone():
    assert {category_of(label) for label in ("walk", "break", "use_computer")} == {"other"}
    assert logged_category("break", None, iter(["work"])) == "work"
