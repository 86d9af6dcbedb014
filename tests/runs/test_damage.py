"""A run folder that was killed early, or harmed later, gives its rows or says what is wrong."""

import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dwellsim
from dwellsim.engine.live_run import LiveRun
from dwellsim.export.formats import FORMATS, export
from dwellsim.export.report import report
from dwellsim.messages.tables import TABLES
from tests.mutations import ODD, changed, paths_in
from tests.runs.test_format_1 import KEPT, ROWS

INFO = json.loads((KEPT / "run/run.json").read_bytes())
PART = "part-00000000.parquet"


@pytest.fixture(autouse=True)
def folder(in_empty_folder):
    shutil.copytree(KEPT / "run", "run")


@settings(max_examples=150)
@given(st.sampled_from([p for p in paths_in(INFO) if len(p) < 4]), st.sampled_from(ODD))
def test_a_record_with_any_value_replaced_opens_or_is_refused_by_name(path, value):
    Path("run/run.json").write_text(json.dumps(changed(INFO, path, value)))
    try:
        run = dwellsim.open_run("run")
    except dwellsim.RunError as error:
        assert str(error).startswith(("run/", str(Path("run").absolute())))
    else:
        assert run.start.tzinfo and all(each["properties"] for each in run.sensors.values())


@settings(max_examples=60)
@given(st.sampled_from(sorted(ROWS)), st.floats(0, 1), st.binary(max_size=8), st.booleans())
def test_a_part_that_is_cut_or_overwritten_is_read_or_refused_by_name(table, share, junk, cut):
    whole, part = (KEPT / "run" / table / PART).read_bytes(), Path("run", table, PART)
    at = int(share * len(whole))
    part.write_bytes(whole[:at] + junk + (b"" if cut else whole[at + len(junk) :]))
    try:
        assert dwellsim.open_run("run").table(table).num_rows == ROWS[table]
    except dwellsim.RunError as error:
        assert f"{part}: this part is damaged" in str(error)
    finally:
        part.write_bytes(whole)


def test_a_stray_copy_of_a_part_is_not_read_and_another_tables_part_is_refused():
    shutil.copy(f"run/news/{PART}", "run/news/part-00000000 (1).parquet")
    shutil.copy(f"run/news/{PART}", f"run/links/{PART}")
    assert dwellsim.open_run("run").news.num_rows == ROWS["news"]
    with pytest.raises(dwellsim.RunError, match="its columns are not those of links"):
        dwellsim.open_run("run").table("links")
    Path("run/links", PART).rename("run/links/part-00000001.parquet")
    with pytest.raises(dwellsim.RunError, match="links: parts are missing"):
        dwellsim.open_run("run")


def test_a_run_killed_during_its_first_flush_is_empty_and_can_be_exported_and_reported():
    scenario = dwellsim.load("run")
    folder = LiveRun(scenario, 7).record_to("killed").folder
    for table in ("entities", "readings"):
        shutil.copytree(f"run/{table}", folder / table)
    run = dwellsim.open_run(folder)
    assert not any(run.table(name).num_rows for name in TABLES)
    assert all(export(run, format, format).exists() for format in FORMATS)
    assert "incomplete" in report(run).read_text(encoding="utf-8")


def test_a_run_into_an_empty_folder_never_shows_half_a_record(monkeypatch):
    def seen(path, data):
        path.write_text("{")
        assert not Path("empty/run.json").exists()
        raise KeyboardInterrupt

    Path("empty").mkdir()
    monkeypatch.setattr(Path, "write_bytes", seen)
    with pytest.raises(KeyboardInterrupt):
        dwellsim.run("run", out="empty")
    assert not list(Path("empty").iterdir())
