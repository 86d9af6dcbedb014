"""A layer from a plug-in gets its form, its table and its part of the report in the studio."""

import pytest
import yaml

from tests.homes import write
from tests.scenario.test_own_layer import HOME, STAYS
from tests.servers import Server


@pytest.fixture
def server(tmp_path):
    (tmp_path / "workspace").mkdir()
    with Server(tmp_path / "workspace", "--plugin", str(write("stays.py", STAYS))) as started:
        yield started


def test_its_section_is_edited_in_a_form_and_its_run_is_queried_and_reported(tab, server):
    file = tab.open_scenario("home", HOME.replace("[kitchen, study]", "kitchen"), "forms")
    tab.button("Stays").click()
    rooms = tab.page.get_by_label("rooms", exact=True)
    rooms.fill("study")
    rooms.press("Enter")
    tab.saved(file)
    assert yaml.safe_load(file.read_text(encoding="utf-8"))["stays"] == {"rooms": "study"}
    run = server.post("runs", scenario="home", wait=True)["id"]
    assert server.post(f"runs/{run}/sql", sql="SELECT count(*) FROM stays")["rows"] == [["2"]]
    assert "Mean minutes" in server.api.get(f"runs/{run}/download/report").text
