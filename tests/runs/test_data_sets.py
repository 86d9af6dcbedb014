"""The forms in which the field's data sets are written. The small files here are made up."""

import gzip
import io
import zipfile
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import groupby, pairwise, permutations
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dwellsim
from dwellsim import InputError
from dwellsim.runs.logs import read_logs
from tests.homes import write
from tests.needs import samples

TWO_NAMES = """\
2011-06-15 07:00:00.5 Bedroom Bedroom ON Sleep
2011-06-15 07:00:01 Bedroom Bedroom ON Sleep
2011-06-15 07:00:02 Bedroom Bedroom OFF Sleep
2011-06-15 07:01:00 LoungeChair LivingRoom ON Other_Activity
2011-06-15 07:02:00 Kitchen Sink ON Cook_Breakfast
2011-06-15 07:03:00 Bathroom Sink ON Toilet
2011-06-15 07:04:00 OutsideDoor Entry ON Leave_Home
2011-06-15 07:05:00 OutsideDoor GarageDoor OPEN Leave_Home
2011-06-15 08:00:00 Kitchen KitchenLight ON Other_Activity
2011-06-15 09:00:00 OutsideDoor GarageDoor CLOSE Enter_Home
"""
KASTEREN_SENSORS = """\
Start time: Time sensor started firing
ID: sensor id (see list below)

Sensor IDs are:
    [ 1]    'Microwave'
    [ 5]    'Hall-Toilet door'
    [12]    'Frontdoor'
    [14]    'ToiletFlush'
    [16]    'PIR slaapkamer'

Start time          \tEnd time            \tID\tVal
--------------------\t--------------------\t--\t---
25-Feb-2008 07:00:00\t25-Feb-2008 07:00:10\t5\t1
25-Feb-2008 07:00:05\t25-Feb-2008 07:00:05\t14\t1
25-Feb-2008 07:30:00\t25-Feb-2008 07:31:00\t1\t1
25-Feb-2008 07:40:00\t25-Feb-2008 07:40:02\t16\t1
25-Feb-2008 08:00:00\t25-Feb-2008 08:00:04\t12\t1
Length: 5
"""
KASTEREN_LABELS = """\
activity id list:
1: 'leave house'
10:'go to bed'

Start time          \tEnd time            \tID
--------------------\t--------------------\t--
25-Feb-2008 00:20:00\t25-Feb-2008 06:59:00\t10
25-Feb-2008 08:00:00\t25-Feb-2008 17:00:30\t1
"""
ORDONEZ_SENSORS = """\
Start time          \tEnd time            \tLocation\tType\t\tPlace
--------------------\t--------------------\t--------\t--------\t-----
2011-11-28 02:00:00\t2011-11-28 10:00:00\t\tBed\t\tPressure\tBedroom
2011-11-28 10:01:00 \t\t2011-11-28 10:01:03\t\tDoor\t\tPIR\t\t\tBedroom
2011-11-28 10:02:00\t2011-11-28 10:02:03\t\tDoor\t\tPIR\t\t\tKitchen
2011-11-28 10:09:00\t2011-11-28 10:03:00\t\tToaster\t\tElectric\tKitchen
2011-11-28 11:00:00\t2011-11-28 11:00:05\t\tMaindoor\tMagnetic\tEntrance"""
ORDONEZ_LABELS = """\
Start time          \tEnd time            \tActivity\t
--------------------\t--------------------\t--------
2011-11-28 02:00:00\t\t2011-11-28 10:00:00\t\tSleeping\t\t
2011-11-28 10:05:00 \t2011-11-28 10:55:00\t\tSpare_Time/TV
"""
ARAS_README = """\
* Each day starts from 00:00:00 to 23:59:59
SENSOR EXPLANATIONS (In column order)
Column\tSensor ID\tSensor Type\t\t\tPlace
1\t\tco3\t\t\tContact Sensor\t\tHouse Door
2\t\tpr3\t\t\tPressure Mat\t\tBed
3\t\tso2\t\t\tSonar Distance\t\tKitchen
4\t\tph1\t\t\tPhotocell\t\t\tFridge
5\t\tdi2\t\t\tDistance\t\t\tTap

ACTIVITY EXPLANATIONS
ID\tACTIVITY
2\tGoing Out
11\tSleeping
12\tWatching TV"""


def rows(table, *columns):
    return [tuple(row.values()) for row in table.select(columns).to_pylist()]


def readings(log):
    found = rows(log.readings, "time", "sensor", "text", "value")
    return [(f"{time:%X}", sensor, text or value) for time, sensor, text, value in found]


def doings(log):
    found = rows(log.activities, "activity", "category", "start_time", "end_time")
    return [(label, category, f"{start:%X}", f"{end:%X}") for label, category, start, end in found]


def places(log):
    return {
        name: (kind, log.places[name].room, log.places[name].room_kind, log.places[name].on_exit)
        for name, kind in log.sensors.items()
    }


def bare(text):
    return "".join(line for line in text.splitlines(True) if line[:2] == "25")


def test_casas_with_two_names_has_rooms_and_the_time_away():
    log = read_logs([write("data", TWO_NAMES)])
    assert [text for *_, text in readings(log)] == [
        row.split()[4] for row in TWO_NAMES.splitlines()
    ]
    assert places(log) == {
        "Bedroom": ("motion", "Bedroom", "bedroom", False),
        "LivingRoom": ("motion", "LivingRoom", "living", False),
        "Sink_Kitchen": ("motion", "Kitchen", "kitchen", False),
        "Sink_Bathroom": ("motion", "Bathroom", "bathroom", False),
        "Entry": ("motion", "Entry", "hall", False),
        "GarageDoor": ("contact", "Entry", "hall", True),
        "KitchenLight": ("light", "Kitchen", "kitchen", False),
    }
    assert doings(log)[3:] == [
        ("Leave_Home", "out", "07:04:00", "07:05:00"),
        ("out", "out", "07:05:00", "09:00:00"),
        ("Enter_Home", "out", "09:00:00", "09:00:00"),
    ]


def test_a_leaving_with_another_label_before_the_return_makes_no_outing():
    log = read_logs([write("data", TWO_NAMES.replace("Light ON Other_Activity", "Light ON Cook"))])
    assert "out" not in log.activities["activity"].to_pylist()
    assert "1 leaving" in log.account[-1]


def test_in_a_converted_set_a_sensor_is_on_what_it_is_named_after():
    names = ["Kitchen Cabinet", "Foyer Door", "Office/study Light_switch", "Kitchen 126"]
    text = "".join(
        f"2003-03-27 06:{n:02}:{s:02} {name} {'OFF' if s % 2 else 'ON'} Preparing_lunch\n"
        for n, name in enumerate(names)
        for s in range(30)
    )
    found = places(read_logs([write("mit", text)]))
    assert found["Cabinet"] == ("contact", "Kitchen", "kitchen", False)
    assert found["Door"] == ("contact", "Foyer", "hall", True)
    assert found["Light_switch"] == ("light", "Office/study", "study", False)
    assert found["126"][1] == "Kitchen"


def test_a_raw_casas_row_has_a_code_two_names_and_a_kind_of_device():
    text = """\
2012-07-20 10:38:54.5\tD002\tOutsideDoor\tFrontDoor\tOPEN\tControl4-Door\tStep_Out
2012-07-20 10:38:55\tLS001\tIgnore\tIgnore\t27\tControl4-LightSensor\tStep_Out
2012-07-20 10:38:59\tM008\tLoungeChair\tLivingRoom\tON\tControl4-Motion\tWatch_TV
"""
    log = read_logs([write("hh.txt", text)])
    assert places(log) == {
        "D002": ("contact", "hall", "hall", True),
        "LS001": ("illuminance", None, None, False),
        "M008": ("motion", "LivingRoom", "living", False),
    }
    assert [label for label, *_ in doings(log)] == ["Step_Out", "Watch_TV"]


def test_kasterens_files_are_explained_by_the_keys_above_their_rows():
    log = read_logs([write("b.txt", KASTEREN_LABELS), write("a.txt", KASTEREN_SENSORS)])
    assert readings(log)[:4] == [
        ("07:00:00", "Hall-Toilet_door", "OPEN"),
        ("07:00:05", "ToiletFlush", "ON"),
        ("07:00:05", "ToiletFlush", "OFF"),
        ("07:00:10", "Hall-Toilet_door", "CLOSED"),
    ]
    assert places(log) == {
        "Frontdoor": ("contact", "hall", "hall", True),
        "Hall-Toilet_door": ("contact", "toilet", "bathroom", False),
        "Microwave": ("contact", "kitchen", "kitchen", False),
        "PIR_slaapkamer": ("motion", "bedroom", "bedroom", False),
        "ToiletFlush": ("switch", "toilet", "bathroom", False),
    }
    assert doings(log) == [
        ("go to bed", "sleep", "00:20:00", "06:59:00"),
        ("leave house", "out", "08:00:00", "17:00:30"),
    ]
    assert not log.notes


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("wasbak boven, flush", ("switch", "bathroom", "basin")),
        ("gootsteen float", ("switch", "kitchen", "sink")),
        ("kastje pannen, reed", ("contact", "kitchen", "cabinet")),
        ("mat bank, huiskamer", ("pressure", "living", "sofa")),
        ("raam", ("contact", None, "window")),
    ],
)
def test_a_dutch_key_gives_a_type_a_kind_of_room_and_an_object(entry, expected):
    text = f"[3] '{entry}'\n25-Feb-2008 07:00:00 25-Feb-2008 07:00:10 3 1\n"
    log = read_logs([write("a", text)])
    (kind,), (place,) = log.sensors.values(), log.places.values()
    assert (kind, place.room_kind, place.object_kind) == expected


def test_files_with_no_heading_take_keys_from_other_files_in_any_order():
    files = [write("a", bare(KASTEREN_SENSORS)), write("b", bare(KASTEREN_LABELS))]
    files.append(write("c", "1 Oven Kitchen\n5 Door Toilet_Room\n12 Door Hall\n14 Bed Bedroom\n"))
    files.append(write("d", "1 LeaveHouse\n10 GoToBed (twice)\n"))
    for order in list(permutations(files))[::5]:
        log = read_logs(order)
        assert list(log.sensors) == ["16", "Bed", "Door_12", "Door_5", "Oven"]
        assert log.places["Door_5"].room == "Toilet_Room"
        assert [label for label, *_ in doings(log)] == ["GoToBed", "LeaveHouse"]
        assert any(note.startswith("Ids that no key") and '"16"' in note for note in log.notes)


def test_the_summary_says_what_is_open_and_the_users_tables_settle_it():
    files = [write("a", bare(KASTEREN_SENSORS)), write("b", bare(KASTEREN_LABELS))]
    said = "\n".join(dwellsim.import_(files, "open").notes())
    assert "Sensors with no room: 1, 12, 14, 16, 5\n" in said and "sensor,room" in said
    assert "Labels with the category other: 1, 10\n" in said and "label,category" in said

    table = (
        "Sensor;Room;Type;Object;On exit\n12;Hall;contact;;yes\n05;WC;PIR\n1;galley;;oven\n9;x\n"
    )
    files += [write("r.csv", table), write("l.csv", "label,category\n1,Out\n10,sleep\n")]
    run = dwellsim.import_(files, "settled")
    columns = "sensor", "type", "room", "room_kind", "object", "object_kind", "on_exit"
    assert set(rows(run.table("sensors"), *columns)) > {
        ("12", "contact", "Hall", "hall", None, None, True),
        ("5", "motion", "WC", "bathroom", None, None, False),
        ("1", "contact", "galley", "kitchen", "oven", "oven", False),
    }
    assert run.activities["category"].to_pylist() == ["sleep", "out"]
    assert rows(run.table("people"), "agent", "role") == [("resident", "resident")]
    assert (f"{run.start:%X}", f"{run.end:%X}") == ("00:20:00", "17:01:00")
    said = "\n".join(run.notes())
    assert "no room: 14, 16\n" in said and 'r.csv:5: "9"' in said and "category other" not in said


def test_ordonez_is_read_gzipped_from_its_folder_and_a_backward_row_is_counted():
    write("home/OrdonezA_ADLs.txt", ORDONEZ_LABELS)
    write("home/OrdonezA_Description.txt", "Number of sensors: 12 sensors\n")
    Path("home/OrdonezA_Sensors.txt.gz").write_bytes(gzip.compress(ORDONEZ_SENSORS.encode()))
    write("home/about.json", '{"made": "2011-11-28 02:00:00"}')
    write("home/plan.yaml", "name: flat\nstart: 2011-11-28 02:00\nduration: 1d\n")
    log = read_logs(["home"])
    assert places(log) == {
        "Bed": ("pressure", "Bedroom", "bedroom", False),
        "Door_Bedroom": ("motion", "Bedroom", "bedroom", False),
        "Door_Kitchen": ("motion", "Kitchen", "kitchen", False),
        "Maindoor": ("contact", "Entrance", "hall", True),
    }
    assert [category for _, category, *_ in doings(log)] == ["sleep", "leisure"]
    assert any(line.endswith("8 readings from 5 rows, less 1 left out.") for line in log.account)
    assert "end before they start" in log.notes[0] and "txt.gz:6:" in log.notes[0]
    assert read_logs(sorted(Path("home").glob("Ordonez*"))).readings == log.readings
    assert dwellsim.compare("home", "home").notes


def test_aras_days_follow_their_numbers_and_an_activity_goes_on_over_midnight():
    write("b/README", ARAS_README)
    write("b/DAY_10.txt", "0 0 0 0 0 12 2\n" * 60)
    write("b/DAY_2.txt", "0 1 0 0 0 11 2\n" * 3_600 + "1 0 0 0 0 2 2\n" * 82_800)
    write("b/DAY_1.txt", "0 0 0 0 0 12 2\n" * 82_800 + "0 1 0 0 0 11 2\n" * 3_600)
    log = read_logs(sorted(Path("b").glob("DAY*")))
    spans = rows(log.activities, "agent", "activity", "start_time", "end_time")
    assert [(who, what, f"{a:%d %H}", f"{b:%d %H:%M}") for who, what, a, b in spans] == [
        ("R2", "Going Out", "01 00", "03 00:00"),
        ("R1", "Watching TV", "01 00", "01 23:00"),
        ("R1", "Sleeping", "01 23", "02 01:00"),
        ("R1", "Going Out", "02 01", "03 00:00"),
        ("R1", "Watching TV", "10 00", "10 00:01"),
        ("R2", "Going Out", "10 00", "10 00:01"),
    ]
    changes = [("23:00:00", "pr3", "ON"), ("01:00:00", "co3", "OPEN"), ("01:00:00", "pr3", "OFF")]
    assert readings(log)[5:-5] == changes
    assert places(log)["co3"] == ("contact", "hall", "hall", True)
    assert places(log)["ph1"] == ("contact", "Kitchen", "kitchen", False)
    assert "Monday 2001-01-01" in "".join(log.account)


def test_aras_with_no_readme_has_its_usual_activities_and_a_damaged_row_keeps_its_second():
    text = "0 " * 20 + "11 11\n" + "0 0\n" + "1 " * 20 + "14 11\n"
    log = read_logs([write("DAY_1.txt", text)])
    assert doings(log)[1:] == [
        ("Sleeping", "sleep", "00:00:00", "00:00:02"),
        ("Having Shower", "hygiene", "00:00:02", "00:00:03"),
    ]
    assert "DAY_1.txt:2:" in "".join(log.notes) and "README" in "".join(log.notes)


def test_a_column_for_each_sensor_gives_every_number_and_each_change_of_state():
    text = """\
date,time,hall_motion,front_door,kitchen_temperature,activity
2025-03-24,06:00:00,0,closed,20.5,Breakfast
2025-03-24,06:01:00,1,closed,20.5,Breakfast
2025-03-24,06:02:00,1,open,21 °C,
2025-03-24,06:03:00,0,,
"""
    log = read_logs([write("wide.csv", text)])
    assert readings(log) == [
        ("06:00:00", "hall_motion", 0),
        ("06:00:00", "front_door", "CLOSED"),
        ("06:00:00", "kitchen_temperature", 20.5),
        ("06:01:00", "hall_motion", 1),
        ("06:01:00", "kitchen_temperature", 20.5),
        ("06:02:00", "front_door", "OPEN"),
        ("06:03:00", "hall_motion", 0),
    ]
    assert doings(log) == [("Breakfast", "meal", "06:00:00", "06:02:00")]
    assert places(log)["front_door"] == ("contact", "hall", "hall", True)
    assert "wide.csv:4:" in log.notes[0] and "2 cells repeat" in log.account[-1]


def test_a_row_of_units_is_not_taken_for_the_headings():
    text = "Exported 2025-03-25 08:00\n,time,hall,bath\n,,°C,°C\n0,2025-03-24 06:00,20.5,21\n"
    log = read_logs([write("wide.csv", text)])
    assert readings(log) == [("06:00:00", "hall", 20.5), ("06:00:00", "bath", 21)]


HISTORY = """\
entity_id,state,last_changed
binary_sensor.main_bedroom_door,on,2025-03-24T06:00:00.000Z
binary_sensor.main_bedroom_door,unavailable,2025-03-24T07:00:00.000Z
binary_sensor.kitchen_back_door_contact,off,2025-03-24T06:00:00.000Z
light.living_room,on,2025-03-24T06:00:00.000Z
switch.kettle,unknown,2025-03-24T06:00:00.000Z
"""


@pytest.mark.parametrize(
    "labels",
    [
        "Activity,Resident,Start,End\nCooking,,2025-03-24T06:10:00Z,2025-03-24T07:20:00+01:00\n",
        "date;start;end;label\n24.03.2025;06:10;06:20;Cooking\n",
        "2025-03-24 06:10:00 2025-03-24 06:20:00 Cooking\n",
        "2025-03-24 06:10:00 Cooking begin\n2025-03-24 06:20:00 Cooking end\n",
        "time,activity\n2025-03-24 06:10:00,Cooking\n2025-03-24 06:20:00,\n",
    ],
)
def test_home_assistants_history_takes_labels_from_a_second_file(labels):
    log = read_logs([write("diary.txt", labels), write("history.csv", HISTORY)])
    assert doings(log) == [("Cooking", "meal", "06:10:00", "06:20:00")]
    assert log.readings.num_rows == 5 and not log.notes
    assert places(log) == {
        "binary_sensor.main_bedroom_door": ("contact", "main_bedroom", "bedroom", False),
        "binary_sensor.kitchen_back_door_contact": ("contact", "kitchen", "kitchen", True),
        "light.living_room": ("light", "living_room", "living", False),
        "switch.kettle": ("switch", "kitchen", "kitchen", False),
    }


def zipped(name, text):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(name, text)
    return data.getvalue()


REFUSALS = {
    "labels alone": ({"a": KASTEREN_LABELS}, "a: this has activities, and no file has readings"),
    "a key alone": ({"README": ARAS_README}, "README: this looks like a key to ids"),
    "two homes": ({"a": KASTEREN_LABELS, "b": ORDONEZ_SENSORS}, "a: .* of the same home"),
    "no dates": ({"a": KASTEREN_SENSORS.replace("Feb", "Fev")}, "a:13: .* Kasteren's or Ord"),
    "one day twice": ({f"{h}/DAY_1": "0 0 0 0 0 1 1\n" for h in "ab"}, "day 1 of ARAS, and so is"),
    "another key": ({"DAY_1": "0 " * 20 + "1 1", "README": ARAS_README}, "20 sensors, .* has 5"),
    "no headings": ({"a": "2025-03-24 06:00,0,1,20.5\n"}, "a:1: .* a column for each sensor"),
    "cut short": ({"a.gz": gzip.compress(TWO_NAMES.encode())[:-20]}, "a.gz: .* damaged"),
    "MATLAB": ({"a.mat": b"MATLAB 5.0 MAT-file\0"}, "a.mat: this looks like a MATLAB file"),
    "Excel": ({"a.xlsx": zipped("xl/workbook.xml", "")}, "a.xlsx: .* a spreadsheet"),
    "zip": ({"a.zip": zipped("OrdonezA_ADLs.txt", ORDONEZ_LABELS)}, "a.zip: .* [Uu]npack"),
    "MIT": ({"a.csv": "Bathing,4/1/2003,20:41:35,21:32:50\n100,68\n"}, "MIT's own form"),
    "category": ({"a": TWO_NAMES, "b": "label,category\nSleep,slep"}, 'b:2: .* mean "sleep"'),
    "type": ({"a": TWO_NAMES, "b": "sensor,type\nEntry,motoin"}, 'b:2: .* mean "motion"'),
    "two rooms": ({"a": TWO_NAMES, "b": "sensor,room\nEntry,a\nentry,b"}, "b:3: b:2 says"),
}


@pytest.mark.parametrize(("files", "message"), REFUSALS.values(), ids=REFUSALS)
def test_a_refusal_names_the_likely_format_or_the_cause_and_leaves_nothing(files, message):
    for name, content in files.items():
        write(name, "").write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(InputError, match=message):
        dwellsim.import_(list(files), "out")
    assert not Path("out").exists()


def test_a_folder_of_several_homes_is_refused():
    for name in ("A_Sensors", "B_Sensors", "A_ADLs"):
        write(f"sets/uci/{name}.txt", ORDONEZ_SENSORS)
    for folder, message in (
        ("sets", "one of the folders in it: uci"),
        ("sets/uci", "several homes"),
    ):
        with pytest.raises(InputError, match=message):
            dwellsim.import_([folder], "out")


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.integers(0, 10**5), st.integers(0, 99), st.integers(1, 3)), min_size=1),
    st.sampled_from(["%d-%b-%Y %X", "%Y-%m-%dT%XZ", "%b %d, %Y %I:%M:%S %p", "%Y/%m/%d %X.%f"]),
    st.sampled_from(["\t", " ", " \t\t", ",", "; "]),
)
def test_each_interval_gives_an_on_at_its_start_and_an_off_at_its_end(intervals, form, separator):
    zero, lines, expected = datetime(2008, 2, 25, tzinfo=UTC), [], Counter()
    for start, length, sensor in intervals:
        edges = [zero + timedelta(seconds=start + each) for each in (0, length)]
        lines.append(separator.join([*(f"{edge:{form}}" for edge in edges), str(sensor)]))
        expected.update(zip(edges, [str(sensor)] * 2, ["ON", "OFF"], strict=True))
    log = read_logs([write("sensors.txt", "\n".join(lines))])
    assert Counter(rows(log.readings, "time", "sensor", "text")) == expected


def dated_rows(file):
    lines = file.read_text().splitlines()
    return [line.split() for line in lines if line[:1].isdigit() and "-" in line[:5]]


@pytest.mark.parametrize(
    ("home", "sensors", "labels"),
    [("kasteren-c", "sensorStr*", "activityStr*"), ("ordonez-b", "*Sensors*", "*ADLs*")],
)
def test_all_rows_of_the_real_sets_of_intervals_are_read(home, sensors, labels):
    folder = samples("homes") / home
    log = read_logs([folder])
    switchings, episodes = (dated_rows(next(folder.glob(name))) for name in (sensors, labels))
    per_sensor = Counter(tuple(row[4:]) for row in switchings).values()
    counts = Counter(log.readings["sensor"].to_pylist()).values()
    assert sorted(counts) == sorted(2 * count for count in per_sensor)
    per_label = Counter(log.activities["activity"].to_pylist()).values()
    assert sorted(per_label) == sorted(Counter(row[4] for row in episodes).values())
    assert "other" not in log.activities["category"].to_pylist()
    assert all(place.room for place in log.places.values())
    assert sum(place.on_exit for place in log.places.values()) == 1


def test_all_rows_and_labels_of_the_real_casas_set_are_read():
    folder = samples("homes") / "casas-al"
    log, written = read_logs([folder]), dated_rows(folder / "data")
    assert rows(log.readings, "sensor", "text") == [tuple(row[3:5]) for row in written]
    spells = Counter(label for label, _ in groupby(row[5] for row in written))
    named = (row[5] for row in written if row[5] != "Other_Activity")
    spells["out"] = list(pairwise(named)).count(("Leave_Home", "Enter_Home"))
    del spells["Other_Activity"]
    assert Counter(log.activities["activity"].to_pylist()) == spells


def test_the_real_aras_day_has_each_change_and_labels_every_second():
    folder = samples("homes") / "aras-a"
    log = read_logs([folder])
    lines = gzip.decompress((folder / "DAY_1.txt.gz").read_bytes()).splitlines()
    columns = zip(*(line.split() for line, _ in groupby(lines)), strict=True)
    spells = [len(list(groupby(column))) for column in columns]
    assert (log.readings.num_rows, log.activities.num_rows) == (sum(spells[:20]), sum(spells[20:]))
    lengths = (end - start for start, end in rows(log.activities, "start_time", "end_time"))
    assert sum(lengths, timedelta()) == timedelta(days=2)
