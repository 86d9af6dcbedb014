"""The planner's limits in the studio's forms, and the tables in its SQL."""

import re

HALL = """
duration: 1h
plan:
  rooms:
    hall: {rect: [0, 0, 4, 3]}
crowds:
  guest: {count: 6, in: hall}
radios:
  ap: {type: wifi, hub: true, at: hall}
"""


def test_a_limit_that_is_set_in_a_form_is_in_the_table_that_sql_reads(tab, server):
    file = tab.open_scenario("limits", HALL, "forms")
    tab.button("Climate").click()
    tab.page.get_by_role("button").filter(has_text=re.compile(r"^\s*Set\s*$")).last.click()
    field = tab.page.get_by_role("group", name="limits").get_by_label("co2", exact=True)
    field.fill("1500")
    field.press("Enter")
    tab.saved(file)
    run = server.post("runs", scenario="limits", wait=True)["id"]
    sql = "SELECT room, co2_limit_ppm, covered FROM comfort JOIN coverage USING (room)"
    assert server.post(f"runs/{run}/sql", sql=sql)["rows"] == [["hall", "1500.0", "1.0"]]
