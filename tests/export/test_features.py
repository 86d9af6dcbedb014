"""The export `features`, on a small log whose rows are worked out by hand."""

import csv
from datetime import datetime

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dwellsim
from dwellsim.export import features
from tests.homes import write

LOG = """\
2024-03-04 07:00:30 bed_pressure ON Sleep begin
2024-03-04 07:02:15 bed_pressure OFF Sleep end
2024-03-04 07:02:20 kitchen_motion ON Cook begin
2024-03-04 07:02:30 kitchen_motion ON
2024-03-04 07:03:00 kitchen_motion OFF
2024-03-04 07:03:30 fridge_contact OPEN
2024-03-04 07:03:45 fridge_contact OPEN
2024-03-04 07:03:50 kitchen_temperature 21.5
2024-03-04 07:05:10 fridge_contact CLOSE Cook end
2024-03-04 07:06:00 study_motion ON
2024-03-04 07:06:10 study_motion unavailable
2024-03-04 07:07:30 front_door OPEN
"""


def imported(text, name="real", **options):
    return dwellsim.import_(write(f"{name}.log", text), name, **options)


def test_each_minute_of_a_log_has_its_label_and_what_the_sensors_did_until_its_end():
    rows = imported(LOG, timezone="Asia/Tokyo").features().to_pydict()
    assert rows["start"] == [datetime(2024, 3, 4, 7, minute) for minute in range(8)]
    assert rows["clock:hour"][6] == pytest.approx(7.1) and set(rows["clock:weekday"]) == {0}
    assert rows["label"] == ["sleep", "sleep", "meal", "meal", "meal", "meal", None, None]
    # The second ON of a motion sensor counts. A contact that says OPEN again has not moved.
    assert rows["count_1min:kitchen"] == [0, 0, 2, 1, 0, 0, 0, 0]
    assert rows["count_5min:kitchen"] == [0, 0, 2, 3, 3, 3, 3, 1]
    assert rows["active:bedroom"] == [1, 1, 0, 0, 0, 0, 0, 0]
    assert rows["active:kitchen"] == [0, 0, 1, 0, 0, 0, 0, 0]
    assert rows["open:kitchen"] == [0, 0, 0, 1, 1, 0, 0, 0]
    assert rows["since:kitchen"] == [1440, 1440, 0.5, 0.5, 1.5, 2.5, 3.5, 4.5]
    assert rows["since:any"] == [0.5, 1.5, 0.5, 0.5, 1.5, 2.5, 1, 0.5]
    assert rows["latest:living"] == rows["count_1min:living"] == [0] * 6 + [1, 0]
    assert not any(rows["active:living"]) and not any(rows["count_30min:hall"])
    assert rows["latest:exit"] == rows["open:exit"] == [0] * 7 + [1]


def test_the_files_hold_the_table_however_it_is_cut_into_portions(monkeypatch):
    run = imported(LOG)
    whole = run.features().to_pandas()
    monkeypatch.setattr(features, "_ROWS_AT_ONCE", 2)
    assert pd.read_parquet(run.export("features", "f.parquet")).equals(whole)
    text = pd.read_csv(run.export("features", "f.csv"), parse_dates=["start"])
    assert list(text) == list(whole) and text.start.tolist() == whole.start.tolist()
    assert text.filter(like=":").to_numpy() == pytest.approx(whole.filter(like=":").to_numpy())


SENSORS = st.sampled_from(["kitchen_motion", "bed_pressure", "front_door"])
EVENTS = st.lists(st.tuples(st.integers(1, 200), SENSORS, st.booleans()), min_size=4, max_size=25)


@settings(max_examples=6)
@given(events=EVENTS)
def test_what_happens_later_changes_no_earlier_row(tmp_path_factory, events):
    second, lines, folder = 0, [], tmp_path_factory.mktemp("logs")
    for gap, sensor, active in [(0, "front_door", False), *events]:
        second += gap
        state = (("CLOSE", "OPEN") if sensor == "front_door" else ("OFF", "ON"))[active]
        lines.append(
            f"{pd.Timestamp('2024-03-04') + pd.Timedelta(seconds=second)} {sensor} {state}"
        )
    whole, start = (
        imported("\n".join(part), folder / name).features().to_pylist()
        for name, part in (("whole", lines), ("start", lines[: len(lines) // 2 + 1]))
    )
    assert whole[: len(start) - 1] == start[:-1]


def test_each_resident_has_a_row_for_each_minute_through_a_change_of_the_clock():
    settings = {"start": "2025-03-30 01:30", "timezone": "Europe/Copenhagen"}
    run = dwellsim.run("apartment", duration="1h", settings=settings)
    rows = run.features().to_pandas()
    assert rows.person.tolist() == ["ada", "ben"] * 60 and set(rows.residents) == {2}
    assert rows["clock:hour"].iloc[[58, 60]].tolist() == pytest.approx([1 + 59 / 60, 3], abs=1e-3)
    assert rows.label.mode().tolist() == ["sleep"] and rows["active:bedroom"].iloc[-1] == 1


def test_a_log_without_labels_or_rooms_has_rows_and_a_warning():
    run = imported("2024-03-04 07:00:00 M001 ON\n2024-03-04 07:01:30 M001 OFF\n")
    with run.export("features", "f.csv").open(encoding="utf-8") as file:
        rows = [(r["person"], r["label"], r["count_1min:other"]) for r in csv.DictReader(file)]
    assert rows == [("", "", "1"), ("", "", "0")]
    assert "no known kind of room" in features.features_caveat(run)
    assert features.features_caveat(imported(LOG, "placed")) is None
