"""Every export carries a run's anomalies, drift and faults, and OCEL its rooms and objects."""

import csv
import json
from pathlib import Path

import pm4py
import pytest
from lxml import etree
from typer.testing import CliRunner

import dwellsim
from dwellsim.cli.commands import app
from dwellsim.export.formats import export
from dwellsim.export.report import report
from dwellsim.runs.logs.importing import import_logs
from tests.export.test_care_home import rows_under
from tests.homes import HOME, flat, write

pytestmark = pytest.mark.filterwarnings("ignore:::pm4py")

# Ada wanders all the time, and has a dizzy spell from 60 s to 120 s. Bob's routine drifts.
TROUBLED = """
duration: 5min
plan:
  rooms: {hall: {rect: [0, 0, 4, 3]}, den: {rect: [4, 0, 4, 3]}}
  doors: {inner: {at: [4, 2]}}
  objects: {bed: {rect: [0, 0, 2, 1]}}
sensors:
  floor: {type: floor, room: hall, period: 1s}
  rug: {type: floor, room: den, period: 1s}
  air:
    type: temperature
    room: hall
    period: 30s
    phase: 0s
    on_change: false
    faults: [{type: bias, size: 2, at: 2min, lasts: 2min}, {type: stuck, at: 3min, lasts: 1min}]
  mute: {type: motion, room: hall, faults: [{type: dropout}]}
script: "macro(roam) { wander(rest); }"
routines:
  usual: {between: roam, activities: {nap: {start: 14:00, lasts: 1h}}}
  late: {between: roam, activities: {nap: {start: 16:00, lasts: 1h}}}
people:
  ada:
    at: [3, 2]
    script: |
      activity(read) { during(60) { roam(); } }
      activity(clean) { incident("=<dizzy>") { during(60) { roam(); } } during(180) { roam(); } }
  bob: {at: [6, 2], routine: usual, drift: [{type: sudden, at: 0s, to: late}]}
"""
DIZZY = "=<dizzy>"
INCIDENTS = {
    (DIZZY, "anomaly", "ada"),
    ("sudden_drift", "drift", "bob"),
    ("bias", "fault", "air"),
    ("stuck", "fault", "air"),
    ("dropout", "fault", "mute"),
}
AIR_FAULTS = [None] * 4 + ["bias"] * 2 + ["bias; stuck"] * 2 + [None] * 2


@pytest.fixture(scope="module")
def troubled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("troubled")
    return dwellsim.run(write(folder / "home.yaml", TROUBLED), out=folder / "run")


def table_in(path):
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8").splitlines()))


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_a_reading_has_its_causes_anomaly_and_drift_and_its_sensors_faults(troubled, format):
    file = export(troubled, format, "out")
    if format == "csv":
        rows = [{k: v.removeprefix("'") or None for k, v in r.items()} for r in table_in(file)]
    else:
        rows = list(map(json.loads, file.read_text(encoding="utf-8").splitlines()))
    air = [row for row in rows if row["sensor"] == "air"]
    assert [row["fault"] for row in air] == AIR_FAULTS
    assert air[0]["incidents"] == "dropout; sudden_drift"
    assert air[2]["incidents"] == f"{DIZZY}; dropout; sudden_drift"
    found = {(r["cause"], r["time"][14:16], r["anomaly"], r["drift"]) for r in rows if r["cause"]}
    assert found == {
        *(("ada", f"0{n}", DIZZY if n == 1 else None, None) for n in range(5)),
        *(("bob", f"0{n}", None, "sudden_drift") for n in range(5)),
    }


def test_a_window_has_each_persons_drift_and_each_faulty_sensors_fault(troubled):
    found = troubled.windows("1min").to_pydict()
    assert found["incident:ada"] == ["none", DIZZY, "none", "none", "none"]
    assert found["category:ada"] == ["leisure"] + ["chores"] * 4
    assert (found["drift:ada"], found["drift:bob"]) == (["none"] * 5, ["sudden_drift"] * 5)
    assert found["fault:air"] == ["none", "none", "bias", "stuck", "none"]
    assert found["fault:mute"] == ["dropout"] * 5 and "fault:floor" not in found
    assert found["incidents"][3] == "bias; dropout; stuck; sudden_drift"
    assert list(table_in(export(troubled, "windows", "out"))[0]) == list(found)


@pytest.mark.parametrize("format", ["casas", "linac"])
def test_a_format_of_another_tool_has_the_incidents_beside_it(troubled, format):
    arguments = ["export", str(troubled.path), "--format", format, "--out", "log.txt"]
    printed = CliRunner().invoke(app, arguments).output
    assert printed.splitlines() == ["Wrote log.txt", "Wrote log.txt.incidents.csv"]
    rows = table_in("log.txt.incidents.csv")
    assert {(r["kind"].removeprefix("'"), r["family"], r["subject"]) for r in rows} == INCIDENTS
    assert f"'{DIZZY}" in [row["kind"] for row in rows]
    assert "dropout" not in Path("log.txt").read_text()


def test_the_file_of_incidents_overwrites_nothing_and_is_not_made_without_any(troubled):
    write("log.incidents.csv", "mine")
    with pytest.raises(dwellsim.InputError, match="exists"):
        export(troubled, "casas", "log")
    assert [path.name for path in Path().iterdir()] == ["log.incidents.csv"]
    assert Path("log.incidents.csv").read_text() == "mine"
    export(dwellsim.run(flat()), "casas", "calm")
    assert not Path("calm.incidents.csv").exists()


def test_xes_lists_the_incidents_and_marks_the_events_that_they_touch(troubled):
    file = export(troubled, "xes", "log.xes", events="both")
    listed = etree.parse(file).findall("{*}list/{*}values/{*}string")
    found = {(each.get("value"), each[0].get("value"), each[1].get("value")) for each in listed}
    assert found == INCIDENTS
    log = pm4py.read_xes(str(file))
    log = log.astype(object).where(log.notna(), None)
    assert log[log["concept:name"] == "air temperature"]["fault"].tolist() == AIR_FAULTS
    done = log[log["depth"].notna()][["concept:name", "category", "anomaly", "drift"]]
    assert set(map(tuple, done.to_numpy())) == {
        ("read", "leisure", None, None),
        ("clean", "chores", DIZZY, None),
        ("roam", "other", None, "sudden_drift"),
    }


def test_in_xes_the_start_and_end_of_an_activity_share_an_instance_of_their_own():
    run = dwellsim.run(flat("repeat(2) { activity(a) { activity(a) { wait(5); } wait(2); } }"))
    log = pm4py.read_xes(str(export(run, "xes", "log.xes")))
    times = log.groupby("concept:instance")["time:timestamp"]
    assert times.size().tolist() == [2] * 4
    assert (times.max() - times.min()).dt.total_seconds().tolist() == [7, 5, 7, 5]


def test_in_ocel_each_incident_is_an_event_of_its_subject(troubled):
    log = pm4py.read_ocel2_json(str(export(troubled, "ocel", "log.json", events="activities")))
    ties = log.relations[log.relations["ocel:qualifier"] == "subject"]
    assert set(zip(ties["ocel:activity"], ties["ocel:oid"], strict=True)) == {
        (f"{kind} incident", f"{'sensor' if family == 'fault' else 'person'}:{subject}")
        for kind, family, subject in INCIDENTS
    }


def test_ocel_ties_activities_and_readings_to_rooms_and_objects():
    script = """activity(sleep) { wait(90min); }
        activity(cook) { switch_on(stove); wait(10min); switch_off(stove);
            goto(toilet); wait(3min); }
        activity(work) { leave(); wait(1h); come_home(); }"""
    file = export(dwellsim.run(flat(script, HOME)), "ocel", "log.json")
    log = pm4py.read_ocel2_json(str(file))

    def ties(activity):
        own = log.relations[log.relations["ocel:activity"] == activity]
        return dict(zip(own["ocel:oid"], own["ocel:qualifier"], strict=True))

    actor = {"person:ada": "actor"}
    assert ties("sleep") == actor | {"room:living": "location", "object:bed": "at"}
    assert ties("cook") == actor | {
        "room:living": "location",
        "room:bath": "visited",
        "object:stove": "used",
        "object:toilet": "at",
    }
    assert ties("work") == actor | {"object:way_out": "used"}
    assert ties("contact reading") == {
        "sensor:front": "source",
        "person:ada": "cause",
        "room:living": "location",
        "object:way_out": "on",
    }
    objects = log.objects.set_index("ocel:oid")
    assert (objects["kind"]["room:bath"], objects["role"]["person:ada"]) == ("bathroom", "resident")
    assert ["object:toilet", "room:bath", "location"] in log.o2o.to_numpy().tolist()


def test_the_report_has_the_time_by_category():
    script = "activity(sleep) { wait(6h); activity(toilet) { wait(30min); } wait(2h); } wait(3h);"
    run = dwellsim.run(flat(script), duration="2d")
    assert rows_under("Time by category", report(run).read_text(encoding="utf-8")) == [
        {"Person": "ada", "sleep": "4.0", "hygiene": "0.2", "no label": "19.8"}
    ]


def test_a_log_and_its_twin_spell_no_label_alike():
    script = """repeat(3) { wait_until(12:00); activity(Cook) { goto(stove); wander(1h); }
        goto(toilet); wander(2h);
        activity(unlabelled) { leave(); wait(5h); come_home(); } goto(bed); }"""
    real = dwellsim.run(flat(script, HOME))
    log = import_logs([export(real, "casas", "real.txt")], "log", plan="home.yaml")
    twin = dwellsim.run(dwellsim.learn(log, plan="home.yaml").scenario, duration="3d")
    for run in (log, twin):
        windows = run.windows("10min").to_pydict()
        assert set(windows["activity:ada"]) == set(windows["step:ada"]) == {"Cook", "none"}
        assert set(run.activities["activity"].to_pylist()) == {"Cook"}
        rows = table_in(export(run, "csv", f"{run.path.name}.csv"))
        assert {row["activity"].removeprefix("ada_") for row in rows} == {"Cook", ""}


@pytest.mark.parametrize("marks", [("", ""), (" begin", " end")])
def test_the_unlabelled_time_of_an_earlier_twins_export_is_imported_as_no_activity(marks):
    text = "".join(f"2025-03-04 06:0{n} M1 ON unlabelled{m}\n" for n, m in enumerate(marks))
    assert import_logs([write("log.txt", text)], "run").activities.num_rows == 0
