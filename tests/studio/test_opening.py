"""Open files takes a scenario of our own, and a log with its plan and time zone."""

import gzip
import re
from pathlib import Path

from playwright.sync_api import expect

import dwellsim
from tests.homes import write
from tests.runs.test_data_sets import ARAS_README

COTTAGE = """\
# Saved on Windows.\r
name: cottage\r
timezone: Europe/Copenhagen\r
duration: 1h\r
plan:\r
  rooms:\r
    hall: {rect: [0, 0, 6, 4]}\r
sensors:\r
  M1: {type: motion, room: hall}\r
people:\r
  ada: {script: scripts/Ada's day.ail}\r
"""


def open_files(tab, *files):
    tab.go()
    tab.field("Open files").set_input_files(files)


def test_our_own_scenario_is_opened_unchanged_with_the_files_that_it_names(tab, server):
    Path("scenario.yaml").write_bytes(COTTAGE.encode())
    open_files(tab, write("Ada's day.ail", "wander(1h);"), "scenario.yaml", write("old.csv", "a"))
    expect(tab.page.get_by_role("status").last).to_contain_text("does not name them: old.csv")
    expect(tab.region("Contents")).to_contain_text("hall")
    folder = server.folder / tab.id
    assert (folder / "scenario.yaml").read_bytes() == COTTAGE.encode()
    assert tab.id.startswith("cottage") and dwellsim.load(folder).name == "cottage"


def test_a_log_is_given_a_plan_and_takes_that_plans_time_zone(tab, server):
    plan = server.api.post("imports", files={"files": ("hut.yaml", COTTAGE.split("people")[0])})
    lines = (f"2/1/2009,8:00:{s:02d} AM,M001,{'OFF' if s % 2 else 'ON'}\n" for s in range(40))
    open_files(tab, write("real.csv", "".join(lines)))
    tab.field("Plan").select_option(plan.json()["id"])
    tab.button("Open the log").click()
    expect(tab.page.get_by_role("alert")).to_contain_text(re.compile("date order", re.IGNORECASE))
    assert "422" in tab.faults.pop()
    tab.field("Date order").select_option("mdy")
    tab.button("Open the log").click()
    expect(tab.region("Timeline")).to_contain_text("1 Feb, 08:00:00")
    run = dwellsim.open_run(server.folder / "runs" / (id := tab.id))
    assert run.start.isoformat() == "2009-02-01T08:00:00+01:00"
    tab.go("run", id, "watch")
    expect(tab.page.get_by_role("list", name="Rooms")).to_contain_text("hall")
    expect(tab.page.get_by_role("list", name="Sensors")).to_contain_text("M1")
    tab.go("compare", id, id)
    pulse = tab.page.get_by_role("row", name=re.compile("^pulse"))
    expect(pulse.get_by_role("cell").nth(1)).to_have_text(re.compile(r"^0(\.0+)?$"))


def test_a_log_whose_clock_goes_back_is_opened_once_its_zone_is_given(tab):
    clocks = "1:10", "1:50", "1:05", "2:30"
    open_files(tab, write("autumn.csv", "".join(f"11/1/2009,{c} AM,M1,ON\n" for c in clocks)))
    tab.field("Date order").select_option("mdy")
    for zone, refusal in [("", "clock goes back"), ("Los Angeles", "America/Los_Angeles")]:
        tab.field("Time zone").fill(zone)
        tab.button("Open the log").click()
        expect(tab.page.get_by_role("alert")).to_contain_text(refusal)
        expect(tab.page.get_by_role("alert")).not_to_contain_text("--")
        assert "422" in tab.faults.pop()
    tab.field("Time zone").fill("America/Los_Angeles")
    tab.button("Open the log").click()
    expect(tab.region("Timeline")).to_contain_text("1 Nov, 01:10:00")


def test_a_data_set_is_opened_from_its_gzipped_days_its_readme_and_a_table_of_rooms(tab, server):
    Path("DAY_2.txt.gz").write_bytes(gzip.compress(b"0 1 0 0 0 11 2\n" * 60))
    rooms = write("rooms.csv", "sensor,room\ndi2,bathroom\n")
    open_files(tab, write("README", ARAS_README), "DAY_2.txt.gz", rooms)
    tab.button("Open the log").click()
    expect(tab.region("Timeline")).to_contain_text("2 Jan, 00:00:00")
    tab.page.get_by_text("notes on this run").click()
    expect(tab.page.get_by_text("5 readings and 2 activities from 60 rows")).to_be_visible()
    sensors = dwellsim.open_run(server.folder / "runs" / tab.id).table("sensors").to_pylist()
    assert {each["sensor"]: each["room"] for each in sensors}["di2"] == "bathroom"
