"""A batch's tables, statistics and report. Its runs are made in this process, to spare time."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from typer.testing import CliRunner

import dwellsim
from dwellsim.cli.commands import app
from dwellsim.options.studies import BatchOptions
from dwellsim.study.batch import summary
from dwellsim.study.batch.estimates import critical_t, estimate
from dwellsim.study.batch.folder import Batch
from dwellsim.study.batch.planning import plan
from dwellsim.study.batch.records import RunOutcome
from dwellsim.study.batch.worker import BatchWorker
from dwellsim.study.batch.writer import locked_folder, store_run
from tests.homes import corridor, write

SCENARIO = """\
duration: 5s
parameters: {value: 1}
nodes:
  box: {models: {tape: {type: replay, values: [[1s, $value], [3s, 0]]}}}
expect:
  low: {always: {box.tape.value: {below: 5}}}
metrics:
  <b>"total": SELECT sum(value) FROM signals
  span: SELECT max(time) - min(time) FROM signals; -- in seconds
  none: SELECT 1 FROM readings
"""


@pytest.fixture
def undrawn(monkeypatch):
    monkeypatch.setattr(summary, "pictures", lambda *_: [])


def planned(vary, seeds, text=SCENARIO):
    return plan(BatchOptions(write("box.yaml", text), out="out", seeds=seeds, vary=vary))


def made(out, vary, seeds):
    manifest, batch_files = planned(vary, seeds)
    with locked_folder(Path(out), manifest) as scratch:
        worker = BatchWorker(batch_files, scratch)
        for number in range(manifest.size):
            store_run(
                Path(out),
                number,
                worker.attempt(manifest.job(number), scratch / "a"),
                scratch / "a",
            )
    return dwellsim.open_batch(out)


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 5, 9, 30, 999, 99_999])
def test_critical_values_are_scipys(freedom):
    assert critical_t(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-8)


def test_an_interval_is_scipys_over_the_values_that_there_are():
    values = np.array([3.1, np.nan, 4.7, 2.2, 5.9])
    low, high = stats.ttest_1samp(values, 0, nan_policy="omit").confidence_interval()
    assert estimate(values) == pytest.approx((4, (low + high) / 2, (high - low) / 2))


def test_differences_are_paired_by_seed_as_in_scipy(undrawn):
    manifest, _ = planned({"value": "1,2"}, 5)
    first, second = [100.0, 250.0, 170.0, 310.0, 90.0], [104.0, 251.0, 176.0, 313.0, None]
    values = [value for pair in zip(first, second, strict=True) for value in pair]
    outcomes = {n: RunOutcome(complete=True, metrics={"span": v}) for n, v in enumerate(values)}
    [table] = Batch(Path(), manifest, outcomes).findings().tables
    own = stats.ttest_1samp(first, 0).confidence_interval()
    paired = stats.ttest_rel(second[:4], first[:4]).confidence_interval()
    assert table.rows[0][:4] == ["1", "5", "184", f"{own.low:.0f} to {own.high:.0f}"]
    assert table.rows[1][4:] == ["+3.5", f"{paired.low:+.1f} to {paired.high:+.1f}"]


def test_seeds_that_all_agree_are_not_taken_for_certainty(undrawn):
    manifest, _ = planned({}, 3)
    outcomes = {n: RunOutcome(complete=True, metrics={"span": 1}) for n in range(3)}
    most = stats.binomtest(0, 3, alternative="less").proportion_ci().high
    assert f"up to {most:.0%} of runs" in Batch(Path(), manifest, outcomes).findings().notes[-1]


def test_a_standard_figure_that_a_run_lacks_is_nought_if_it_is_a_count():
    manifest, _ = planned({}, 2, SCENARIO.partition("metrics")[0])
    figures = [{"Incidents": 4, "guest: last out (s)": 30}, {}]
    outcomes = {n: RunOutcome(complete=True, metrics=each) for n, each in enumerate(figures)}
    metrics = Batch(Path(), manifest, outcomes).metrics
    assert metrics == {"Incidents": [4, 0], "guest: last out (s)": [30, None]}


def test_queries_and_the_report_span_the_runs():
    out = "it's [a]=*"
    batch = made(out, {"value": "2,7.5"}, [3, 8])
    query = "SELECT seed, parameter_value, sum(value) AS v FROM signals GROUP BY ALL ORDER BY ALL"
    expected = [(3, 2, 2), (3, 7.5, 7.5), (8, 2, 2), (8, 7.5, 7.5)]
    with batch.connected(confined=True) as database:
        assert database.sql(query).fetchall() == expected
        assert database.sql("SELECT count(*) FROM signals WHERE run = 3").fetchall() == [(2,)]
    with pytest.raises(dwellsim.RunError, match="disabled"), batch.connected(True) as database:
        database.sql("FROM read_text('box.yaml')")
    printed = CliRunner().invoke(app, ["query", out, query]).stdout.splitlines()
    assert [tuple(map(float, line.split(","))) for line in printed[1:]] == expected
    row = batch.runs.select(["value", '<b>"total"', "span", "none"]).to_pylist()[1]
    assert list(row.values()) == [7.5, 7.5, 2, None]

    # Nothing is left to run, so this only reports. Two runs have missed their expectation.
    order = {"vary": {"value": [2, 7.5]}, "seeds": [3, 8], "out": out}
    failures = dwellsim.batch("box.yaml", **order).failures
    assert [line.partition(': Unmet: "low"')[0] for line in failures] == [
        "Run 1 (seed 3, value=7.5)",
        "Run 3 (seed 8, value=7.5)",
    ]
    page = Path(out, "report.html").read_text(encoding="utf-8")
    assert "<b>" not in page and "&lt;b&gt;" in page and 'alt="Against value"' in page
    with pytest.raises(dwellsim.InputError, match="exists already"):
        batch.report("box.yaml")


def test_the_command_exits_with_1_if_a_run_went_wrong():
    made("out", {"value": "6"}, 1)
    result = CliRunner().invoke(app, "batch box.yaml --seeds 1 --vary value=6 --out out")
    assert result.exit_code == 1 and result.stderr.startswith("Run 0 (seed 0, value=6): Unmet")


def test_a_worker_gets_each_script_that_is_varied_and_no_other_file():
    for name, tile in (("near", 2), ("far", 7), ("unused", 1)):
        write(f"scripts/{name}.ail", f"goto({tile}, 0);")
    vary = {"people.ada.script": "scripts/near.ail,scripts/far.ail"}
    manifest, batch_files = plan(BatchOptions(corridor("wait(1);"), out="out", seeds=1, vary=vary))
    shutil.rmtree("scripts")
    worker = BatchWorker(batch_files, Path("elsewhere"))
    outcomes = [worker.attempt(manifest.job(n), Path(f"run-{n}")) for n in range(2)]
    assert [outcome.metrics["ada: metres walked"] for outcome in outcomes] == [2, 7]
    assert len(batch_files.files) == 3
