"""A run's page leads to where the run came from, and shows all that is known of it."""

import shutil

import pytest
from playwright.sync_api import expect

import dwellsim
from tests.browsers import Tab
from tests.homes import write
from tests.servers import Server

ANNEX = """\
name: annex
duration: 20min
parameters: {fall_at: 2min}
plan: {rooms: {den: {rect: [0, 0, 5, 4]}}}
people:
  ida:
    at: den
    script: "activity(read) { lie_still(1h); }"
    anomalies: [{type: fall, at: $fall_at, lasts: 10min}]
sensors: {pir: {type: motion, room: den}}
"""


def annex_in(server, name):
    (server.folder / name).mkdir()
    (server.folder / name / "scenario.yaml").write_text(ANNEX)
    return name


def test_its_scenario_is_the_one_that_was_run_and_none_of_the_same_name(tab, server):
    copy = server.post("scenarios", name="annex", like=annex_in(server, "annex"))["id"]
    run = server.post("runs", scenario=copy, wait=True)["id"]
    tab.go("run", run)
    expect(tab.link("Its scenario")).to_have_attribute("href", f"#/scenario/{copy}/start")
    server.api.delete(f"scenarios/{copy}")
    assert server.get(f"runs/{run}/scenario") is None
    example = server.run("starter", duration="1s")
    assert server.get(f"runs/{example}/scenario")["id"] == "example:starter"


def test_a_batch_leads_to_a_comparison_of_its_runs_and_each_leads_back(tab, server):
    vary, out = {"fall_at": "1min,4min"}, server.folder / "several"
    dwellsim.batch(write("a.yaml", ANNEX), seeds=1, vary=vary, workers=1, out=out)
    tab.go("study", "top:several")
    tab.link("Compare with run 0").click()
    expect(tab.region("What differs")).to_contain_text("“fall” incident comes 3min later")
    tab.link("study:top:several:1").click()
    tab.link("Its study").click()
    tab.button("incidents").click()
    expect(tab.page.get_by_role("cell", name="fall", exact=True)).to_have_count(2)
    shutil.rmtree(out)


def test_a_parameters_wrong_value_is_told_without_the_key_that_it_went_to(tab, server):
    tab.go("scenario", annex_in(server, "late"), "start")
    tab.field("fall at").fill("later")
    tab.button("Run at full speed").click()
    expect(tab.page.locator(".fault")).to_have_text(
        '"later" is not a duration. Write it like 0.5s, 15min, 1h 30min or 7d.'
    )
    assert "422" in tab.faults.pop()


def test_a_run_that_was_stopped_before_its_fall_says_so(tab, server):
    run = server.post("runs", scenario=annex_in(server, "short"), paused=True)["id"]
    server.post(f"runs/{run}/control", do="step", length="1min")
    tab.go("run", run)
    tab.button("Stop").click()
    expect(tab.page.get_by_text("The run ended before")).to_be_visible()


def test_a_logs_notes_stay_on_its_page_and_name_its_file_as_the_user_does(tab, server):
    log = "2010-01-04 08:00:00 M1 ON Sleep begin\n2010-01-04 08:00:09 M1 OFF\n"
    tab.go("run", server.api.post("imports", files={"files": ("night.txt", log)}).json()["id"])
    expect(tab.page.get_by_text(' night.txt:1: "Sleep" begins, and never ends.')).to_be_visible()


def test_a_refused_edit_is_told_in_a_sentence(tab, server):
    run = server.post("runs", scenario=annex_in(server, "edited"), paused=True)["id"]
    tab.go("run", run)
    tab.field("Add to the run").select_option(label="BLE beacon")
    tab.page.get_by_role("application", name="Plan").click()
    expect(tab.page.locator(".toast")).to_have_text(
        "Nothing would receive it. Add a ble radio with hub: true."
    )
    assert "422" in tab.faults.pop()
    server.post(f"runs/{run}/control", do="stop")
    assert not list((server.folder / "runs" / run).glob(".*"))


@pytest.mark.parametrize("noted", [True, False])
def test_a_run_that_ended_with_its_server_keeps_the_fall_or_else_says_not(browser, tmp_path, noted):
    with Server(tmp_path) as server:
        run = server.post("runs", scenario=annex_in(server, "annex"), paused=True)["id"]
        server.post(f"runs/{run}/control", do="step", length="5min")
    if not noted:  # as in a run from the command line
        (tmp_path / "runs" / run / ".so-far.json").unlink()
    with Server(tmp_path) as server:
        sql = "SELECT kind, strftime(end_time, '%H:%M') FROM incidents"
        assert server.post(f"runs/{run}/sql", sql=sql)["rows"] == [["fall", "00:05"]] * noted
        tab = Tab(browser, server)
        tab.go("run", run, "charts")
        told = "count as ending there" if noted else "They lack the activities"
        expect(tab.page.get_by_text(told)).to_be_visible()
        expect(tab.page.get_by_title("ida: fall")).to_have_count(int(noted))
        tab.page.context.close()
    assert dwellsim.open_run(tmp_path / "runs" / run).incidents.num_rows == 0
