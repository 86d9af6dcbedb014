"""A study opens with its answer, its form catches wrong input, and a batch can be resumed."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.servers import eventually

WAITING_ROOM = """\
duration: 2min
parameters:
  visitors: {default: 3, min: 1, max: 40}
  shut: {default: false, about: Whether the window is shut}
  greeting: {default: "Hello, you", choices: ["Hello, you", Next]}
  stay: {default: "uniform(1s, 9s)"}
about: $greeting
plan:
  rooms:
    lobby: {rect: [0, 0, 6, 5]}
  doors:
    front: {at: [3, 0]}
crowds:
  visitor: {count: $visitors, in: lobby, movement: leave, after: $stay}
sensors:
  heads: {type: counter, room: lobby, period: 5s}
mqtt: {retain: $shut}
metrics:
  visits: SELECT count(DISTINCT agent) FROM positions
forecast:
  horizon: 20s
  interval: 20s
  copies: 2
  patterns:
    queue: {crowded: {in: lobby, people: 30}}
"""
JARGON = re.compile(r"(?<!\w)--[a-z]|body\.|Input should")


@pytest.fixture
def room(tab, request):
    """Its folder. The tab is at its study forms."""
    (folder := tab.server.folder / request.node.name[5:30]).mkdir()
    (folder / "scenario.yaml").write_text(WAITING_ROOM)
    tab.go("scenario", folder.name, "study")
    yield folder
    expect(tab.page.locator("body")).not_to_contain_text(JARGON)
    shutil.rmtree(folder)


def field(tab, form, label):
    return tab.region(form).get_by_label(label, exact=True)


def test_a_batch_varies_each_kind_of_parameter_and_says_what_it_found(tab, room):
    field(tab, "Batch", "seeds").fill("1")
    field(tab, "Batch", "visitors").fill("2,6")
    field(tab, "Batch", "stay").fill("uniform(1s, 9s),5s")
    field(tab, "Batch", "shut").get_by_label("yes").check()
    field(tab, "Batch", "greeting").get_by_label("Next").check()
    tab.button("Run the batch").click()
    expect(tab.region("Answer")).to_contain_text(re.compile('"visits" goes from 2 with .* to 6'))
    expect(tab.region("Answer")).to_contain_text("too few to judge by")
    sql = "SELECT DISTINCT shut, greeting FROM runs ORDER BY ALL"
    assert tab.server.post(f"studies/{tab.id}/sql", sql=sql)["rows"] == [
        [shut, greeting] for shut in ("false", "true") for greeting in ("Hello, you", "Next")
    ]
    tab.button("Try more seeds").click()
    expect(field(tab, "Batch", "seeds")).to_have_value("10")
    expect(field(tab, "Batch", "visitors")).to_have_value("2,6")
    expect(field(tab, "Batch", "greeting").get_by_label("Hello, you")).to_be_checked()


def test_a_cancelled_batch_shows_its_runs_and_resumes_from_its_own_copy(tab, room):
    field(tab, "Batch", "seeds").fill("3000")
    tab.button("Run the batch").click()
    expect(tab.field("Progress")).to_have_attribute("value", re.compile(r"0\.\d"))
    tab.button("Cancel").click()
    expect(tab.region("Answer")).to_contain_text('On average, "visits" is 3.')
    expect(tab.region("Answer")).to_contain_text("of the 3,000 runs")
    id, runs = tab.id, tab.server.folder / "studies" / tab.id / "runs"
    before = len(list(runs.iterdir()))
    tab.region("Finished runs").get_by_role("link").first.click()
    expect(tab.region("Contents")).to_contain_text("heads")
    tab.page.go_back()

    (room / "scenario.yaml").write_text("# new\n" + WAITING_ROOM.replace("3, min", "9, min"))
    tab.button("Resume").click()
    eventually(lambda: len(list(runs.iterdir())) > before)
    tab.button("Cancel").click()
    expect(tab.region("Answer")).to_contain_text('On average, "visits" is 3.')
    sql = "SELECT min(visits), max(visits) FROM runs"
    assert tab.server.post(f"studies/{id}/sql", sql=sql)["rows"] == [["3.0", "3.0"]]


def test_a_forecast_in_which_no_crowd_formed_says_so(tab, room):
    tab.button("Start the forecast").click()
    expect(tab.region("Answer").locator("p").first).to_contain_text("No crowd formed")
    tab.button("Forecast for longer").click()
    expect(field(tab, "Forecast", "duration")).to_have_value("6min 40s")


def test_wrong_input_is_told_beside_its_field_and_back_keeps_what_was_typed(tab, room):
    studies = len(tab.server.get("studies"))
    for form, action, label, wrong, fault in [
        ("Batch", "Run the batch", "seeds", "many", "Give a whole number"),
        ("Batch", "Run the batch", "visitors", "1,99", "must be at most 40"),
        ("Forecast", "Start the forecast", "duration", "5s", "shorter than the interval"),
        ("Placement", "Propose places", "motion sensors", "0", "at least one motion sensor"),
        ("Placement", "Propose places", "access points", "200", "has places for 120"),
    ]:
        field(tab, form, label).fill(wrong)
        tab.button(action).click()
        expect(field(tab, form, label)).to_have_accessible_description(re.compile(fault))
        expect(field(tab, form, label)).to_be_focused()
        expect(tab.page.locator("body")).not_to_contain_text(JARGON)
        field(tab, form, label).fill("2")
    assert len(tab.server.get("studies")) == studies
    assert all("422" in tab.faults.pop() for _ in range(4))
    tab.show("Runs")
    tab.page.reload()
    tab.page.go_back()
    expect(field(tab, "Batch", "visitors")).to_have_value("2")


def test_run_in_the_top_bar_ignores_what_was_typed_under_start(tab, room):
    tab.show("Start")
    tab.field("visitors").fill("7")
    tab.field("seed").fill("5")
    tab.show("Text")
    tab.button("Run").click()
    tab.button("Stop").click()
    run = tab.server.get(f"runs/{tab.id}")
    assert (run["seed"], run["parameters"]["visitors"]) == (0, 3)


def test_a_choice_that_a_parameter_no_longer_has_is_not_used(tab, room):
    tab.show("Start")
    tab.field("greeting").select_option("Next")
    (room / "scenario.yaml").write_text(WAITING_ROOM.replace("Next]", "Bye]"))
    tab.page.reload()
    expect(tab.field("greeting")).to_have_value("Hello, you")
    tab.button("Run at full speed").click()
    expect(tab.region("Timeline")).to_be_visible()
    assert tab.server.get(f"runs/{tab.id}")["parameters"]["greeting"] == "Hello, you"
