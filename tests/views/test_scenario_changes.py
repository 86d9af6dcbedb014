"""A difference between two scenarios is put down to a parameter only where that is clear."""

import dwellsim
from dwellsim.server.views.scenario_changes import scenario_changes
from tests.homes import write

HOME = """
parameters: {front_open: false, back_open: false}
plan:
  rooms: {hall: {rect: [0, 0, 6, 4]}}
  doors: {front: {at: [0, 2], open: $front_open}, back: {at: [6, 2], open: $back_open}}
"""


def credited(**settings):
    usual, file = {"front_open": False, "back_open": False}, write("home.yaml", HOME)
    both = dwellsim.load(file), dwellsim.load(file, settings=settings)
    changes = scenario_changes(*both, (usual, usual | settings))
    return {change.place.split(".")[2]: change.parameter for change in changes.shown}


def test_a_parameter_is_not_credited_with_what_another_changed_in_the_same_way():
    assert credited(back_open=True) == {"back": "back_open"}
    assert credited(front_open=True, back_open=True) == {"front": None, "back": None}
