"""A run's page shows the moment that its clock shows, with all that is going on in it."""

import csv
import json
import re
import shutil
import socket

import pytest
from playwright.sync_api import expect

from tests.browsers import Tab
from tests.servers import Server, eventually

WARD = """
duration: 1h
plan: {rooms: {ward: {rect: [0, 0, 6, 4]}}}
people:
  ada: {at: ward, script: "activity(relax) { lie_still(2h); }"}
  bo: {at: ward, script: "lie_still(2h);", anomalies: [{type: fall, at: 10min, lasts: 30min}]}
sensors: {pir: {type: motion, room: ward}}
radios:
  east: &hub {type: 802.15.4, hub: true, at: ward, outages: [{at: 10min, lasts: 5min}]}
  west: *hub
  mote: {type: 802.15.4, sensors: [pir]}
"""
#: How many pixels of the canvases within an element are of a colour.
PIXELS = """(element, colour) => [...element.querySelectorAll('canvas')].reduce((count, canvas) => {
    const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    for (let n = 0; n < data.length; n += 4)
        count += data[n + 3] > 200 && colour.every((part, c) => Math.abs(data[n + c] - part) < 4);
    return count;
}, 0)"""
LIT, UNDER_WAY = [0xF2, 0xA9, 0x00], [0xD9, 0x57, 0x2B]


def start_ward(server, **choices):
    (server.folder / "ward.yaml").write_text(WARD)
    return server.post("runs", scenario="ward.yaml", **choices)["id"]


@pytest.fixture(scope="module")
def ward(server):
    return start_ward(server, wait=True)


@pytest.fixture
def live_ward(server):
    """Paused during the fall and the outages."""
    id = start_ward(server, paused=True)
    server.post(f"runs/{id}/control", do="step", length="12min")
    yield id
    server.api.post(f"runs/{id}/control", json={"do": "stop"})


def test_charts_sql_and_downloads_of_a_live_run_have_what_is_going_on(tab, live_ward):
    page = tab.page
    tab.go("run", live_ward, "charts")
    tab.field("Add a chart").select_option("Doing relax")
    chart = tab.region("Doing relax")
    chart.locator(".u-over").hover(position={"x": 400, "y": 20})
    expect(chart.locator(".u-value").last).to_have_text("1")
    tab.show("SQL")
    tab.button("incidents").click()
    expect(page.get_by_role("cell", name="fall")).to_be_visible()
    with page.expect_download() as download:
        tab.button("As CSV").click()
    with open(download.value.path(), encoding="utf-8") as file:
        rows = sorted((row["subject"], row["end_time"][11:19]) for row in csv.DictReader(file))
    assert rows == [(subject, "00:12:00") for subject in ("bo", "east", "west")]
    assert "relax" in tab.server.api.get(f"runs/{live_ward}/download/xes").text
    tab.show("Watch")
    incidents = page.get_by_role("list", name="Incidents").get_by_role("listitem")
    expect(incidents).to_have_text(["bo fall", "east outage", "west outage"])
    expect(page.get_by_title("bo: fall")).to_be_visible()


def test_each_incident_of_one_moment_is_reached_by_pointer_and_by_keys(tab, ward):
    tab.go("run", ward)
    dot = tab.page.get_by_title("bo: fall")
    dot.click()
    listed = tab.page.get_by_role("dialog").get_by_role("button")
    expect(listed).to_contain_text(["bo: fall", "east: outage", "west: outage"])
    expect(tab.page.get_by_role("list", name="Incidents")).to_contain_text("bo fall")
    listed.last.click()
    tab.page.keyboard.press("Escape")
    tab.seek(0)
    dot.focus()
    for n, key in enumerate(("Enter", "ArrowDown")):
        tab.page.keyboard.press(key)
        expect(listed.nth(n)).to_be_focused()


def test_a_replay_after_a_run_at_full_speed_has_a_speed_that_can_be_followed(tab, live_ward):
    tab.go("run", live_ward)
    expect(tab.field("Speed")).to_have_value("null")
    tab.button("Play").click()
    expect(tab.button("Run again")).to_be_visible()
    expect(tab.field("Speed")).to_have_value("15")
    with tab.page.expect_response(re.compile("api/runs$")) as again:
        tab.button("Run again").click()
    assert again.value.request.post_data_json["speed"] is None


def test_a_slow_seek_does_not_show_the_old_state_under_the_new_clock(tab, ward):
    tab.go("run", ward)
    tab.seek(700)
    fall, held = tab.page.get_by_role("list", name="Incidents").get_by_text("fall"), []
    expect(fall).to_be_visible()
    tab.page.route(re.compile(r"frame\?at=60$"), lambda route: held.append(route))
    tab.seek(60)
    loading = tab.page.get_by_text("Loading this moment")
    expect(loading).to_be_visible()
    expect(fall).to_be_hidden()
    held[0].continue_()
    expect(loading).to_be_hidden()
    expect(tab.page.get_by_role("list", name="People")).to_contain_text("ada relax")


def test_a_smoke_sensor_is_lit_while_it_alarms(tab):
    id = tab.server.run("office-fire", duration="1min")
    tab.go("run", id)
    sensors, main = tab.page.get_by_role("list", name="Sensors"), tab.page.locator("main")
    tab.seek(59)
    expect(sensors).to_contain_text("kitchen_smoke ALARM")
    tab.seek(58)  # going back sets off no flash
    eventually(lambda: main.evaluate(PIXELS, LIT))
    tab.seek(0)
    expect(sensors).to_contain_text("kitchen_smoke CLEAR")
    eventually(lambda: not main.evaluate(PIXELS, LIT))


def test_a_live_fleet_shows_its_things_between_their_places(tab):
    settings = {"bikes": 300, "stations": 20}
    id = tab.server.run("bicing", settings=settings, wait=False, paused=True)
    tab.server.post(f"runs/{id}/control", do="step", length="20min")
    tab.go("run", id)
    # Each is a square of 7 pixels, and its place hides it once it is there.
    eventually(lambda: tab.page.locator("main").evaluate(PIXELS, UNDER_WAY) > 30 * 25)
    tab.server.post(f"runs/{id}/control", do="stop")


def test_a_map_is_fitted_again_when_its_window_shrinks(tab):
    tab.go("run", tab.server.run("ekobus", duration="1min"))
    scale = tab.page.locator(".leaflet-control-scale-line")
    expect(scale).to_have_text("1 km")
    tab.page.set_viewport_size({"width": 390, "height": 860})
    expect(scale).to_have_text("5 km")


def test_at_a_phones_width_the_diagram_can_be_read_and_the_bars_do_not_overprint(tab):
    tab.page.set_viewport_size({"width": 320, "height": 700})
    tab.go("run", tab.server.run("agreement", duration="1s"))
    diagram = tab.page.get_by_role("group", name="Diagram")
    scale = "element => element.querySelector('svg').getScreenCTM().a"
    assert diagram.evaluate(scale) >= 0.99
    tab.button("Fit the diagram").click()
    eventually(lambda: diagram.evaluate("element => element.scrollWidth <= element.clientWidth"))
    controls = tab.page.locator(":is(.top, .bar) :is(a, button)").all()
    boxes = [each.bounding_box() for each in controls]
    for n, a in enumerate(boxes):
        assert a["x"] + a["width"] <= 320
        for b in boxes[:n]:
            assert a["x"] >= b["x"] + b["width"] - 0.5 or a["y"] >= b["y"] + b["height"] - 0.5


def test_no_run_is_called_live_while_the_server_is_down(browser, tmp_path):
    # A socket that is bound and does not listen keeps the port ours between the two servers.
    with socket.socket() as reserved:
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        port = str(reserved.getsockname()[1])
        with Server(tmp_path, "--port", port) as server:
            assert server.address == f"http://127.0.0.1:{port}/"
            id = start_ward(server, paused=True)
            tabs = [Tab(browser, server) for _ in range(2)]
            for each, route in zip(tabs, (["run", id], ["runs"]), strict=True):
                each.go(*route)
                expect(each.page.locator(".tag")).to_have_text("live")
        for each in tabs:
            expect(each.page.locator(".tag")).to_have_text("unknown")
            expect(each.page.get_by_role("alert")).to_contain_text("The server does not answer")
        with Server(tmp_path, "--port", port) as again:
            assert again.address == server.address
            for each in tabs:
                expect(each.page.locator(".tag")).to_have_text("incomplete")
                expect(each.page.get_by_text("The server does not answer")).to_have_count(0)
                expect(each.page.locator("main")).not_to_contain_text("SIGTERM")
                each.page.context.close()


def test_a_run_that_broke_or_is_damaged_says_so_without_pythons_words(tab, ward):
    def copied(name, **changes):
        folder = shutil.copytree(
            tab.server.folder / "runs" / ward, tab.server.folder / "runs" / name
        )
        info = json.loads((folder / "run.json").read_text())
        (folder / "run.json").write_text(json.dumps(info | changes))
        return folder

    early = {"status": "incomplete", "parts": {}, "summary": {}}
    copied("broke", **early, stopped_by="KeyError('x')")
    copied("crashed", **early, stopped_by="its process crashed: KeyError: 'x'")
    copied("garbled", seed="x")
    next((copied("cracked") / "incidents").iterdir()).write_bytes(b"torn")
    pages = {
        "broke": "has a fault",
        "crashed": "crashed",
        "garbled": "damaged",
        "cracked": "damaged",
    }
    for name, told in pages.items():
        tab.go("run", name)
        expect(tab.page.get_by_role("alert").filter(has_text=told)).to_be_visible()
        expect(tab.page.locator("main")).not_to_contain_text(re.compile("Error|Input|magic"))
    said = tab.server.api.get("runs/cracked/landmarks").json()["message"]
    assert said.startswith("A part of this run is damaged.")
    assert all("422" in fault for fault in tab.faults)
    tab.faults.clear()
