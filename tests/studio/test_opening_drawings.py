"""Open files shows how a DXF or PDF will be read, and the drawing then lies under the plan."""

from playwright.sync_api import expect

import dwellsim
from tests.scenario.test_backdrops import pdf
from tests.scenario.test_dxf import two_rooms
from tests.studio.test_opening import open_files


def test_a_drawings_unit_and_layers_are_chosen_before_it_is_opened(tab, server):
    open_files(tab, two_rooms().line((650, 0), (650, 300), layer="New").saved())
    notes = tab.page.get_by_role("list", name="Notes")
    expect(notes).to_contain_text("9.0 by 3.0 m", timeout=30_000)
    tab.field("Layer New holds").select_option("walls")
    expect(tab.page.get_by_role("row", name="New")).to_contain_text("1 wall line", timeout=30_000)
    tab.button("Open the plan").click()
    expect(tab.region("Contents")).to_contain_text("backdrop", timeout=30_000)
    plan = dwellsim.load(server.folder / tab.id).spec.plan
    assert len(plan.rooms) == 3
    assert (server.folder / tab.id / plan.pictures["backdrop"].file).is_file()


def test_a_page_of_a_pdf_is_opened_as_a_backdrop_at_its_scale(tab, server):
    open_files(tab, pdf("Site 1:500", "Scale 1:100"))
    tab.field("Page").fill("2", timeout=30_000)
    tab.field("Page").blur()
    expect(tab.page.get_by_role("list", name="Notes")).to_contain_text("Page 2", timeout=30_000)
    tab.button("Open the plan").click()
    expect(tab.region("Contents")).to_contain_text("backdrop", timeout=30_000)
    assert "[0, 0, 12.7, 10.16]" in (server.folder / tab.id / "scenario.yaml").read_text()
    copy = server.api.post("scenarios", json={"name": "copy", "like": tab.id}).json()["id"]
    assert (server.folder / copy / "scenario-backdrop.png").is_file()
