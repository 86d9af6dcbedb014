import csv
import json
import re
from html.parser import HTMLParser
from pathlib import Path

import pm4py
import pytest

import dwellsim
from dwellsim.export.formats import FORMATS, export
from dwellsim.export.report import report
from tests.homes import HOME, corridor, flat, tiles

pytestmark = pytest.mark.filterwarnings("ignore:::pm4py")


@pytest.fixture(scope="module")
def week(tmp_path_factory):
    return dwellsim.run("apartment", duration="2d", out=tmp_path_factory.mktemp("week"))


@pytest.fixture
def small():
    script = """activity(go) { goto(2, 0); activity(sit) { wait(68); } goto(3, 0); } wait(59);
        goto(2, 0); wait(60);"""
    sensors = {
        "mat": {"type": "pressure", "tiles": tiles(2)},
        "tile": {"type": "floor", "tiles": tiles(1)},
    }
    return dwellsim.run(corridor(script, sensors), settings={"timezone": "Europe/Copenhagen"})


def lines(run, format, **options):
    return export(run, format, f"out.{format}", **options).read_text(encoding="utf-8").splitlines()


def test_csv_has_each_reading_with_its_cause_and_their_activity(small):
    found = [
        (r["sensor"], r["text"], r["cause"], r["activity"], r["step"])
        for r in csv.DictReader(lines(small, "csv"))
    ]
    assert found[1:] == [
        ("mat", "ON", "ada", "go", "go"),
        ("mat", "OFF", "ada", "go", "go"),
        ("mat", "ON", "ada", "", ""),
    ]


def test_every_reading_that_a_resident_causes_has_the_activity_that_covers_it(week):
    covering = week.sql("""SELECT sensor, seq, arg_min(activity, depth) AS a,
        arg_max(activity, depth) AS s FROM readings
        JOIN activities ON cause = agent AND start_time <= time AND time < end_time GROUP BY ALL""")
    exported = list(csv.DictReader(lines(week, "csv")))
    assert len(exported) == week.readings.num_rows
    labelled = {
        (r["sensor"], int(r["seq"]), r["activity"], r["step"]) for r in exported if r["cause"]
    }
    assert labelled == {tuple(row.values()) for row in covering.to_pylist()}


def test_windows_count_readings_carry_the_state_and_take_the_longest_label(small):
    assert lines(small, "windows") == [
        "start,hour,weekday,count:mat,count:tile,last:mat,last:tile,activity:ada,step:ada,"
        "incident:ada,category:ada,drift:ada,incidents",
        "2020-01-01 00:00:00+01:00,0.0,2,1,1,1.0,,go,sit,none,other,none,none",
        "2020-01-01 00:01:00+01:00,0.0167,2,1,0,0.0,,none,none,none,none,none,none",
        "2020-01-01 00:02:00+01:00,0.0333,2,1,0,1.0,,none,none,none,none,none,none",
    ]


def test_windows_lose_no_reading_however_they_are_cut(week, monkeypatch):
    whole = lines(week, "windows", window="10min")
    monkeypatch.setattr("dwellsim.export.windows._CELLS_AT_ONCE", 1_000)
    assert export(week, "windows", "cut.csv", window="10min").read_text().splitlines() == whole
    table = list(csv.DictReader(whole))
    assert len(table) == 288
    assert (
        sum(int(n) for row in table for key, n in row.items() if key.startswith("count:"))
        == week.readings.num_rows
    )


def test_casas_is_in_local_time_and_every_begin_has_its_end(week, small):
    assert lines(small, "casas")[1:3] == [
        "2020-01-01 00:00:01.500000 mat ON",
        "2020-01-01 00:01:10.500000 mat OFF go end",
    ]
    fields = [line.split() for line in export(week, "casas", "week.txt").read_text().splitlines()]
    assert len(fields) == week.readings.num_rows
    for person in ("ada", "ben"):
        marks = [line[4:] for line in fields if len(line) > 4 and line[4].startswith(person)]
        assert len(marks) > 40
        assert marks == [[name, mark] for name, _ in marks[::2] for mark in ("begin", "end")]


def test_jsonl_and_linac_have_a_line_for_each_reading(small):
    assert json.loads(lines(small, "jsonl")[1]) == {
        **dict.fromkeys(("time", "reported", "received"), "2019-12-31T23:00:01.500000+00:00"),
        "sensor": "mat",
        "seq": 0,
        "cause": "ada",
        "activity": "go",
        "step": "go",
        "category": "other",
        **dict.fromkeys(("anomaly", "drift", "fault", "incidents")),
        "values": {"pressure": "ON"},
    }
    assert lines(small, "linac")[0] == (
        '{"time":"2020-01-01T00:00:00.500000000","type":"FloorSensor","name":"tile",'
        '"state":{"pressurePosition":{"x":1,"y":0}}}'
    )


@pytest.mark.parametrize(
    ("options", "activities", "readings", "cases"),
    [
        ({}, 2, 0, 4),
        ({"lifecycle": "complete", "case": "person"}, 1, 0, 2),
        ({"events": "both", "case": "day"}, 2, 1, 2),
    ],
)
def test_pm4py_reads_every_event_of_the_xes(week, options, activities, readings, cases):
    log = pm4py.read_xes(str(export(week, "xes", "log.xes", **options)))
    assert len(log) == activities * week.activities.num_rows + readings * week.readings.num_rows
    assert log["case:concept:name"].nunique() == cases
    assert all(
        trace["time:timestamp"].is_monotonic_increasing
        for _, trace in log.groupby("case:concept:name")
    )
    assert log["time:timestamp"].max() == week.end


def test_pm4py_reads_every_event_of_the_ocel(week):
    log = pm4py.read_ocel2_json(str(export(week, "ocel", "log.json")))
    assert len(log.events) == week.activities.num_rows + week.summary["readings"]
    caused = week.readings.num_rows - week.readings["cause"].null_count
    ties = log.relations["ocel:qualifier"].value_counts()
    assert (ties["actor"] + ties["source"], ties["cause"]) == (len(log.events), caused)


def test_pm4py_finds_the_scripted_order():
    steps = "".join(
        f"activity({name}) {{ goto({name}); wait(exponential(9min)); }}"
        for name in ("shower", "stove", "bed")
    )
    run = dwellsim.run(flat(f"repeat(5) {{ wait_until(07:00); {steps} }}", HOME))
    log = pm4py.read_xes(str(export(run, "xes", "log.xes", lifecycle="complete")))
    assert str(pm4py.discover_process_tree_inductive(log)) == "->( 'shower', 'stove', 'bed' )"
    ocel = pm4py.read_ocel2_json(str(export(run, "ocel", "log.json", events="activities")))
    follows, _, _ = pm4py.discover_dfg(pm4py.ocel_flattening(ocel, "person"))
    assert follows == {("shower", "stove"): 5, ("stove", "bed"): 5, ("bed", "shower"): 4}


@pytest.fixture
def hostile():
    person = {"script": 'activity("=1+1") { activity("<b>") { goto(2, 0); } goto(0, 0); } wait(1);'}
    sensors = {
        "<b>$\\x$": {
            "type": "pressure",
            "tiles": tiles(1),
            "faults": [{"type": "stuck", "at": "4s"}],
        }
    }
    sensors["=1+1"] = {"type": "motion", "tiles": tiles(1)}
    scenario = corridor(None, sensors, **{"@<i>": person})
    return dwellsim.run(scenario, settings={"name": "<script>alert(1)</script>"})


@pytest.mark.parametrize("format", ["csv", "windows", "casas"])
def test_no_cell_of_a_table_is_a_formula(hostile, format):
    found = lines(hostile, format, **{"window": "1s"} if format == "windows" else {})
    cells = [
        cell
        for row in csv.reader(found, delimiter=" " if format == "casas" else ",")
        for cell in row
    ]
    assert "'=1+1" in cells
    assert not [cell for cell in cells if cell.startswith(("=", "+", "@"))]


def test_names_come_back_from_the_logs_as_they_were(hostile):
    assert set(pm4py.read_xes(str(export(hostile, "xes", "a.xes")))["concept:name"]) == {
        "=1+1",
        "<b>",
    }
    assert "<b>" in set(
        pm4py.read_ocel2_json(str(export(hostile, "ocel", "a.json"))).events["ocel:activity"]
    )
    assert json.loads(lines(hostile, "jsonl")[0])["cause"] == "@<i>"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text, self.addresses = [], "", []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_names_stay_text_in_the_report(hostile):
    page = Page(report(hostile))
    assert not {"b", "i", "script"} & set(page.tags)
    assert "<script>alert(1)</script>" in page.text
    assert "<b>$\\x$" in page.text


def test_the_report_holds_its_four_pictures_and_needs_nothing_else(week):
    addresses = Page(report(week, "week.html")).addresses
    assert [address.partition(",")[0] for address in addresses] == ["data:image/svg+xml;base64"] * 4


def test_an_empty_run_gives_a_report_and_every_export():
    run = dwellsim.run(corridor("wait(1);"), duration="0s")
    assert "No faults" in Page(report(run)).text
    assert [format for format in FORMATS if not export(run, format, format).is_file()] == []


@pytest.mark.parametrize(
    ("format", "options", "expected"),
    [
        ("cvs", {}, 'Did you mean "csv"?'),
        ("csv", {"window": "1min"}, "window=: the format csv does not take this option."),
        ("windows", {"window": "60"}, "needs a unit"),
        ("xes", {"case": "persons"}, 'Did you mean "person"?'),
    ],
)
def test_a_bad_option_is_refused(small, format, options, expected):
    with pytest.raises(dwellsim.InputError, match=re.escape(expected)):
        export(small, format, "out", **options)
    assert not Path("out").exists()


def test_nothing_but_a_report_is_overwritten(small):
    mine = Path("corridor.json").read_text()
    for write in (
        lambda: export(small, "csv", "corridor.json"),
        lambda: report(small, "corridor.json"),
    ):
        with pytest.raises(dwellsim.InputError, match="exists"):
            write()
    assert Path("corridor.json").read_text() == mine
    assert report(small) == report(small)


def test_the_last_action_of_an_activity_has_its_label():
    script = "activity(cook) { switch_on(stove); wait(9); switch_off(stove); }"
    script += "activity(rest) { wait(9); }"
    exported = csv.DictReader(lines(dwellsim.run(flat(script, HOME)), "csv"))
    assert [r["activity"] for r in exported if r["sensor"] == "stove_meter"] == ["", "cook", "cook"]


def test_an_anomaly_is_the_label_of_its_windows_and_is_marked_in_casas():
    person = {"routine": "retiree", "anomalies": [{"type": "night_wandering", "at": "2h"}]}
    run = dwellsim.run(flat(text=HOME), settings={"people.ada": person}, duration="3h")
    window = list(csv.DictReader(lines(run, "windows")))[135]
    assert window["activity:ada"] == window["incident:ada"] == "night_wandering"
    marks = [" ".join(line.split()[4:]) for line in lines(run, "casas") if len(line.split()) > 4]
    assert marks == ["sleep begin", "night_wandering begin", "night_wandering end", "sleep end"]
