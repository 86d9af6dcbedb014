"""The canvas, the forms and the text edit one file, and no edit is lost."""

from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

import dwellsim
from tests.climate.test_weather_files import epw
from tests.servers import eventually

HOME = """# My flat
parameters:
  depth: 4
plan:
  rooms:
    hall: {rect: [0, 0, 5, $depth]}   # measured twice
  objects:
    bed: {rect: [0, 0, 2, 1]}
sensors:
  mat: {type: pressure, object: bed}
"""


@pytest.fixture
def file(tab, request):
    path = tab.server.folder / request.node.name[5:40] / "scenario.yaml"
    path.parent.mkdir()
    path.write_text(HOME)
    tab.go("scenario", path.parent.name, "plan")
    tab.pick("bed")
    return path


def becomes(tab, file, text):
    def saved():
        tab.page.wait_for_timeout(1)  # Playwright attends to routes only while it is called
        return file.read_text() == text

    eventually(saved, 20)


def nudge(tab, *keys):
    tab.page.get_by_role("application", name="Plan").focus()
    for key in keys:
        tab.page.keyboard.press(key)


def test_all_three_views_edit_one_file_and_keep_its_comments_and_parameters(tab, file):
    tab.pick("hall")
    nudge(tab, "Shift+ArrowRight")
    wider = HOME.replace("0, 5, $depth", "0, 5.5, $depth")
    becomes(tab, file, wider)
    tab.pick("bed")
    tab.field("Name").fill("cot")
    tab.page.keyboard.press("Enter")
    becomes(tab, file, renamed := wider.replace("bed", "cot").replace("1]}", "1], kind: bed}"))
    tab.show("Text")
    tab.field("scenario.yaml").press("Control+End")
    tab.page.keyboard.insert_text("seed: 3")
    becomes(tab, file, renamed + "seed: 3")
    tab.show("Forms")
    expect(tab.field("seed")).to_have_value("3")
    for _ in range(3):
        tab.button("Undo").click()
    becomes(tab, file, HOME)
    tab.button("Redo").click()
    becomes(tab, file, wider)


def test_a_room_is_drawn_with_the_keyboard_alone(tab, file):
    nudge(tab, "PageUp", "r", "Enter", *["ArrowRight"] * 4, *["ArrowDown"] * 3, "Enter")
    eventually(lambda: "floor: 1" in file.read_text())
    assert dwellsim.load(file).spec.plan.rooms["room"].rect[2:] == (2, 1.5)


def test_a_reload_loses_no_edit_even_before_it_is_saved(tab, file):
    tab.page.route("**/files/*", lambda call: call.request.method == "PUT" or call.continue_())
    nudge(tab, "ArrowDown")
    expect(tab.page.get_by_text("Not saved yet")).to_be_visible()
    tab.page.reload()
    assert file.read_text() == HOME
    tab.page.unroute_all(behavior="ignoreErrors")
    tab.page.reload()
    becomes(tab, file, HOME.replace("[0, 0, 2, 1]", "[0, 0.5, 2, 1]"))
    tab.button("Undo").click()
    becomes(tab, file, HOME)


def test_each_step_of_a_long_history_can_be_undone_after_a_reload(tab, file):
    nudge(tab, *["ArrowDown"] * 4, *["ArrowRight", "ArrowLeft"] * 40)
    tab.saved(file)
    tab.page.reload()
    nudge(tab, *["Control+z"] * 83)
    becomes(tab, file, HOME.replace("[0, 0, 2, 1]", "[0, 0.5, 2, 1]"))


def test_a_change_on_disk_is_followed_and_never_overwritten_unasked(tab, file):
    file.write_text(theirs := HOME.replace("mat:", "pad:"))
    expect(tab.region("Contents")).to_contain_text("pad")
    held = []
    tab.page.route("**/api/scenarios/*", lambda call: held.append(call))
    nudge(tab, "ArrowDown")
    file.write_text(newer := theirs + "seed: 9\n")
    eventually(lambda: tab.page.wait_for_timeout(1) or held)
    held[0].continue_()
    tab.page.unroute_all(behavior="ignoreErrors")
    expect(tab.page.get_by_role("alert")).to_contain_text("has changed on disk")
    tab.page.reload()
    expect(tab.button("Keep mine")).to_be_visible()
    assert file.read_text() == newer
    tab.button("Keep mine").click()
    becomes(tab, file, theirs.replace("[0, 0, 2, 1]", "[0, 0.5, 2, 1]"))
    tab.button("Undo").click()
    becomes(tab, file, newer)


def test_undo_never_takes_back_what_was_written_elsewhere(tab, file):
    (script := file.with_name("walk.ail")).write_text("wait(1);")
    file.with_name("latin.ail").write_bytes("// é".encode("latin-1"))
    tab.show("Text")
    tab.button("walk.ail").click()
    tab.field("walk.ail").fill("wait(2);")
    becomes(tab, script, "wait(2);")
    tab.show("Plan")
    nudge(tab, "ArrowDown")
    becomes(tab, file, HOME.replace("[0, 0, 2, 1]", "[0, 0.5, 2, 1]"))
    script.write_text("wait(3);")
    tab.page.reload()
    tab.button("Undo").click()
    becomes(tab, file, HOME)
    expect(tab.button("Undo")).to_be_disabled()
    assert script.read_text() == "wait(3);"


def test_an_invalid_scenario_is_saved_with_its_problem_shown_in_place(tab, file):
    tab.show("Text")
    tab.field("scenario.yaml").press("Control+End")
    tab.page.keyboard.insert_text("duraton: 1h")
    becomes(tab, file, HOME + "duraton: 1h")
    expect(tab.field("scenario.yaml")).to_contain_text('Did you mean "duration"?')


def test_a_picture_takes_the_scale_of_a_line_measured_on_it(tab, file):
    Image.new("RGB", (300, 200), "grey").save("plan.png")
    tab.field("Trace a picture").set_input_files("plan.png")
    expect(tab.button("Measure")).to_have_attribute("aria-pressed", "true")
    tab.drag((300, 400), (600, 400))
    length = tab.field("Its real length in metres")
    length.fill(f"{2 * float(length.get_attribute('placeholder'))}".replace(".", ","))
    tab.button("Set the scale").click()
    eventually(lambda: "picture" in (text := file.read_text()) and "0, 12, 8]" not in text)
    (picture,) = dwellsim.load(file).spec.plan.pictures.values()
    assert picture.rect == pytest.approx((0, 0, 24, 16), rel=0.01)
    assert Image.open(file.parent / picture.file).size == (300, 200)


def test_a_room_takes_its_contents_along_and_a_thing_its_sensors_away(tab, file):
    tab.pick("hall")
    nudge(tab, "ArrowRight")
    moved = HOME.replace("[0, 0,", "[0.5, 0,")
    becomes(tab, file, moved)
    tab.pick("bed")
    nudge(tab, "Delete")
    becomes(tab, file, moved.partition("  objects:")[0])


def test_on_a_phone_a_form_has_the_whole_width(tab, file):
    tab.page.set_viewport_size({"width": 390, "height": 800})
    tab.show("Forms")
    tab.button("Metrics").click()
    assert tab.region("Metrics").bounding_box()["width"] > 370


def test_a_scenario_is_not_called_sound_before_it_has_been_checked(tab, request):
    tab.page.route("**/check", lambda _: None)
    tab.open_scenario(request.node.name, "duration: soon\n", "text")
    assert tab.region("Problems").inner_text() == "Checking…"


def test_a_check_that_fails_stays_among_the_problems(tab, request):
    refusal = {"message": "This took too long."}
    tab.page.route("**/check", lambda route: route.fulfill(status=500, json=refusal))
    tab.open_scenario(request.node.name, "duration: 1h\n", "text")
    expect(tab.region("Problems")).to_contain_text("It could not be checked. This took too long.")
    tab.faults[:] = [fault for fault in tab.faults if "status of 500" not in fault]


def test_a_scenario_with_no_problem_shows_the_warnings_of_check(tab, request):
    text = """duration: 1h
plan:
  rooms: {hall: {rect: [0, 0, 4, 3]}, vault: {rect: [4, 0, 2, 3]}}
  doors: {front: {at: [0, 1.5]}}
"""
    tab.open_scenario(request.node.name, text)
    tab.button("1 warning").click()
    expect(tab.region("Problems").get_by_role("listitem")).to_contain_text("from 1 room: vault.")


def test_a_weather_file_is_chosen_in_the_form(tab, file):
    Path("town.epw").write_text(epw(days=2), encoding="utf-8")
    tab.show("Forms")
    tab.button("Climate").click()
    tab.field("Choose…").set_input_files("town.epw")
    eventually(lambda: "weather: town.epw" in file.read_text(encoding="utf-8"))
    expect(tab.region("Problems")).to_have_text("No problems")
    assert (file.parent / "town.epw").is_file()
