"""Where a log's clock goes back, its rows keep their order, or the log is refused."""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from dwellsim.cli.commands import app
from dwellsim.core.errors import InputError
from dwellsim.study.learn.home_log import HomeLog
from tests.runs.test_logs import read, rows

ZONE = "America/Los_Angeles"
AUTUMN = """\
2009-11-01 01:10:00.0 M001 ON Sleep begin
2009-11-01 01:10:05.0 M001 OFF
2009-11-01 01:50:00.0 M002 ON Toilet begin
2009-11-01 01:58:00.0 M002 OFF
2009-11-01 01:02:00.0 M002 ON
2009-11-01 01:05:00.0 M002 OFF Toilet end
2009-11-01 01:55:00.0 M002 ON
2009-11-01 02:30:00.0 M002 OFF Sleep end
""".splitlines(keepends=True)
SAVED = {
    "as it is": ["".join(AUTUMN)],
    "newest first": ["".join(reversed(AUTUMN))],
    "in two files": ["".join(AUTUMN[:4]), "".join(AUTUMN[4:])],
    "the later file first": ["".join(AUTUMN[4:]), "".join(AUTUMN[:4])],
    "cut after the change": ["".join(AUTUMN[:6]), "".join(AUTUMN[6:])],
    "in three files": ["".join(AUTUMN[:4]), "".join(AUTUMN[4:6]), "".join(AUTUMN[6:])],
}


def minutes(log):
    times = log.readings["time"].cast("int64").to_numpy()
    return ((times - times[0]) // 60_000_000).tolist()


def lines(*rows, day="2009-11-01"):
    return "".join(f"{day} {row}\n" for row in rows)


@pytest.mark.parametrize("how", SAVED)
def test_with_its_zone_the_hour_that_comes_twice_keeps_its_order_and_its_activity(how):
    log = read(*SAVED[how], timezone=ZONE)
    assert minutes(log) == [0, 0, 40, 48, 52, 55, 105, 140] and not log.notes
    assert log.activities["activity"].to_pylist() == ["Sleep", "Toilet"]


@pytest.mark.parametrize("zone", ["UTC", "Europe/Berlin"])
@pytest.mark.parametrize("how", SAVED)
def test_without_its_zone_such_a_log_is_refused(how, zone):
    with pytest.raises(InputError, match=r"\.txt:\d: the clock goes back .* with timezone="):
        read(*SAVED[how], timezone=zone)


@pytest.mark.parametrize(
    "words",
    [
        "import log --out run",
        "compare log log",
        "episode log --plan starter --out x.yaml",
        "learn log --plan starter --out x.yaml",
    ],
)
def test_every_command_refuses_it(words):
    Path("log").write_text("".join(AUTUMN))
    assert "log:5: the clock goes back" in str(CliRunner().invoke(app, words.split()).exception)


@settings(max_examples=25)
@given(
    change=st.sampled_from(
        [("Europe/Berlin", "2024-10-27T01:00Z"), ("Australia/Sydney", "2024-04-06T16:00Z")]
    ),
    periods=st.lists(st.integers(60, 1_500), min_size=1, max_size=3),
    grouped=st.booleans(),
    newest_first=st.booleans(),
)
def test_local_times_come_back_as_the_instants_that_they_were(
    change, periods, grouped, newest_first
):
    zone, moment = ZoneInfo(change[0]), datetime.fromisoformat(change[1])
    events = [
        (moment + timedelta(seconds=second), f"T{number}")
        for number, period in enumerate(periods)
        for second in range(-9_000 + number, 9_000, period)
    ]
    saved = (events if grouped else sorted(events))[:: -1 if newest_first else 1]
    text = "".join(f"{time.astimezone(zone):%F %T},{name},20\n" for time, name in saved)
    found = rows(read(text, timezone=change[0]).readings, "time", "sensor")
    assert sorted((time.astimezone(UTC), name) for time, name in found) == sorted(events)
    with pytest.raises(InputError, match="timezone="):
        read(text)


def test_hourly_readings_have_one_time_twice():
    text = lines(*(f"0{hour}:00 P1 5" for hour in "0112"))
    assert minutes(read(text, timezone=ZONE)) == [0, 60, 120, 180]


def test_rows_that_could_be_of_either_pass_are_reported():
    (note,) = read(lines("00:30 M1 ON", "01:30 M1 OFF", "02:30 M1 ON"), timezone=ZONE).notes
    assert "a.txt:2: some rows from here on may be an hour off" in note


def test_a_clock_that_was_put_back_on_any_other_day_is_refused_too():
    clocks = "12:00", "12:10", "12:20", "12:05", "12:15", "12:25"
    with pytest.raises(InputError, match=r"a\.txt:4: the clock goes back .* correct the times"):
        read(lines(*(f"{clock} M1 ON" for clock in clocks), day="2009-07-01"))


@pytest.mark.parametrize(
    "text",
    [
        lines("12:00 M1 ON", "12:20 M1 ON", "12:10 M1 ON", "12:30 M1 ON", day="2009-07-01"),
        lines("12:00 M1 ON", "12:20 M1 ON", "12:10 M2 ON", "12:30 M2 ON", day="2009-07-01"),
        lines("01:00Z M1 ON", "01:20Z M1 ON", "01:10Z M1 ON", "01:30Z M1 ON"),
    ],
    ids=["a late row", "grouped by sensor", "with offsets"],
)
def test_rows_that_are_only_out_of_order_are_sorted(text):
    assert minutes(read(text)) == [0, 10, 20, 30]


def test_files_that_overlap_give_each_reading_once_and_keep_all_labels():
    shared = ["01:20 M1 ON", "01:20 M1 OFF", "01:20 M1 ON"]
    first = lines("01:10 M1 OFF Sleep begin", *shared, "01:30 M1 OFF")
    log = read(first, lines(*shared, "01:30 M1 OFF Sleep end", "01:40 M1 ON"))
    assert log.readings["text"].to_pylist() == ["OFF", "ON", "OFF", "ON", "OFF", "ON"]
    assert log.activities.num_rows == 1 and log.notes[0].startswith("Rows that another file has")


def test_a_twin_is_learned_from_rows_in_their_true_order():
    log = read("".join(AUTUMN), timezone=ZONE)
    evidence = HomeLog(log.readings, log.activities)
    assert (np.diff(evidence.time) > 0).all() and evidence.time[-1] == 2.5 * 3600
    assert evidence.pulses(["M001", "M002"]).row.tolist() == [0, 2, 4, 6]
