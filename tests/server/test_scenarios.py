"""Scenarios and their files over HTTP."""

import json

import pytest

from dwellsim.examples import examples
from tests.homes import linac_plan
from tests.scenario.ifc_files import flat


def test_every_example_is_listed_and_drawn_with_no_problem(server):
    listed = [each for each in server.get("scenarios") if each["example"]]
    assert [each["name"] for each in listed] == list(examples())
    for each in listed:
        checked = server.post(f"scenarios/{each['id']}/check")
        assert each["about"] and checked["problems"] == [] and any(checked["sketch"].values())


def test_a_file_is_replaced_only_by_someone_who_has_seen_its_latest_version(server):
    made = server.post("scenarios", name="shared", like="example:starter")
    assert list(made["files"]) == ["scenario.yaml", "ada.ail"]
    path, seen = "scenarios/shared/files/ada.ail", {"if-match": made["files"]["ada.ail"]}
    assert server.api.put(path, content="blind").status_code == 409
    assert server.api.put(path, content="not valid\r\né", headers=seen).status_code == 204
    assert server.api.put(path, content="late", headers=seen).status_code == 409
    assert (server.folder / "shared" / "ada.ail").read_bytes() == "not valid\r\né".encode()
    (problem,) = server.post("scenarios/shared/check")["problems"]
    assert (problem["file"], problem["line"]) == ("ada.ail", 1)


def test_an_example_cannot_be_changed(server):
    assert server.api.put("scenarios/example:starter/files/x.ail", content="").status_code == 403
    assert server.api.delete("scenarios/example:starter").status_code == 403


def test_a_taken_name_gets_a_number_and_a_discarded_scenario_is_kept(server):
    assert [server.post("scenarios", name="twin")["id"] for _ in "ab"] == ["twin", "twin-2"]
    assert server.api.delete("scenarios/twin").status_code == 204
    assert (server.folder / ".trash" / "twin" / "scenario.yaml").exists()
    assert 'named "twin" any more' in server.api.get("scenarios/twin").json()["message"]
    assert 'Did you mean "twin-2"?' in server.api.get("scenarios/twin2").json()["message"]


def test_a_loose_scenario_file_is_found_and_other_yaml_is_not(server):
    (server.folder / "loose.yaml").write_text("plan: {rooms: {a: {rect: [0, 0, 2, 2]}}}")
    (server.folder / "compose.yaml").write_text("services: {}")
    assert {"loose.yaml", "compose.yaml"} & {s["id"] for s in server.get("scenarios")} == {
        "loose.yaml"
    }
    assert server.api.get("scenarios/loose.yaml/files/compose.yaml").status_code == 403


def test_what_is_sound_is_drawn_beside_what_is_not(server):
    text = """plan: {rooms: {hall: {rect: [0, 0, 4, 3]}}}
        sensors: {good: {type: motion, room: hall}, bad: {type: motion, room: hal}}"""
    checked = server.post("scenarios/example:starter/check", text=text.replace("\n        ", "\n"))
    assert [problem["line"] for problem in checked["problems"]] == [2]
    fields = {mark["name"]: mark.get("field") for mark in checked["sketch"]["plan"]["marks"]}
    assert fields == {"hall": None, "good": [[0, 0, 4, 3]]}


def test_coverage_falls_as_in_free_space(server):
    scenario = {"plan": {"tile": 1, "map": "." * 11}}
    scenario["radios"] = {"ap": {"type": "wifi", "hub": True, "at": [0.5, 0.5], "power": 20}}
    asked = {"text": json.dumps(scenario), "covering": ["ap"]}
    dbm = server.post("scenarios/example:starter/check", **asked)["sketch"]["coverage"]["floors"][
        "0"
    ]
    assert (dbm[1], dbm[10]) == pytest.approx((20 - 40.05, 20 - 60.05), abs=0.5)  # Friis, 2.4 GHz


def test_an_uploaded_linac_plan_becomes_a_scenario(server):
    linac_plan("A..")
    with open("floorplan.json", "rb") as file:
        made = server.api.post("imports", files={"files": ("../my plan.json", file)}).json()
    assert made["id"] == "my-plan" and server.post("scenarios/my-plan/check")["problems"] == []
    refused = server.api.post("imports", files={"files": ("home.sh3d", b"PK\3\4 torn")})
    assert refused.status_code == 422 and refused.json()["message"].startswith("home.sh3d: ")


def test_an_uploaded_ifc_model_becomes_a_scenario(server):
    made = server.api.post(
        "imports", files={"files": ("Flat.ifc", flat().write().read_bytes())}
    ).json()
    assert "Floors: 0 is 'Level 0'." in made["notes"]
    assert server.post(f"scenarios/{made['id']}/check")["problems"] == []


def test_openapi_describes_the_routes(server):
    paths = server.get("openapi.json")["paths"]
    assert {"/api/runs", "/api/runs/{id}/edits", "/api/simulation/simulator"} <= set(paths)


def test_a_copy_has_the_files_that_its_scenario_names_in_folders_below(server):
    (server.folder / "scripts").mkdir()
    (server.folder / "scripts" / "walk.ail").write_text("roam();")
    (server.folder / "nested.yaml").write_text(
        "plan: {map: ..}\npeople: {a: {script: scripts/walk.ail}}"
    )
    copy = server.post("scenarios", name="nested copy", like="nested.yaml")["id"]
    assert server.post(f"scenarios/{copy}/check")["problems"] == []


def test_an_uploaded_scenario_puts_no_file_outside_its_folder_and_opens_though_broken(server):
    text = "plan: {rooms: {a: {rect: [0, 0, 2, 2]}}}\nabout: ../out.csv\nname: /tmp/run.json\n"
    files = [("files", ("a.yaml", text)), ("files", ("out.csv", "")), ("files", ("run.json", "{}"))]
    made = server.api.post("imports", files=files).json()
    assert [each.name for each in (server.folder / made["id"]).iterdir()] == ["scenario.yaml"]
    assert not (server.folder / "out.csv").exists() and "out.csv, run.json" in made["notes"][0]
    for name, content in [("torn.yml", "plan: {"), ("as.JSON", '{"plan": {}}')]:
        made = server.api.post("imports", files={"files": (name, content)}).json()
        assert (server.folder / made["id"] / "scenario.yaml").read_text() == content
    two = server.api.post("imports", files=[("files", (f"{n}.yaml", text)) for n in "ab"])
    assert two.status_code == 422 and "b.yaml: this is a second scenario" in two.json()["message"]
