"""The routes of a mesh in the studio follow the timeline."""

from playwright.sync_api import expect

MESH = """
duration: 10min
plan:
  rooms:
    hall: {rect: [0, 0, 42, 10]}
    loft: {rect: [0, 0, 42, 10], floor: 1}
propagation: {exponent: 4, shadowing: 0, obstructed_shadowing: 0}
radios:
  hub: {type: zigbee, hub: true, at: [1, 1]}
  plug: {type: zigbee, at: [20, 1], outages: [{at: 2min}]}
  lamp: {type: zigbee, at: [20, 9]}
  leaf: {type: zigbee, at: [40, 1], send: {every: 10s}}
  above: {type: zigbee, at: [38, 4], floor: 1, battery: 200}
"""


def test_a_radios_route_is_that_of_the_moment_shown(tab):
    (tab.server.folder / "mesh.yaml").write_text(MESH)
    tab.go("run", tab.server.post("runs", scenario="mesh.yaml", wait=True)["id"])
    tab.seek(60)
    tab.page.get_by_role("list", name="Radios").get_by_text("above").click()
    expect(tab.page.get_by_text("leaf › plug › hub")).to_be_visible()  # noqa: RUF001
    tab.seek(300)
    expect(tab.page.get_by_text("leaf › lamp › hub")).to_be_visible()  # noqa: RUF001
