"""Starting, steering and reading runs over HTTP."""

import csv
import io
import os
import signal
import zipfile

import pytest
from paho.mqtt import publish

import dwellsim
from dwellsim.export.formats import FORMATS, export
from dwellsim.messages.tables import TABLES
from tests.servers import Server, eventually

PLUGIN = """
import os
from dwellsim.sensors import PeriodicSensor

class DoomedSensor(PeriodicSensor):
    properties = {"pid": "of its process"}

    def read(self, samples):
        print("this must not come between the answers")
        return {"pid": os.getpid()}
"""


def tables(folder):
    run = dwellsim.open_run(folder)
    return {table: run.sql(f"FROM {table} ORDER BY ALL") for table in TABLES}


def test_a_run_over_http_has_the_rows_of_one_from_python(server):
    choices = {"seed": 5, "duration": "3h", "settings": {"pace": 1.5}}
    id = server.run("starter", **choices)
    assert tables(server.folder / "runs" / id) == tables(dwellsim.run("starter", **choices).path)


def test_an_invalid_run_is_refused_with_its_problems_and_leaves_no_folder(server):
    before = server.get("runs")
    answer = server.api.post("runs", json={"scenario": "example:starter", "settings": {"pase": 1}})
    assert answer.status_code == 422 and 'Did you mean "pace"?' in answer.json()["message"]
    assert len(server.get("runs")) == len(before)


def test_two_users_steer_their_own_runs(server):
    mine, yours = (server.run("starter", wait=False, paused=True) for _ in "ab")
    assert server.post(f"runs/{mine}/control", do="step", length="90min") == {"at": 5400}
    assert [server.get(f"runs/{id}/frame")["at"] for id in (mine, yours)] == [5400, 0]
    assert server.api.delete(f"runs/{mine}").status_code == 409
    assert server.post(f"runs/{mine}/control", do="stop") == {"at": 5400}
    assert [server.get(f"runs/{id}")["status"] for id in (mine, yours)] == ["complete", "live"]
    assert server.api.post(f"runs/{mine}/control", json={"do": "play"}).status_code == 409
    server.api.post(f"runs/{yours}/control", json={"do": "play"})
    eventually(lambda: server.get(f"runs/{yours}")["status"] == "complete")


def test_an_edited_run_is_repeated_with_the_same_rows(server):
    id = server.run("starter", wait=False, paused=True, duration="3h")
    server.post(f"runs/{id}/control", do="step", length="10min")
    bad = server.api.post(f"runs/{id}/edits", json={"do": "remove_person", "name": "adda"})
    assert bad.status_code == 422 and 'Did you mean "ada"?' in bad.json()["message"]
    server.post(f"runs/{id}/edits", do="add_person", name="bo", at=[6.2, 2.2], script="roam();")
    server.post(f"runs/{id}/edits", do="fail_sensor", name="tv")
    server.post(f"runs/{id}/control", do="step", length="2h")
    for seconds, failing in ((500, []), (700, ["tv"])):
        assert server.get(f"runs/{id}/frame", at=seconds)["incidents"]["subject"] == failing
    assert "bo" in server.get(f"runs/{id}/frame")["people"]["name"]
    server.post(f"runs/{id}/control", do="stop")
    again = server.post("runs", repeat=id, wait=True)["id"]
    assert tables(server.folder / "runs" / again) == tables(server.folder / "runs" / id)


def test_a_crashed_worker_is_a_failed_run_and_an_ended_server_keeps_the_rows(tmp_path):
    (tmp_path / "doomed.py").write_text(PLUGIN)
    (tmp_path / "home.yaml").write_text(
        "duration: 1d\nplan: {map: '..'}\nsensors: {own: {type: doomed}}"
    )
    with Server(tmp_path, "--plugin", "doomed.py") as server:
        killed, left = (server.post("runs", scenario="home.yaml", paused=True)["id"] for _ in "ab")
        for id in (killed, left):
            server.post(f"runs/{id}/control", do="step", length="1min")
        os.kill(int(server.get(f"runs/{killed}/frame")["readings"]["value"][0]), signal.SIGKILL)
        eventually(lambda: server.get(f"runs/{killed}")["status"] != "live")
        status = server.get(f"runs/{killed}")
        assert status["status"] == "failed" and "SIGKILL" in status["cause"]
        assert server.get(f"runs/{left}")["status"] == "live"
    run = dwellsim.open_run(tmp_path / "runs" / left)
    assert (run.complete, run.readings.num_rows) == (False, 60 / 5)


def test_every_format_is_downloaded_as_the_command_exports_it(server, tmp_path):
    id = server.run("starter", duration="2h")
    run = dwellsim.open_run(server.folder / "runs" / id)
    for format in FORMATS:
        answer = server.api.get(f"runs/{id}/download/{format}")
        assert answer.content == export(run, format, tmp_path / format).read_bytes()
        assert answer.headers["content-disposition"].startswith("attachment")
    page = server.api.get(f"runs/{id}/download/report").text
    assert "<html" in page and "object_kind" not in page  # only a plug-in's tables are listed
    zipfile.ZipFile(io.BytesIO(server.api.get(f"runs/{id}/download/folder").content)).extractall()
    assert tables(id) == tables(run.path)


def test_the_incidents_that_a_casas_log_cannot_hold_are_a_download_of_their_own(server):
    plan = "plan: {rooms: {hall: {rect: [0, 0, 4, 3]}}}\n"
    mute = "sensors: {mute: {type: motion, room: hall, faults: [{type: dropout}]}}\n"
    (server.folder / "mute.yaml").write_text(plan + mute)
    id = server.post("runs", scenario="mute.yaml", duration="1min", wait=True)["id"]
    [row] = csv.DictReader(io.StringIO(server.api.get(f"runs/{id}/download/incidents").text))
    assert (row["kind"], row["subject"], row["family"]) == ("dropout", "mute", "fault")
    calm = server.run("starter", duration="1min")
    assert server.api.get(f"runs/{calm}/download/incidents").text.splitlines() == [",".join(row)]


def test_an_answer_as_json_is_cut_and_as_csv_is_whole_and_inert(server):
    path = f"runs/{server.run('starter', duration='1min')}/sql"
    asked = {"sql": "SELECT $1 AS said FROM range(1500)", "values": ["=1+1"]}
    answer = server.post(path, **asked)
    assert answer["more"] and answer["rows"] == [["=1+1"]] * 1000
    assert server.api.post(path, json=asked | {"format": "csv"}).text == "said\n" + "'=1+1\n" * 1500


@pytest.mark.parametrize("path", ["frame?at=-1", "frame?at=nan", "curve?measure=x", "download/x"])
def test_a_bad_question_gets_a_sentence(server, path):
    id = (server.get("runs") or [{"id": server.run("starter")}])[0]["id"]
    answer = server.api.get(f"runs/{id}/{path}")
    assert answer.is_client_error and answer.json()["message"].endswith(".")


def test_a_run_can_use_zigbee2mqtts_dialect(server, mosquitto):
    broker = mosquitto()
    peer = broker.peer("zigbee2mqtt/#")
    server.run("starter", mqtt=broker.url, zigbee2mqtt=True, duration="1s")
    eventually(lambda: len(peer.on("bridge/state")) == 2)
    assert '"state":"OFF"' in peer.on("zigbee2mqtt/bath_light")[0]


def test_a_run_in_lock_step_says_where_it_waits_for_a_program(server):
    id = server.run("starter", wait=False, mqtt="embedded:0", lockstep=True, lockstep_timeout_s=2)
    said = server.api.get(f"runs/{id}").json()["waits_for"]
    assert said.startswith("Waiting for a program") and "127.0.0.1:" in said
    eventually(lambda: not server.api.get(f"runs/{id}").json()["waits_for"])


def test_a_repeat_has_the_parameters_and_the_outside_messages_of_its_run(server, mosquitto):
    broker = mosquitto()
    choices = {"mqtt": f"mqtt://127.0.0.1:{broker.port}", "settings": {"pace": 1.5}, "speed": 1}
    id = server.run("starter", wait=False, **choices)
    publish.single(
        "dwellsim/starter/actuators/bath_light/set", "ON", 1, hostname="127.0.0.1", port=broker.port
    )
    eventually(lambda: "bath_light" in str(server.get(f"runs/{id}/frame").get("signals")))
    server.post(f"runs/{id}/control", do="stop")
    again = server.post("runs", repeat=id, wait=True)
    assert again["parameters"] == {"pace": 1.5}
    assert tables(server.folder / "runs" / again["id"]) == tables(server.folder / "runs" / id)
