"""Real logs are read in every spelling, and what is amiss is said with its line."""

import csv
import io
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dwellsim.core import limits
from dwellsim.core.errors import InputError
from dwellsim.runs.logs import read_logs
from tests.needs import samples


def read(*texts, **options):
    files = [Path(f"{name}.txt") for name in "abc"[: len(texts)]]
    for file, text in zip(files, texts, strict=True):
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_logs(files, **options)


def rows(table, *columns):
    return [tuple(row.values()) for row in table.select(columns or table.column_names).to_pylist()]


def activities_of(log):
    return rows(log.activities, "agent", "activity", "start_time", "end_time")


def at(*clock, day=1):
    return datetime(2009, 2, day, *clock, tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    [
        "\r\n2009-02-01 08:00:38.5,M1,ON ,R1_Sleep begin ,\r\n"
        "2009-02-01 20:01:00,M1,OFF,R1_Sleep end",
        "2009-02-01\t08:00:38.500000  M1 ON\tR1_Sleep begin\n"
        "2009-02-01 20:01:00\tM1\tOFF\tR1_Sleep end",
        '2009-02-01,08:00:38.5,M1,ON,R1_Sleep="begin"\n2009-02-01,20:01:00,M1,OFF,R1_Sleep="end"\n',
        "2/1/2009,8:00:38.5 AM,M1,ON,R1_Sleep,begin\n2/1/2009,8:01:00 PM,M1,OFF,R1_Sleep,end\n",
        "2/1/2009 8:00:38.5\u202fAM M1 ON R1 Sleep begin\n"
        "2/1/2009\t8:01:00\tp.m.\tM1\tOFF\tR1 Sleep end",
        "day,timestamp,name,state,label\nSun,2009-02-01 08:00:38.5,M1,ON,R1_Sleep begin\n"
        "Sun,2009-02-01 20:01,M1,OFF,R1_Sleep end",
        "time,sensor,value,activity\n1233475238500,M1,on,R1_Sleep\n1233518460,M1,off,R1_Sleep\n",
    ],
)
def test_every_spelling_gives_the_same_log(text):
    log, begin, end = read(text, date_order="mdy"), at(8, 0, 38, 500_000), at(20, 1)
    assert rows(log.readings, "time", "sensor", "text") == [(begin, "M1", "ON"), (end, "M1", "OFF")]
    assert activities_of(log) == [("R1", "Sleep", begin, end)]
    assert (log.sensors, log.notes) == ({"M1": "motion"}, [])


_DATES = {
    "%Y-%m-%d": None,
    "%d.%m.%Y": "dmy",
    "%m/%d/%y": "mdy",
    "%d %b %Y": None,
    "%Y/%m/%d": None,
}
_EVENTS = st.tuples(
    st.datetimes(datetime(2001, 1, 1), datetime(2030, 1, 1)),
    st.sampled_from(["M001", "D2", "T1", "Küche", "front door"]),
    st.sampled_from(["ON", "OFF", "OPEN"]) | st.integers(-9_999, 99_999).map(lambda n: n / 100),
)


@settings(max_examples=40)
@given(
    events=st.lists(_EVENTS, min_size=1, max_size=6),
    separator=st.sampled_from(",;\t|"),
    date=st.sampled_from(list(_DATES)),
    clock=st.sampled_from([" %H:%M:%S.%f", "T%H:%M:%S.%fZ", " %I:%M:%S.%f %p"]),
    order=st.none() | st.permutations(range(3)),
    case=st.sampled_from([str.lower, str.upper, str.title]),
    decimal=st.sampled_from(".,"),
    ending=st.sampled_from(["\n", "\r\n", "\r", "\r\n\r\n"]),
    above=st.sampled_from(["", "\ufeff", "\ufeffFlat 3, spring\n,,\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_how_a_file_was_saved_does_not_matter(
    events, separator, date, clock, order, case, decimal, ending, above, quoting
):
    table = [] if order is None else [[case(name) for name in ("time", "sensor", "value")]]
    for time, sensor, value in events:
        text = case(value) if isinstance(value, str) else str(value).replace(".", decimal)
        table.append([time.strftime(date + clock), sensor, text])
    writer = csv.writer(file := io.StringIO(), delimiter=separator, quoting=quoting)
    writer.writerows([row[n] for n in order or range(3)] for row in table)
    log = read(above + file.getvalue().replace("\r\n", ending), date_order=_DATES[date])
    found = [(t.replace(tzinfo=None), s, text or v) for t, s, v, text, _, _ in rows(log.readings)]
    assert found == sorted(events, key=lambda event: event[0])


@settings(max_examples=60)
@given(st.lists(st.text('0123456789-:,.;" \tMONTbegin=\ufffd\x1b/', max_size=25), max_size=4))
def test_each_line_is_read_or_counted(ends):
    lines = [f"2009-02-01 08:00:0{end}" for end in ["0,M1,ON", *ends]]
    log = read("\n".join(lines))
    unread = [note.split()[5] for note in log.notes if note.startswith("Rows that cannot")]
    assert log.readings.num_rows + sum(map(int, unread)) == len(lines)


def test_unreadable_rows_are_counted_and_the_first_shown_with_line_and_cause():
    bad = [b"2009-02-30 08:00,M1,ON", b"2009-02-01 25:00,M1,ON", b"2009-02-01 08:00,T1,21,5"]
    bad += [b"2009-02-01 08:00,K\xfcche,ON", b"2009-02-01 08:00;P1;1,234", b"2009-02-01 08:00,M1"]
    log = read(b"\n".join([b"2009-02-01 07:00,M1,ON", *bad, *[b"2009-13-13 08:00,M1,ON"] * 20]))
    (note,) = log.notes
    assert log.readings.num_rows == 1 and note.startswith("Rows that cannot be read: 26\n")
    causes = ["not a date", "not a time", "decimal commas", "UTF-8", "thousands", "no value"]
    for number, (line, cause) in enumerate(zip(note.split("\n")[1:7], causes, strict=True), 2):
        assert f"a.txt:{number}: " in line and cause in line
    assert note.endswith("and 16 more.")


def test_a_spoilt_row_is_neither_a_comment_nor_a_title():
    lines = ["# Flat 3", "2009-02-01 0800:00,M1,ON", "2009-02-01 08:01,M1,ON", "#####,08:02,M1,ON"]
    (note,) = read("\n".join([*lines, "#VALUE!,M1,ON", "## Monday"])).notes
    assert note.startswith("Rows that cannot be read: 3")
    assert [line.split(":")[1] for line in note.split("\n")[1:]] == ["2", "4", "5"]


def test_a_motion_sensor_that_says_neither_on_nor_off_is_reported():
    said = "M1 OFF5", "M2 2", "M2 ON", "M2 0", "M2 unavailable", "T1 2"
    (note,) = read("".join(f"2009-02-01 08:00 {row}\n" for row in said)).notes
    assert note.endswith(': 2\n  a.txt:1: "M1" says "OFF5".\n  a.txt:2: "M2" says "2".')


def test_times_that_have_lost_their_seconds_are_reported():
    (note,) = read("2/13/2009 8:00,M1,ON\n2/13/2009 8:00,M1,OFF\n" * 10).notes
    assert "no seconds" in note


def test_a_log_with_the_newest_row_first_keeps_each_on_before_its_off():
    text = "".join(f"2009-02-01 08:0{n},M1,{state}\n" for n in "321" for state in ("OFF", "ON"))
    assert read(text).readings["text"].to_pylist() == ["ON", "OFF"] * 3


def test_a_column_of_row_numbers_is_not_taken_for_the_sensor():
    assert read("id,time,name,state\n1,2009-02-01 08:00,M1,ON").sensors == {"M1": "motion"}


def test_files_are_merged_in_time_and_marks_pair_across_them():
    first = "2009-02-01 08:02 M1 ON R2_Work end\n2009-02-01 08:00 M01 ON R1_Sleep begin\n"
    first += "2009-02-01 08:03 M1 ON R1_Sleep begin\n2009-02-01 08:06 M1 OFF R1_Sleep edn\n"
    log = read(first, "2009-02-01 08:04 D1 OPEN R1_Sleep end\n2009-02-01 08:06 M1 OFF")
    assert [row[0].minute for row in rows(log.readings)] == [0, 2, 3, 4, 6]
    assert activities_of(log) == [("R1", "Sleep", at(8, 3), at(8, 4))]
    assert log.sensors == {"D1": "contact", "M1": "motion"}
    said = "\n".join(log.notes)
    assert 'a.txt:2: "R1_Sleep" begins, and never ends' in said
    assert 'a.txt:1: "R2_Work" ends, and has not begun' in said
    assert 'a.txt:4: "R1_Sleep edn"' in said and "b.txt:2: as a.txt:4" in said
    assert 'a.txt:2: "M01" is "M1"' in said


def test_labels_on_every_row_last_until_a_row_without():
    labels = ["M1,ON,Sleep", "T1,20,", "M1,OFF,Sleep", "M1,ON,", "M1,OFF,Sleep", "M1,ON,Work"]
    log = read("".join(f"2009-02-01 08:0{n},{row}\n" for n, row in enumerate(labels)))
    spans = [(name, start.minute, end.minute) for _, name, start, end in activities_of(log)]
    assert spans == [("Sleep", 0, 2), ("Sleep", 4, 4), ("Work", 5, 5)]


def test_the_order_of_day_and_month_is_never_guessed():
    text = "2/1/2009,8:00:38 AM,M1,ON\n"
    with pytest.raises(InputError, match=r"2 January 2009 or 1 February 2009.*date_order='mdy'"):
        read(text)
    assert rows(read(text + "2/13/2009,8:00 AM,M1,ON").readings)[0][0] == at(8, 0, 38)
    assert rows(read(text, date_order="dmy").readings)[0][0].month == 1
    with pytest.raises(InputError, match="another order"):
        read("2/13/2009,8:00,M1,ON\n13/2/2009,8:00,M1,ON")


def test_the_hour_that_comes_twice_is_told_apart_by_the_order_of_rows():
    clocks = ["00:50", "01:10", "01:50", "01:05", "01:55", "02:00"]
    text = "".join(f"2009-11-01 {clock} M1 ON\n" for clock in clocks) + "2009-03-08 02:30 M1 ON"
    log = read(text, timezone="America/Los_Angeles")
    times = [time.astimezone(UTC) for (time,) in rows(log.readings, "time")]
    assert [(t - times[0]) // timedelta(minutes=1) for t in times] == [0, 20, 60, 75, 125, 130]
    assert "a.txt:7: the clocks skip" in log.notes[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "a.txt: this log has no rows"),
        ("2009-02-01 08:00,M1,ON".encode("utf-16"), "not UTF-8"),
        ("time,value\n2009-02-01 08:00,ON", "a.txt:1: no column holds the sensor"),
        ("2009-02-01 08:00,ON,M1", 'a.txt:1: "ON" is in place of its sensor'),
        ("time,hall,hall\n2009-02-01 08:00,20.5,21", 'a.txt:1: two columns are headed "hall"'),
        ("2009-02-01 08:00 Kitchen Kitchen T101 21.5", "Add a heading row"),
        ("time,sensor,value,value\n2009-02-01 08:00,M1,ON,OFF", "two columns are headed"),
        ("time,sensor,value\n39845.3,M1,ON", "a.txt:2: 39845.3 may be a spreadsheet's date"),
        ("1900-02-01 08:00,M1,ON\n2009-02-01 08:00,M1,ON", "a.txt:2: .* 100 years"),
        ("2009-02-01 08:00,M1," + "N" * limits.LINE, "a.txt:1: .* limit of 10,000 characters"),
        ("2009-02-01 08:00,M1,ON\n" * 6, "limit of 5 lines"),
        ("".join(f"2009-02-01 08:00,M{n},ON\n" for n in range(4)), "4 sensors, and the limit is 3"),
    ],
    ids=range(12),
)
def test_a_file_that_is_no_log_or_too_large_is_refused_with_the_cause(text, cause, monkeypatch):
    monkeypatch.setattr(limits, "LOG_ROWS", 5)
    monkeypatch.setattr(limits, "LOG_SENSORS", 3)
    with pytest.raises(InputError, match=cause):
        read(text)


def test_all_of_the_real_log_is_read():
    files = sorted(samples("casas").glob("*.csv"))
    text, log = "".join(file.read_text() for file in files), read_logs(files)
    assert log.readings.num_rows == text.count("2009-08-")
    assert log.activities.num_rows == text.count(" end") + text.count("Enter_Home end")
    assert list(log.sensors.values()).count("motion") == 51
