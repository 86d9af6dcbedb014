"""Scripts are checked, renamed and deleted, and a new name or a deletion reaches into them."""

import pytest
from playwright.sync_api import expect

import dwellsim

HOME = """duration: 1h
parameters:
  watched: {default: hall, choices: [hall, den]}
plan:
  rooms:
    hall: {rect: [0, 0, 4, 4]}
    den: {rect: [4, 0, 4, 4], open_to: hall}
  objects:
    table: {rect: [0, 0, 1, 1], owner: ada}
sensors:
  eye: {type: motion, room: $watched}
  pendant: {type: wearable, wearer: ada}
people:
  ada: {script: ada.ail}
  ben: {script: "goto(hall);"}
metrics:
  seen: SELECT count(*) FROM readings WHERE sensor = 'eye'
forecast:
  patterns:
    busy: {crowded: {in: hall, people: 2}}
"""
SCRIPT = "goto(hall); goto(table);\nif(eye == ON) { wait(1); }\n"


@pytest.fixture
def file(tab, request):
    path = tab.open_scenario(request.node.name, HOME)
    path.with_name("ada.ail").write_text(SCRIPT)
    tab.page.reload()
    return path


def rename(tab, old, new):
    tab.pick(old)
    tab.field("Name").fill(new)
    tab.page.keyboard.press("Enter")


def test_a_new_name_reaches_every_reference_and_one_undo_takes_it_back(tab, file):
    script = file.with_name("ada.ail")
    for old, new in [("hall", "lobby"), ("eye", "M1")]:
        rename(tab, old, new)
        assert tab.saved(file) == HOME.replace(old, new)
        assert script.read_text() == SCRIPT.replace(old, new)
        tab.button("Undo").click()
        assert (tab.saved(file), script.read_text()) == (HOME, SCRIPT)
    rename(tab, "table", "den")
    expect(tab.region("Selection")).to_contain_text("taken for something else in ada.ail")
    rename(tab, "table", "table by bed")
    tab.saved(file)
    assert dwellsim.load(file).plan.fixtures[0].kind == "table"


def test_deleting_leaves_no_reference_and_names_the_lines_of_scripts(tab, file):
    tab.pick("hall")
    tab.button("Delete").click()
    expect(tab.page.get_by_role("status")).to_contain_text("Still named in ada.ail:1")
    assert tab.saved(file).count("hall") == 1  # in ben's script
    tab.button("Undo").click()
    tab.show("Forms")
    tab.page.get_by_role("button", name="People").click()
    tab.page.get_by_title("Remove ada").click()
    assert "ada" not in tab.saved(file)
    assert list(dwellsim.load(file).spec.sensors) == ["eye"]


def test_a_script_that_nobody_runs_is_checked(tab, file):
    tab.show("Text")
    tab.field("Name of a new script").fill("spare")
    tab.button("New script").click()
    expect(tab.page.get_by_text("Nobody runs this script yet")).to_be_visible()
    tab.field("spare.ail").fill("goto(hal);")
    expect(tab.field("spare.ail")).to_contain_text('Did you mean "hall"?')


def test_a_script_is_renamed_and_deleted_with_its_references_and_can_be_restored(tab, file):
    tab.show("Text")
    tab.button("ada.ail").click()
    tab.button("Rename this script").click()
    tab.page.keyboard.type("her day\n")
    assert tab.saved(file) == HOME.replace("ada.ail", "her day.ail")
    assert {each.name: each.read_text() for each in file.parent.glob("*.ail")} == {
        "her day.ail": SCRIPT
    }
    tab.button("Delete this script").click()
    expect(tab.button("her day.ail")).to_be_hidden()
    assert tab.saved(file) == HOME.replace("script: ada.ail", "")
    assert not list(file.parent.glob("*.ail"))
    tab.button("Undo").click()
    tab.button("Undo").click()
    assert (tab.saved(file), file.with_name("ada.ail").read_text()) == (HOME, SCRIPT)
    tab.show("History")
    tab.region("Versions").get_by_text("her day.ail", exact=True).click()
    tab.button("Restore").click()
    expect(tab.region("Version")).to_contain_text("is like this now")
    assert tab.saved(file.with_name("her day.ail")) == SCRIPT


def test_a_script_in_a_folder_below_is_shown_with_its_problems_and_follows_a_new_name(tab, request):
    file = tab.open_scenario(request.node.name, HOME.replace("ada.ail", "days/ada.ail"))
    (script := file.parent / "days" / "ada.ail").parent.mkdir()
    script.write_text(f"{SCRIPT}goto(dem);")
    tab.page.reload()
    rename(tab, "hall", "lobby")
    tab.saved(file)
    assert script.read_text().startswith("goto(lobby);")
    tab.show("Text")
    tab.page.get_by_role("button", name="days/ada.ail").click()
    expect(tab.field("days/ada.ail")).to_contain_text('Did you mean "den"?')
