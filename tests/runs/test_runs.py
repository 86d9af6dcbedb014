import json
import shutil
from datetime import timedelta
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dwellsim
from dwellsim.engine import loops, recorder
from dwellsim.examples import examples
from tests.homes import corridor, flat, same_tables, tiles, write

COLUMNS = {
    "readings": "time sensor seq property value text cause reported received",
    "positions": "time agent floor x y away room",
    "activities": "agent activity start_time end_time depth category",
    "incidents": "kind subject start_time end_time detail",
    "signals": "time model port value text node",
    "packets": "time source target size payload received tries rssi hops",
    "links": "time radio hub event rssi",
    "news": "time agent message source",
    "things": "time thing event space via sensor state received",
    "sensors": "sensor type room room_kind object object_kind on_exit floor x y wearer installed",
    "people": "agent role persona age group_name",
    "days": "agent date routine kind",
}
seeds = st.integers(0, 2**63 - 1)


def test_every_table_can_be_read_and_queried_even_if_empty():
    run = dwellsim.run(corridor("wait(1);"))
    for table, columns in COLUMNS.items():
        rows = run.table(table) if table == "sensors" else getattr(run, table)
        assert rows.column_names == columns.split()
        assert run.sql(f"SELECT * FROM {table}").schema == run.table(table).schema


@settings(max_examples=5)
@given(seeds)
def test_the_same_seed_gives_the_same_tables_and_another_does_not(seed):
    first, again, other = (
        dwellsim.run("apartment", seed=s, duration="9h") for s in (seed, seed, seed ^ 1)
    )
    assert same_tables(first, again)
    assert not first.positions.equals(other.positions)


@settings(max_examples=10)
@given(
    seeds,
    st.sampled_from(["presence", "proximity", "floor", "floor_global", "toilet", "motion", "co2"]),
    st.floats(0, 12),
)
def test_adding_a_sensor_moves_nobody_and_changes_no_other_reading(seed, kind, x):
    added = {"sensors.a_new_one": {"type": kind, "at": [x, 4.5], "range": 2}}
    before, after = (
        dwellsim.run("apartment", seed=seed, duration="9h", settings=s) for s in ({}, added)
    )
    assert after.positions.equals(before.positions)
    others = "SELECT * FROM readings WHERE sensor != 'a_new_one'"
    assert after.sql(others).equals(before.sql(others))


def test_speed_listeners_and_frequent_flushes_change_no_row(monkeypatch):
    plain = dwellsim.run("apartment", duration="9h")
    monkeypatch.setattr(recorder, "_FLUSH_S", 0)
    monkeypatch.setattr(loops, "_PROGRESS_S", 0.005)
    heard = []
    busy = dwellsim.run("apartment", duration="9h", speed=50_000, on_reading=heard.append)
    assert len(busy.parts("readings")) > 2
    assert same_tables(busy, plain)
    recorded = plain.sql("SELECT DISTINCT sensor, seq FROM readings").to_pylist()
    assert sorted((r.sensor, r.seq) for r in heard) == sorted(tuple(r.values()) for r in recorded)


def test_a_shorter_run_is_the_start_of_a_longer_one():
    short, long = (
        dwellsim.run("apartment", duration=length) for length in ("430min", timedelta(hours=9))
    )
    assert long.readings.slice(0, short.readings.num_rows).equals(short.readings)
    assert long.readings["time"][short.readings.num_rows].as_py() >= short.end


@pytest.mark.parametrize("name", examples())
def test_a_run_folder_holds_all_that_is_needed_to_run_it_again(name):
    shutil.copytree(examples()[name], "source")
    spec = dwellsim.load(name).spec
    duration = "70s" if spec.nodes or spec.crowds or spec.fleet else "20h"
    first = dwellsim.run("source", seed=5, duration=duration, settings={"plan.path_noise": 9})
    shutil.rmtree("source")
    assert same_tables(dwellsim.run(first.path), first)


def test_a_large_scenario_runs_again_from_its_folder():
    sensors = {f"s{n}": {"type": "presence", "tiles": tiles(n % 10)} for n in range(4_000)}
    first = dwellsim.run(corridor("goto(9, 0);", sensors))
    assert same_tables(dwellsim.run(first.path), first)


def test_times_are_real_instants_shown_in_the_scenarios_zone():
    sensors = {"s": {"type": "presence", "tiles": tiles(0), "period": "1h"}}
    clock = {"start": "2025-03-30 01:00", "timezone": "Europe/Copenhagen"}
    run = dwellsim.run(corridor("wait(90min);", sensors), settings=clock)
    assert run.sql(
        "SELECT time::VARCHAR AS t FROM readings WHERE received = time AND reported = time"
    )["t"].to_pylist() == ["2025-03-30 01:00:00+01", "2025-03-30 03:00:00+02"]
    assert run.end.isoformat() == "2025-03-30T03:30:00+02:00"
    stored = pq.read_table(run.path / "readings").schema.field("time").type
    assert stored == pa.timestamp("us", "Europe/Copenhagen")


def test_a_folder_with_anything_in_it_is_never_written_to():
    write("out/notes.txt", "mine")
    for out in ("out", "out/notes.txt"):
        with pytest.raises(dwellsim.RunError, match="never overwritten"):
            dwellsim.run(flat(), out=out)
    assert [(path.name, path.read_text()) for path in Path("out").iterdir()] == [
        ("notes.txt", "mine")
    ]
    Path("empty").mkdir()
    assert dwellsim.run(flat(), out="empty").complete


def test_a_name_cannot_lead_out_of_the_runs_folder():
    run = dwellsim.run(flat(), settings={"name": "../../up:there"})
    assert run.path == Path("runs/up-there-1").absolute()


def test_a_path_that_looks_like_a_pattern_is_taken_literally():
    dwellsim.run(corridor("goto(5, 0);"), out="agent=x/a b")
    run = dwellsim.run(corridor("wait(1);"), out="agent=x/[a] *'")
    assert run.sql("SELECT agent FROM positions")["agent"].to_pylist() == ["ada"]


def test_a_run_that_nothing_would_end_is_refused():
    with pytest.raises(dwellsim.InputError, match="Give script= or duration="):
        dwellsim.run(corridor(None))


def test_a_damaged_or_newer_run_folder_says_so():
    run = dwellsim.run(flat())
    with pytest.raises(dwellsim.RunError, match=r"not a run folder.*Did you mean runs/home-1"):
        dwellsim.open_run("runs")
    (part,) = run.parts("positions")
    part.write_bytes(b"PAR1")
    with pytest.raises(dwellsim.RunError, match="damaged"):
        run.table("positions")
    part.unlink()
    with pytest.raises(dwellsim.RunError, match="parts are missing"):
        dwellsim.open_run(run.path)
    write(run.path / "run.json", json.dumps(run.info | {"format": 2}))
    with pytest.raises(dwellsim.RunError, match="format 2 is newer"):
        dwellsim.open_run(run.path)


def test_a_failing_listener_leaves_a_run_that_says_why():
    with pytest.raises(ZeroDivisionError):
        dwellsim.run("starter", out="run", on_reading=lambda reading: 1 / 0)
    assert "ZeroDivisionError" in dwellsim.open_run("run").caveat()
