"""Corpora of generated homes: making, resuming and extending one, and what is made from it."""

import csv
import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pm4py
import pyarrow as pa
import pytest
from typer.testing import CliRunner

import dwellsim
from dwellsim.cli.commands import app
from dwellsim.export.formats import FORMATS
from dwellsim.messages.tables import TABLES
from dwellsim.study.batch import scheduling
from dwellsim.study.batch.worker import BatchWorker
from dwellsim.study.corpus import worker
from dwellsim.study.corpus.habits import habits_of
from dwellsim.study.corpus.records import HomeRecipe
from tests.clusters import cluster
from tests.servers import eventually

pytestmark = pytest.mark.filterwarnings("ignore:::pm4py")
ASKED = {"duration": "9h", "seed": 3, "residents": 1, "kit": "sparse"}


class InThisProcess:
    """A BatchExecutor that starts no worker, and so is quick."""

    def __init__(self, workers):
        self.jobs = []
        self.start, self.capacity, self.close = self.jobs.append, lambda: 1, lambda: None

    def begin(self, setup, scratch):
        maker = worker.HomeMaker if isinstance(setup, HomeRecipe) else BatchWorker
        self.maker, self.scratch = maker(setup, scratch / "worker"), scratch

    def finished(self, timeout_s):
        job = self.jobs.pop()
        return job, self.maker.attempt(job, self.scratch / "run"), self.scratch / "run"


@pytest.fixture
def no_workers(monkeypatch):
    monkeypatch.setattr(scheduling, "LocalExecutor", InThisProcess)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scheduling, "LocalExecutor", InThisProcess)
        return dwellsim.make_homes(count=3, **ASKED, out=tmp_path_factory.mktemp("corpus"))


def same_rows(*runs):
    first, second = (
        [sorted(map(str, run.table(name).to_pylist())) for name in ("readings", "activities")]
        for run in runs
    )
    return first == second and all(first)


def files_of(folder):
    return {file: file.stat().st_mtime_ns for file in Path(folder).rglob("*.*")}


def test_each_home_is_the_one_that_new_writes_and_its_rows_carry_its_number(corpus):
    homes = corpus.homes.to_pydict()
    assert (homes["home"], homes["seed"]) == ([0, 1, 2], [3_000_000, 3_000_001, 3_000_002])
    assert homes["split"] == ["train", "test", "validation"] and homes["residents"] == [1] * 3
    options = {"residents": 1, "kit": "sparse", "timezone": "UTC"}
    file, _ = dwellsim.new(random=True, seed=3_000_001, **options)
    alone = dwellsim.run(file, duration="9h")
    assert same_rows(alone, corpus.run(1))
    for confined in (False, True):
        with corpus.connected(confined) as database:
            for table in TABLES:
                counted = database.sql(f"SELECT count(*) FROM {table} WHERE home = 1").fetchall()
                assert counted == [(alone.table(table).num_rows,)]
    first = "SELECT hour(min(start_time)::TIMESTAMP) AS h FROM activities GROUP BY home"
    assert dwellsim.query(corpus.path, first)["h"].to_pylist() == [0, 0, 0]


def test_a_killed_corpus_is_resumed_and_extended_to_the_same_homes(corpus, no_workers):
    flags = "--count 500 --for 9h --seed 3 --residents 1 --kit sparse --workers 1 --out out"
    with subprocess.Popen([sys.executable, "-m", "dwellsim", "homes", *flags.split()]) as process:
        try:
            eventually(Path("out/runs/00000").exists)
        finally:
            process.kill()
    left = dwellsim.open_corpus("out")
    assert re.search(r"incomplete: \d+ of its 500 homes", left.caveat())
    kept = files_of("out/runs")
    whole = dwellsim.make_homes(count=max(left.done + 1, 3), **ASKED, out="out")
    assert whole.complete and kept.items() < files_of("out/runs").items()
    longer = dwellsim.make_homes(count=whole.done + 1, **ASKED, out="out")
    assert longer.homes[:-1] == whole.homes and longer.homes[:3] == corpus.homes
    assert same_rows(longer.run(2), corpus.run(2))


@pytest.mark.parametrize("edited", ["people/library/personas/cat.yaml", "homes/kits.py"])
def test_a_generator_that_has_changed_cannot_extend_a_corpus(
    corpus, no_workers, monkeypatch, edited
):
    for part in ("homes", "people/library"):
        shutil.copytree(worker._PACKAGE / part, Path("package", part))
    monkeypatch.setattr(worker, "_PACKAGE", Path("package"))
    assert dwellsim.make_homes(count=3, **ASKED, out=corpus.path).complete
    with Path("package", edited).open("a", encoding="utf-8") as file:
        file.write("# another line\n")
    with pytest.raises(dwellsim.RunError, match="makes other homes"):
        dwellsim.make_homes(count=4, **ASKED, out=corpus.path)


def test_a_cluster_makes_the_same_homes(corpus, tmp_path):
    with cluster(tmp_path, workers=1) as (address, _):
        made = dwellsim.make_homes(count=2, **ASKED, out="out", scheduler=address)
    assert made.homes == corpus.homes[:2] and same_rows(made.run(1), corpus.run(1))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"seed": 4, "duration": "1d"}, "there, seed= is 3, duration= is 9h"),
        ({"kit": None, "size": "flat"}, "kit= is sparse, size= is not given"),
        ({"count": 2}, "at least 3"),
    ],
)
def test_other_options_for_its_folder_are_refused_and_nothing_is_lost(corpus, changes, message):
    before = files_of(corpus.path)
    with pytest.raises(dwellsim.RunError, match=message):
        dwellsim.make_homes(**{"count": 5, **ASKED, **changes}, out=corpus.path)
    assert files_of(corpus.path) == before


def test_a_household_that_cannot_fit_is_refused_before_anything_starts():
    with pytest.raises(dwellsim.InputError, match="does not fit a bedsit"):
        dwellsim.make_homes(count=2, residents=6, size="bedsit", out="out")
    assert not Path("out").exists()


def test_a_home_that_fails_is_reported_with_commands_that_make_it(corpus, no_workers, monkeypatch):
    usual = worker.run

    def faulty(scenario, **options):
        return 1 / 0 if scenario.spec.seed == 3_000_000 else usual(scenario, **options)

    monkeypatch.setattr(worker, "run", faulty)
    flags = "--count 2 --for 9h --seed 3 --residents 1 --kit sparse --out out"
    done = CliRunner().invoke(app, ["homes", *flags.split()])
    made = dwellsim.open_corpus("out")
    assert made.homes["home"].to_pylist() == [1] and set(made.features()["home"].to_pylist()) == {1}
    [failure] = made.failures
    assert failure.startswith("Home 0 (seed 3000000): ") and "ZeroDivision" in failure
    assert done.exit_code == 1 and failure in done.stderr
    for command in re.search("To make it alone: (.*)", done.stderr)[1].split(" && "):
        assert CliRunner().invoke(app, shlex.split(command)[1:]).exit_code == 0
    assert same_rows(dwellsim.open_run(next(Path("runs").iterdir())), corpus.run(0))
    monkeypatch.setattr(worker, "run", usual)
    assert not dwellsim.make_homes(count=2, **ASKED, out="out").failures


def test_every_export_of_a_corpus_holds_those_of_its_homes(corpus):
    whole = {name: corpus.export(name, f"all.{name}") for name in FORMATS}
    own = {name: corpus.run(1).export(name, f"one.{name}") for name in FORMATS}
    for name in ("windows", "casas", "linac"):
        file = whole[name] / f"home-00001{FORMATS[name].ending}"
        assert file.read_bytes() == own[name].read_bytes()

    def lines(file):
        return file.read_text(encoding="utf-8").splitlines()

    assert [each[2:] for each in lines(whole["csv"]) if each[:2] == "1,"] == lines(own["csv"])[1:]
    readings = [each for each in map(json.loads, lines(whole["jsonl"])) if each.pop("home") == 1]
    assert readings == list(map(json.loads, lines(own["jsonl"])))
    minutes = [row for row in csv.reader(lines(whole["features"])) if row[:2] == ["1", "test"]]
    assert [row[2:] for row in minutes] == [r[2:] for r in csv.reader(lines(own["features"])[1:])]
    assert len(minutes) == 9 * 60

    log = pm4py.read_xes(str(whole["xes"]))
    assert (log["case:home"] == 1).sum() == 2 * corpus.run(1).activities.num_rows
    assert all(
        case.startswith("home1/") for case in log[log["case:home"] == 1]["case:concept:name"]
    )
    many, one = (pm4py.read_ocel2_json(str(each["ocel"])) for each in (whole, own))
    assert many.relations["ocel:oid"].str.startswith("home1/").sum() == len(one.relations)
    assert many.events["ocel:eid"].is_unique and many.objects["ocel:oid"].is_unique

    with pytest.raises(dwellsim.RunError, match="never overwritten"):
        corpus.export("casas", whole["casas"])


def test_an_export_of_a_batch_has_the_parameters_and_keeps_a_seed_in_one_split(no_workers):
    batch = dwellsim.batch("starter", seeds=2, vary={"pace": [1, 2]}, duration="10min", out="out")
    with batch.export("csv", "all.csv").open(encoding="utf-8") as file:
        keys = {(row["run"], row["seed"], row["pace"]) for row in csv.DictReader(file)}
    assert keys == {("0", "0", "1"), ("1", "0", "2"), ("2", "1", "1"), ("3", "1", "2")}
    splits = {(row["home"], row["split"]) for row in batch.features().to_pylist()}
    assert splits == {(0, "train"), (1, "train"), (2, "test"), (3, "test")}
    assert len(list(batch.export("windows", "each").glob("run-0000?-windows.csv"))) == 4


def test_the_report_shows_the_plans_and_the_households(corpus):
    page = (corpus.path / "report.html").read_text(encoding="utf-8")
    assert "3 homes with 3 residents" in page and '<img alt="Plans"' in page
    assert re.search(r"<td>single</td><td>3</td><td>1</td>", page)


def test_habits_count_each_hour_once_under_its_innermost_activity():
    spans = [  # of one day, in hours
        (0, "sleep", 0, 7),
        (1, "hygiene", 3, 3.5),
        (0, "work", 8, 13),
        (1, "out", 8, 12),
        (2, "out", 8, 8.25),
        (0, "sleep", 14, 15),
        (0, "out", 16, 17),
        (0, "out", 17, 18),
    ]
    with duckdb.connect() as database:
        database.from_arrow(pa.table(list(zip(*spans, strict=True)), list("dcab"))).create("spans")
        database.execute("""CREATE VIEW activities AS SELECT 0 AS home, 'ada' AS agent, d AS depth,
            c AS category, to_timestamp(a * 3600) AS start_time, to_timestamp(b * 3600) AS end_time
            FROM spans;
            CREATE VIEW people AS SELECT 0 AS home, 'ada' AS agent, 'resident' AS role""")
        [found] = habits_of(database, days=1, homes=1).to_pylist()
    assert [found[each] for each in ("rising", "asleep", "out", "outings")] == [7, 7.5, 6, 2]
