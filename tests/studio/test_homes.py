"""A random home and a corpus in the studio."""

import io
import zipfile

import pandas as pd
from playwright.sync_api import expect

import dwellsim


def fill(tab, **fields):
    for label, value in fields.items():
        tab.field(label).fill(value)


def test_a_random_home_is_the_one_that_the_command_writes(tab):
    tab.go("")
    tab.button("Random home").click()
    fill(tab, residents="6", size="bedsit", seed="41")
    tab.button("Generate the home").click()
    expect(tab.field("size")).to_have_attribute("aria-invalid", "true")
    expect(tab.page.get_by_role("alert")).to_contain_text("does not fit a bedsit")
    assert "422" in tab.faults.pop()
    fill(tab, residents="2", size="flat")
    tab.field("kit").select_option("zigbee")
    tab.button("Generate the home").click()
    expect(tab.region("Problems")).to_have_text("No problems")
    file, _ = dwellsim.new(random=True, seed=41, residents=2, size="flat", kit="zigbee")
    assert file.read_bytes().endswith((tab.server.folder / tab.id / file.name).read_bytes())


def test_a_corpus_is_made_extended_downloaded_and_watched(tab):
    tab.go("studies")
    tab.link("New corpus of homes").click()
    fill(tab, homes="2", duration="2h", residents="1")
    tab.button("Make the corpus").click()
    expect(tab.region("Answer")).to_contain_text("2 homes with 2 residents")
    expect(tab.page.get_by_role("img", name="Plans")).to_be_visible()
    fill(tab, **{"homes in all": "3"})
    tab.button("Extend the corpus").click()
    expect(tab.region("Answer")).to_contain_text("3 homes with 3 residents")

    tab.region("Features").get_by_label("file").select_option("parquet")
    with tab.page.expect_download() as download:
        tab.button("Download Features").click()
    rows = pd.read_parquet(download.value.path())
    assert rows.groupby("split").size().to_dict() == {"train": 120, "test": 120, "validation": 120}
    logs = tab.server.api.get(f"studies/{tab.id}/download/casas").content
    assert sum(n.endswith("casas.txt") for n in zipfile.ZipFile(io.BytesIO(logs)).namelist()) == 3

    tab.link("Home 2").click()
    tab.link("Its study").click()
    tab.button("Back to the form").click()
    expect(tab.field("homes")).to_have_value("3")


def test_a_cancelled_corpus_shows_its_homes_and_is_resumed(tab):
    id = tab.server.api.post("studies", json={"kind": "corpus", "count": 900, "duration": "1h"})
    tab.go("study", id.json()["id"])
    expect(tab.page.locator(".doing")).to_contain_text("of 900 homes")
    expect(tab.field("Progress")).not_to_have_attribute("value", "0")
    tab.button("Cancel").click()
    expect(tab.link("Home 0").or_(tab.link("Home 1")).first).to_be_visible()
    tab.button("Resume").click()
    tab.button("Cancel").click()
    expect(tab.button("Resume")).to_be_visible()


def test_a_load_test_is_started_from_a_scenario_and_queried(tab):
    tab.go("scenario", "example:starter", "study")
    form = tab.region("Load test")
    asked = {"copies": "2", "MQTT broker": "embedded:0", "speed": "6000", "duration": "10min"}
    for label, text in asked.items():
        form.get_by_label(label, exact=True).fill(text)
    tab.button("Start the homes").click()
    expect(tab.region("Answer")).to_contain_text("2 homes started in")
    question = {"sql": "SELECT base FROM homes"}
    answer = tab.server.api.post(f"studies/{tab.id}/sql", json=question).json()
    assert answer["rows"] == [["dwellsim/starter/0"], ["dwellsim/starter/1"]]
