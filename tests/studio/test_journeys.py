"""What a user does in the studio, from the first page to the data."""

import csv
import re
import zipfile

from playwright.sync_api import expect

import dwellsim
from tests.servers import eventually


def create(tab, name):
    tab.go()
    tab.field("Name of the new scenario").fill(name)
    tab.button("New scenario").click()
    expect(tab.page.get_by_text("Draw your home")).to_be_visible()


def test_a_home_drawn_from_nothing_gives_a_csv_of_its_sensors_readings(tab):
    page = tab.page
    create(tab, "two rooms")
    tab.button("Room").click()
    tab.drag((250, 300), (550, 600))
    tab.drag((550, 300), (800, 600))
    tab.button("Door").click()
    page.mouse.click(550, 450)
    tab.button("Sensor").click()
    plan = page.get_by_role("application", name="Plan")
    tab.button("motion").drag_to(plan, target_position={"x": 700, "y": 350})
    tab.field("Name").fill("pir")
    page.keyboard.press("Enter")
    tab.button("Person").click()
    page.mouse.click(350, 450)
    expect(tab.region("Problems")).to_have_text("No problems")

    tab.button("Run").click()
    tab.field("Speed").select_option("1800")
    expect(tab.region("Timeline")).to_contain_text(re.compile(r"\dh .*of 1d"))
    tab.button("Pause").click()
    tab.pick("pir")
    expect(tab.region("Inspector")).to_contain_text(re.compile("motion(ON|OFF)"))
    expect(tab.region("Inspector").get_by_role("cell", name="person").first).to_be_visible()
    paused = tab.server.get(f"runs/{tab.id}/frame")
    page.reload()  # which neither stops it nor sets it going
    expect(tab.button("Play")).to_be_visible()
    assert tab.server.get(f"runs/{tab.id}/frame")["at"] == paused["at"]
    tab.show("Download")
    with page.expect_download() as download:
        tab.button("Download CSV").click()
    tab.button("Stop").click()
    expect(tab.button("Run again")).to_be_visible()

    with open(download.value.path(), encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    run = dwellsim.open_run(tab.server.folder / "runs" / tab.id)
    assert len(rows) == run.readings.num_rows > 10
    assert {(row["sensor"], row["cause"]) for row in rows} == {("pir", "person")}
    assert list(dwellsim.load(run.path).spec.plan.rooms) == ["room", "room2"]


def test_a_run_is_downloaded_as_a_test_collection_for_search(tab):
    tab.go("run", tab.server.run("assisted-living", duration="1h"))
    tab.show("Download")
    tab.region("Search collection").get_by_label("moments").select_option("1")
    with tab.page.expect_download() as download:
        tab.button("Download Search collection").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        files = {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}
    assert len(files["corpus.jsonl"].splitlines()) == 121  # WoTSim's Table V
    assert len(files["topics.tsv"].splitlines()) == 50 and b"BM25F" in files["README.md"]


def test_a_fleet_built_by_forms_runs_and_shows_on_the_map(tab):
    create(tab, "carts")
    tab.show("Forms")
    tab.button("Things").click()
    tab.button("Add thing").click()
    tab.field("count").fill("7")
    tab.button("Add sensor").click()
    expect(tab.region("Problems")).to_have_text("No problems")
    tab.button("Run").click()
    expect(tab.page.get_by_role("application", name="Map")).to_be_visible()
    expect(tab.page.get_by_role("list", name="Things").get_by_role("button")).to_have_count(7)
    tab.field("Speed").select_option("Fastest")
    expect(tab.button("Run again")).to_be_visible()
    run = dwellsim.open_run(tab.server.folder / "runs" / tab.id)
    assert run.sql("SELECT count(DISTINCT sensor) FROM readings")[0][0].as_py() == 7


def test_two_runs_of_hotspot_with_another_parameter_are_compared(tab):
    ids = []
    for people in ("", "20"):
        tab.go()
        tab.page.get_by_role("link", name="hotspot").click()
        tab.field("people").fill(people)
        tab.button("Run at full speed").click()
        expect(tab.button("Run again")).to_be_visible()
        ids.append(tab.id)
    tab.show("Runs")
    tab.field("Filter the runs").fill("hotspot complete")
    for id in ids:
        tab.field(f"Compare {id}").check()
    tab.button("Compare").click()
    table = tab.page.get_by_role("table", name="Differences")
    expect(table.get_by_role("row", name="people 50 20", exact=True)).to_be_visible()
    # A packet a second from each phone, for ten minutes.
    expect(table.get_by_role("row", name="packets sent 30,000 12,000 -60.0 %")).to_be_visible()
    expect(tab.page.get_by_role("application", name="Plan")).to_have_count(2)
    for id in ids:
        expect(tab.region("Packets delivered")).to_contain_text(id)


def test_edits_made_while_it_runs_are_recorded(tab):
    id = tab.server.run("starter", wait=False, paused=True, speed=60, duration="1h")
    tab.go("run", id)
    tab.field("Add to the run").select_option("person/roams about")
    tab.page.mouse.click(400, 400)
    expect(tab.region("Inspector")).to_contain_text("visitor")
    tab.page.keyboard.press(".")
    tab.pick("bed_mat")
    tab.button("Make it fail").click()
    eventually(lambda: len(tab.server.get(f"runs/{id}")["edits"]) == 2)
    tab.pick("ada")
    tab.button("Remove from the run").click()
    tab.button("Play").click()
    expect(tab.region("Inspector")).to_contain_text("not inside")
    tab.button("Stop").click()
    expect(tab.button("Run again")).to_be_visible()
    made = [(edit["do"], edit["name"]) for edit in tab.server.get(f"runs/{id}")["edits"]]
    assert made == [("add_person", "visitor"), ("fail_sensor", "bed_mat"), ("remove_person", "ada")]


def test_a_past_run_is_replayed_at_any_moment_and_asked_in_sql(tab):
    tab.go("run", tab.server.run("blind"))
    tab.button("Devices").click()
    tab.pick("blind")
    for seconds, angle in ((7, "40"), (16, "30"), (12, "0")):  # as the example's messages ask
        tab.seek(seconds)
        expect(tab.region("Inspector").get_by_role("definition").last).to_have_text(angle)
    tab.show("SQL")
    tab.field("SQL").fill("SELECT 6 * 7 AS answer")
    tab.page.keyboard.press("Control+Enter")
    expect(tab.page.get_by_role("cell", name="42")).to_be_visible()


def test_names_stay_text_on_every_page(tab):
    name = "<img src=x onerror=alert(1)>"
    folder = tab.server.folder / "marked-up"
    folder.mkdir()
    (folder / "scenario.yaml").write_text(f"""
        name: "{name}"
        about: "{name}"
        duration: 1min
        parameters: {{size: {{default: 3, about: "{name}"}}}}
        plan: {{rooms: {{"{name}": {{rect: [0, 0, $size, 3]}}}}}}
        sensors: {{"{name}!": {{type: temperature, room: "{name}"}}}}""")
    id = tab.server.post("runs", scenario="marked-up", wait=True)["id"]
    scenario = [("scenario", "marked-up", view) for view in ("start", "plan", "text")]
    for route in [(), *scenario, *(("run", id, view) for view in ("watch", "charts", "sql"))]:
        tab.go(*route)
        expect(tab.page.locator("main")).to_contain_text(name)
        assert tab.page.locator("main img[src=x]").count() == 0


def test_the_care_home_shows_its_fall_and_who_has_the_hoist(tab, server):
    id = server.run("care-home", settings={"fall_at": "10min"}, duration="20min")
    run = dwellsim.open_run(server.folder / "runs" / id)
    taken = run.sql("FROM things WHERE thing = 'hoist' AND event = 'departure'").to_pylist()[0]
    tab.go("run", id, "watch")
    things, incidents = (tab.page.get_by_role("list", name=n) for n in ("Things", "Incidents"))
    expect(things).to_contain_text("hoist in store")
    tab.page.get_by_title("ada: fall").click()
    expect(incidents.get_by_role("listitem").first).to_have_text("ada fall")
    tab.seek((taken["time"] - run.start).total_seconds() + 0.1)
    expect(things).to_contain_text(f"hoist with {taken['via']}, in store")
