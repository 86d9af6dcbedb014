"""Deleting a room leaves a scenario that runs."""

import pytest
from playwright.sync_api import expect

from tests.studio.plans import PlanEditor

HOME = """duration: 1h
plan:
  rooms:
    hall: {rect: [0, 0, 4, 4]}
    study: {polygon: [[4, 0], [8, 0], [8, 2], [6, 2], [6, 4], [4, 4]]}
    loft: {rect: [0, 0, 8, 4], floor: 1}
  walls:
    - {from: [5, 0], to: [5, 1]}
  doors:
    inner: {at: [4, 2]}
    garden: {at: [8, 1]}
  stairs:
    ladder: {at: [4.75, 3.25]}
    steps: {at: [0.75, 0.75]}
  objects:
    desk: {rect: [6, 0, 1, 0.5]}
    sofa: {rect: [1, 3, 2, 1]}
    bed: {rect: [6, 0, 2, 1], floor: 1}
sensors:
  reed: {type: contact, door: garden}
  pir: {type: motion, at: [4.5, 0.5]}
  band: {type: wearable, wearer: ada}
people:
  ada: {at: [5.25, 2.25], script: "goto(sofa);"}
"""


@pytest.fixture
def plan(tab, request):
    return PlanEditor(tab, request.node.name, HOME)


@pytest.mark.parametrize("view", ["Plan", "Forms"])
def test_a_room_goes_with_all_that_would_be_left_outside_but_its_people(tab, plan, view):
    if view == "Plan":
        tab.pick("study")
        plan.press("Delete")
    else:
        tab.show("Forms")
        tab.button("Plan").click()
        tab.button("Remove study").click()
    expect(tab.page.get_by_text("Deleted with study: desk, wall 1, garden")).to_be_visible()
    data = plan.data()
    assert {section: list(entries) for section, entries in data["plan"].items()} == {
        "rooms": ["hall", "loft"],
        "doors": ["inner"],
        "stairs": ["steps"],
        "objects": ["sofa", "bed"],
    }
    assert list(data["sensors"]) == ["band"]
    assert data["people"] == {"ada": {"script": "goto(sofa);"}}
    tab.button("Undo").click()
    assert plan.text() == HOME
    assert tab.page.get_by_text("Deleted with study").count() == 0


def test_with_shift_a_room_goes_alone(tab, plan):
    tab.pick("study")
    plan.press("Shift+Delete")
    assert plan.text().splitlines() == [line for line in HOME.splitlines() if "study" not in line]
