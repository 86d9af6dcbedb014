"""Studies in the studio, with progress and cancel."""

import re

from playwright.sync_api import expect

from tests.servers import eventually


def start(tab, example, form, action, **fields):
    tab.go("scenario", f"example:{example}", "study")
    for label, value in fields.items():
        tab.region(form).get_by_label(label.replace("_", " "), exact=True).fill(value)
    tab.button(action).click()


def test_a_batch_is_cancelled_and_resumed(tab):
    start(tab, "starter", "Batch", "Run the batch", seeds="2000")
    for then in ("Resume", "Download"):
        expect(tab.field("Progress")).to_have_attribute("value", re.compile(r"0\.\d"))
        tab.button("Cancel").click()
        tab.button(then).click()
    assert tab.server.get(f"studies/{tab.id}")["status"] == "cancelled"


def test_a_batch_is_asked_in_sql(tab):
    start(tab, "starter", "Batch", "Run the batch", seeds="2", pace="0.5,1.5")
    tab.field("SQL").fill("SELECT count(DISTINCT (seed, pace)) || ' of ' || count(*) FROM runs")
    tab.button("Ask").click()
    expect(tab.page.get_by_role("cell", name="4 of 4")).to_be_visible()


def test_a_placement_is_opened_as_a_scenario(tab):
    start(tab, "starter", "Placement", "Propose places", motion_sensors="2", duration="3h")
    expect(tab.page.locator(".found img").first).to_be_visible()
    tab.button("Open as a scenario").click()
    sensors = tab.page.get_by_role("list", name="Sensors")
    expect(sensors.get_by_role("button", name=re.compile(" motion$"))).to_have_count(2)
    expect(tab.region("Problems")).to_have_text("No problems")


def test_a_cancelled_forecast_shows_what_it_had_found(tab):
    start(tab, "concourse", "Forecast", "Start the forecast", copies="30")
    expect(tab.page.locator(".doing")).to_contain_text("%")
    tab.button("Cancel").click()
    expect(tab.page.locator(".found").first).to_be_visible()


def test_a_study_that_cannot_start_says_why(server):
    asked = {"kind": "batch", "scenario": "example:starter", "vary": {"pase": "1,2"}}
    answer = server.api.post("studies", json=asked | {"scheduler": "tcp://127.0.0.1:1"})
    assert answer.status_code == 422 and "scheduler" in answer.json()["message"]
    answer = server.api.post("studies", json=asked).json()
    if "id" in answer:  # on a slow machine, it fails after the answer
        eventually(lambda: server.get(f"studies/{answer['id']}")["status"] == "failed")
        answer["message"] = server.get(f"studies/{answer['id']}")["cause"]
    assert 'Did you mean "pace"?' in answer["message"]


def test_a_target_is_met_from_the_form(tab):
    tab.go("scenario", "example:starter", "study")
    form = tab.region("Placement")
    form.get_by_label("target", exact=True).select_option("rooms")
    form.get_by_label("type of radio", exact=True).fill("zigbee")
    tab.button("Propose places").click()
    expect(tab.region("Answer")).to_contain_text("every room is covered by Zigbee")
