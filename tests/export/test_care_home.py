"""Every layer at once, in the report and the exports."""

import csv
import json
import re

import pytest

import dwellsim
from dwellsim.export.formats import FORMATS, export
from dwellsim.export.report import report
from tests.homes import simulate
from tests.radio.test_alarms import ward


def rows_under(title, page):
    table = page.partition(f"<h2>{title}</h2>")[2].partition("</table>")[0]
    head, *rows = (re.findall("<t[hd]>(.*?)</t", row) for row in table.split("<tr>")[1:])
    return [dict(zip(head, row, strict=True)) for row in rows]


def seconds_in(cell):
    minutes, seconds = re.fullmatch(r".*, (?:(\d+)min ?)?(?:([\d.]+)s)?", cell).groups(0)
    return 60 * int(minutes) + float(seconds)


def test_the_report_and_the_exports_tell_of_a_fall_whose_alarm_is_held_up():
    settings = {"fall_at": "10min", "radio_cut": "2min"}
    run = dwellsim.run("care-home", settings=settings, duration="25min")
    began = run.sql("SELECT activity, agent, start_time FROM activities ORDER BY 3 DESC")
    began = {row["activity"]: row for row in began.to_pylist()}
    nurse, fell = began["attend"]["agent"], began["fall"]["start_time"]

    page = report(run).read_text(encoding="utf-8")
    (fall,) = rows_under("Falls", page)
    assert (fall["Who"], fall["Sensed by"]) == ("ada", "ada_pendant, 2.0s")
    assert 110 < seconds_in(fall["Alert"]) < 135  # the cut, and up to one wait to send again
    assert fall["Came"].startswith(nurse) and fall["Got up"].startswith(f"helped by {nurse}")
    # The report goes by positions. The script says by its own label when she has arrived.
    attends_s = (began["attend"]["start_time"] - fell).total_seconds()
    assert seconds_in(fall["Came"]) == pytest.approx(attends_s, abs=1.5)
    assert [row["Told"] for row in rows_under("Alert: fall_alarm", page)] == [nurse]
    assert "Who was not reached" not in page
    hoist = next(row for row in rows_under("Things", page) if row["Thing"] == "hoist")
    assert (hoist["By"], hoist["At the end"]) == (f"{nurse} 1", "in store")

    files = {name: export(run, name, name).read_text(encoding="utf-8") for name in FORMATS}
    assert all(
        "ada_pendant" in text for name, text in files.items() if name not in ("xes", "features")
    )
    alarms = [row["last:ada_pendant"] for row in csv.DictReader(files["windows"].splitlines())]
    assert (alarms[5], alarms[13], alarms[-1]) == ("0.0", "1.0", "0.0")
    handled = [
        (event["type"], event["relationships"][0]["objectId"])
        for event in json.loads(files["ocel"])["events"]
        if event["relationships"][-1]["objectId"] == "thing:hoist"
    ]
    assert handled == [("take", f"person:{nurse}"), ("put", f"person:{nurse}")]


def test_the_report_follows_a_late_alarm_a_removal_and_a_fall_outdoors():
    scenario = ward(outage="58s")  # Ada is down from 10 s to 40 s, and the hub is back at 68 s
    scenario["sensors"]["ada_pendant"]["faults"] = [{"type": "dropout", "lasts": "20s"}]
    scenario["people"]["ben"]["removed"] = "21s"
    scenario["people"]["cy"] = {"script": "leave(); wait(20); incident(fall) { wait(5); }"}
    ada, ben, cy = rows_under("Falls", report(simulate(scenario)).read_text(encoding="utf-8"))
    told = ada["Sensed by"], ada["Alert"], ada["Told"], ada["Got up"]
    assert told == ("ada_pendant, 10.0s", "help, 1min", "nurse0, 1min", "alone, 30.0s")
    assert (ben["Got up"], cy["Where"]) == ("removed, 10.0s", "outside")
