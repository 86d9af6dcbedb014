"""A log is read a block of lines at a time, with the results that each line gives by itself."""

import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from dwellsim.core.errors import InputError
from dwellsim.runs.logs import read_logs
from dwellsim.runs.logs.activities import activities_from_labels, deciding_rows
from dwellsim.runs.logs.cells import DURING, RowContent

ZONE = "Australia/Lord_Howe"  # whose clocks go on by half an hour, at 15:30 UTC on that day
START = datetime(2025, 10, 4, 14, tzinfo=UTC)
CLOCKS = ("%Y-%m-%d %H:%M:%S.%f", "%d %b %Y %I:%M:%S %p", "%Y%m%dT%H:%M:%S%z", "unix")
ROWS = {
    "": "{time} {sensor} {state}",
    "sensor;time;value\n": '"{sensor}";{time};{state}',
    "time,sensor,seq,property,value,text,received\n": "{time},{sensor},{n},p,,{state},{late}",
}


def moments(count):
    return [START + timedelta(seconds=97 * n) for n in range(count)]


def log_lines(row, clock, count=90):
    def written(moment):
        local = moment.astimezone(ZoneInfo(ZONE))
        return f"{moment.timestamp():.0f}" if clock == "unix" else local.strftime(clock)

    return [
        row.format(
            time=written(moment),
            late=written(moment + timedelta(seconds=n % 2)) if n % 5 else "",
            sensor=("M001", "küche_2", "M013")[n % 3],
            state=("ON", "OFF")[n % 2],
            n=n,
        )
        for n, moment in enumerate(moments(count))
    ]


def outcome(file):
    try:
        log = read_logs([file], timezone=ZONE)
    except InputError as error:
        return str(error)
    return log.readings.to_pydict(), log.notes, log.account


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize("heading", ROWS)
def test_times_come_back_across_blocks_and_a_change_of_clocks(
    heading, clock, tmp_path, monkeypatch
):
    monkeypatch.setattr("dwellsim.runs.logs.lines._BLOCK", 1_000)
    monkeypatch.setattr("dwellsim.core.portions._ROWS_AT_ONCE", 7)
    (file := tmp_path / "log.csv").write_text(
        heading + "\n".join(log_lines(ROWS[heading], clock)), "utf-8"
    )
    readings, *_ = outcome(file)
    assert [each.astimezone(UTC) for each in readings["time"]] == moments(90)
    assert readings["sensor"] == ["M001", "küche_2", "M013"] * 30


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize("heading", ROWS)
def test_damaged_lines_give_what_they_give_one_by_one(heading, clock, tmp_path, monkeypatch):
    draw, lines = random.Random(heading + clock), log_lines(ROWS[heading], clock)
    for row in draw.sample(range(5, len(lines)), 30):
        at = draw.randrange(8, len(lines[row]))
        lines[row] = lines[row][:at] + draw.choice(["", *'7 ,;"é']) + lines[row][at + 1 :]
    (file := tmp_path / "log.csv").write_text(heading + "\n".join(lines), "utf-8")
    at_once = outcome(file)
    no_spans = "dwellsim.runs.logs.line_shapes.ShapeTable._entry"
    monkeypatch.setattr(no_spans, lambda table, _: table.unknown)
    assert at_once == outcome(file)


@pytest.mark.parametrize("seed", range(10))
def test_the_rows_that_are_left_out_change_no_activity(seed, monkeypatch):
    monkeypatch.setattr("dwellsim.core.portions._ROWS_AT_ONCE", 90)
    labels = ([], ["eat"], ["nap"], ["R1_eat", "R2_nap"], ["eat", "nap"])
    contents = [
        RowContent("M1", 1, None, None, cause, tuple((label, DURING) for label in own))
        for own in labels
        for cause in (None, "ada", "ben")
    ]
    draw = np.random.default_rng(seed)
    codes = np.repeat(draw.integers(len(contents), size=100), draw.integers(1, 6, 100))
    rows = [(time, contents[code]) for time, code in enumerate(codes)]
    kept = [
        rows[row] for row in deciding_rows(codes, np.ones(len(contents), np.bool_), contents, [])
    ]
    assert len(kept) < len(rows)
    assert activities_from_labels(kept, []) == activities_from_labels(rows, [])
