"""Folders with more in them than one log, and our own exports as logs."""

import gzip
from pathlib import Path

import pytest

import dwellsim
from dwellsim import InputError
from dwellsim.export.features import features_caveat
from dwellsim.runs.logs import read_logs
from dwellsim.runs.logs.label_owners import label_owners
from dwellsim.runs.logs.other_homes import OTHER_HOMES

LOG = "2025-03-24 06:00:01 M1 ON\n2025-03-24 06:30:02 M1 OFF\n"
LABELS = "start,end,activity\n2025-03-24 06:10,2025-03-24 06:20,Cooking\n"


def folder(files):
    Path("home").mkdir()
    for name, data in files.items():
        Path("home", name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return Path("home")


def rows(day, sensors, second=1):
    return "".join(
        f"2025-03-{day} {n // 60:02}:{n % 60:02}:0{second} M{sensors[n % len(sensors)]} ON\n"
        for n in range(200)
    )


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("others", [{"s.txt": LOG}, {}])
def test_a_file_in_another_encoding_is_refused_in_a_folder_too(encoding, others):
    with pytest.raises(InputError, match=r"labels: this is not UTF-8"):
        dwellsim.import_([folder({"labels": LABELS.encode(encoding), **others})], out="run")


def test_what_is_passed_over_in_a_folder_is_named_with_its_reason():
    files = {
        "s.txt": LOG,
        "s.txt.gz": gzip.compress(LOG.encode()),
        "s.txt.incidents.csv": "kind,family,subject,start_time,end_time,detail\n"
        "stuck,fault,M1,2025-03-24 06:10:00+00,2025-03-24 06:11:00+00,\n",
        "labels.xlsx": b"PK\x03\x04\0\0xl/",
        "plan.jpg": b"\xff\xd8\xff\xe0\0\x10JFIF\0",
    }
    log = read_logs([folder(files)])
    assert [each.name for each in log.files] == ["s.txt"] and not log.notes
    said = " ".join(log.account)
    assert all(each in said for each in ("packed copy", "incidents,", "spreadsheet", "plan.jpg"))
    assert read_logs(["home/s.txt", "home/s.txt.incidents.csv"]).readings.num_rows == 2


@pytest.mark.parametrize(
    ("second", "is_other"),
    [
        (rows(25, [1, 2, 3]), False),
        (rows(24, [1, 2, 3]), False),
        (rows(24, [4, 5, 6]), False),
        (rows(25, [1, 5, 6]), True),
        (rows(24, [1, 2, 3], second=2), True),
    ],
    ids=["next day", "repeated", "split by sensor", "other sensors", "other readings"],
)
def test_files_of_two_homes_get_a_note(second, is_other):
    log = read_logs([folder({"a.txt": rows(24, [1, 2, 3]), "b.txt": second})])
    assert any(note.startswith(OTHER_HOMES) for note in log.notes) == is_other


def test_the_export_of_a_corpus_is_not_one_home():
    with pytest.raises(InputError, match="several homes: home-00002"):
        read_logs([folder({f"home-0000{n}-casas.txt": LOG for n in (2, 6)})])


@pytest.mark.parametrize("kind", ["run", "batch", "corpus"])
def test_results_need_no_import(kind):
    with pytest.raises(InputError, match=f"this is a {kind}"):
        dwellsim.import_([folder({f"{kind}.json": "{}"})], out="out")


def test_exports_say_what_they_cannot_give():
    run = dwellsim.import_([folder({"s.txt": LOG})], out="run")
    assert "no activities" in features_caveat(run)
    with pytest.raises(InputError, match="only features"):
        run.export("csv", "x.parquet")
    assert not Path("x.parquet").exists()


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        ("otto_sleep otto_work otto_watch_tv bo_go_out", ["otto", "bo"]),
        ("mary_ann_sleep mary_ann_eat mary_ann_read guest_1_visit", ["mary_ann", "guest_1"]),
        ("take_shower take_medicine take_snack go_to_bed", []),
        ("morning_nap morning_shower morning_meds read", []),
    ],
)
def test_names_before_labels_are_told_from_verbs(labels, names):
    assert label_owners(labels.split()) == names


def test_casas_gives_back_the_people_their_sleep_and_their_time_out():
    day = (
        "activity(eat) { wander(10min); } activity(sleep) { goto(hall); wait(3h); } "
        "activity(work) { leave(); wait(4h); goto(hall); } activity(read) { wander(10min); } "
        "activity(work) { wander(30min); } leave();"
    )
    scenario = {
        "duration": "9h",
        "plan": {
            "rooms": {"hall": {"rect": [0, 0, 4, 3]}},
            "doors": {"front_door": {"at": [0, 1.5]}},
        },
        "sensors": {
            "hall_motion": {"type": "motion", "room": "hall"},
            "front_door_contact": {"type": "contact", "door": "front_door"},
        },
        "people": {"otto": {"script": day}, "bo": {"script": "leave();"}},
    }
    back = dwellsim.import_([dwellsim.run(scenario).export("casas", "log.txt")], out="back")
    found = back.sql(
        """SELECT agent, activity, category, round(epoch(end_time - start_time) / 3600) AS hours
        FROM activities WHERE activity IN ('sleep', 'work') ORDER BY start_time"""
    )
    assert [tuple(row.values())[:3] for row in found.to_pylist()] == [
        ("otto", "sleep", "sleep"),
        ("otto", "work", "out"),
        ("otto", "work", "work"),
    ]
    assert found["hours"].to_pylist()[:2] == [3, 4]
