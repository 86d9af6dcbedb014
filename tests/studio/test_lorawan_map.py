"""A fleet's map shows its gateways, and which things they hear."""

from playwright.sync_api import expect

SETTINGS = {
    "bikes": 20,
    "fleet.subspaces.station.radius": 0,
    "stations": 1,
    "fleet.things.bike.radio": "lorawan",
    "fleet.things.bike.disconnect": 0,
    "fleet.lorawan": {"gateways": {"mast": {}}},
}


def test_a_click_on_a_gateway_shows_how_many_things_it_heard_last(tab):
    id = tab.server.run("bicing", settings=SETTINGS, duration="10min")
    tab.go("run", id)
    expect(tab.page.get_by_text("latest packet lost")).to_be_visible()
    tab.seek(300)
    heard = tab.server.get(f"runs/{id}/frame?at=300")["things"]["gateway"].count(0)
    assert heard > 15
    tab.page.get_by_role("application", name="Map").click()
    inspector = tab.region("Inspector")
    expect(inspector.get_by_role("heading", name="mast")).to_be_visible()
    expect(inspector.locator("dd").last).to_have_text(str(heard))
