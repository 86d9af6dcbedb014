"""All that a live run offers under "Add to the run" can be added."""

from playwright.sync_api import expect

HOME = """
duration: 1d
plan:
  rooms:
    hall: {rect: [0, 0, 8, 6]}
  doors:
    front: {at: [0, 3]}
  objects:
    bed: {rect: [5, 0, 2, 1]}
    desk: {rect: [0, 5.5, 1, 0.5]}
    toilet: {rect: [7, 5, 0.5, 0.5]}
    shower: {rect: [5, 5, 1, 1]}
    stove: {rect: [1, 0, 1, 0.5]}
    sink: {rect: [2.5, 0, 1, 0.5]}
people:
  ada: {script: "wander(1d);"}
"""
SPOTS = {"contact": (0, 3), "item": (1.5, 0.2), "switch": (1.5, 0.2), "water": (3, 0.2)}


def test_every_kind_that_is_offered_can_be_added_and_a_wearable_goes_on_the_one_chosen(tab, server):
    scenario = server.api.post("imports", files={"files": ("additions.yaml", HOME)}).json()["id"]
    id = server.post("runs", scenario=scenario, speed=1)["id"]
    tab.go("run", id, "watch")
    menu = tab.field("Add to the run")
    expect(menu).to_contain_text("wearable")
    offered = menu.locator("optgroup option").evaluate_all("all => all.map(each => each.value)")
    for count, choice in enumerate(offered, 1):
        menu.select_option(choice)
        if choice == "sensor/wearable":
            tab.field("Who wears it").select_option("ada")
        else:
            for axis, metres in zip("xy", SPOTS.get(choice.split("/")[1], (3, 3)), strict=True):
                tab.field(f"{axis} in metres").first.fill(str(metres))
            tab.button("Add").click()
        expect(tab.page.locator("main")).to_contain_text(f"{count} edit")
    edits = server.api.get(f"runs/{id}").json()["edits"]
    server.post(f"runs/{id}/control", do="stop")
    assert len(edits) == len(offered) > 25
    assert "ada_wearable" in str(edits)
