"""Batches on real processes, beside the same runs made one at a time."""

import os
import shutil
import signal
from collections import defaultdict
from pathlib import Path

import psutil
import pytest

import dwellsim
from dwellsim.messages.tables import TABLES
from dwellsim.study.batch import cluster as dask_executor
from dwellsim.study.batch import pool
from dwellsim.study.findings import read_findings
from tests.clusters import cluster
from tests.homes import write

SCENARIO = """\
duration: 10s
seed: 5
parameters: {mood: calm}
nodes:
  box:
    models:
      tape: {type: replay, file: tape.csv}
      dice: {type: dice, mood: $mood}
metrics:
  roll: SELECT sum(value) FROM signals WHERE port = 'roll'
"""
PLUGIN = """\
import os
from pathlib import Path

from dwellsim.devices import Device


class Dice(Device):
    def __init__(self, name, stream, mood: str = "calm"):
        super().__init__(name)
        self.roll, self.stream, self.mood = self.output_port("roll"), stream, mood
        self.alarm = 1_000_000

    def wake(self):
        print("a plug-in may print")
        scar = Path(os.environ["SCAR"])
        if self.mood == "deadly" or (self.mood == "unlucky" and not scar.exists()):
            scar.touch()
            os.kill(os.getpid(), 9)
        self.send(self.roll, self.stream.uniform() / (self.mood != "faulty"))
"""
PLUGINS = ["own/dice.py"]


@pytest.fixture(autouse=True)
def scenario(in_empty_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("SCAR", str(tmp_path / "scar"))
    write("own/scenario.yaml", SCENARIO)
    write("own/tape.csv", "time,level\n1,3\n2,4\n")
    write("own/dice.py", PLUGIN)


def alone(seed, mood):
    run = dwellsim.run("own", seed=seed, settings={"mood": mood}, plugins=PLUGINS)
    return {table: sorted(run.table(table).to_pylist(), key=str) for table in TABLES}


def within(batch):
    """The same for each run of a batch, by its seed and mood."""
    found = defaultdict(lambda: {table: [] for table in TABLES})
    with batch.connected() as database:
        for table in TABLES:
            rows = database.sql(f"SELECT * EXCLUDE (run) FROM {table}").to_arrow_table()
            for row in sorted(rows.to_pylist(), key=str):
                found[row.pop("seed"), row.pop("mood")][table].append(row)
    return found


def workers():
    """Those that this process has started, at any remove."""
    children = psutil.Process().children(recursive=True)
    alive = [child for child in children if child.status() != psutil.STATUS_ZOMBIE]
    return [child for child in alive if "batch" in child.cmdline()]


def test_a_batch_outlives_a_stop_a_fault_and_dying_workers(monkeypatch):
    monkeypatch.setattr(pool, "TRIES", 2)  # each further try costs a worker's start
    moods = ["calm", "faulty", "unlucky", "glad", "deadly"]
    order = {"seeds": 1, "vary": {"mood": moods}, "plugins": PLUGINS, "out": "out", "workers": 1}
    write("out/.kept", "not ours")

    def stop(share, words):
        if share == 1 / 5:
            with pytest.raises(dwellsim.RunError, match="a batch is running in this folder"):
                dwellsim.batch("own", **order)
            os.kill(os.getpid(), signal.SIGTERM)

    Path("scar").touch()
    with pytest.raises(KeyboardInterrupt) as stopped:
        dwellsim.batch("own", **order, on_progress=stop)
    assert stopped.value.cause == signal.SIGTERM and not workers()
    assert dwellsim.open_batch("out").runs["status"].to_pylist() == ["complete"] + ["waiting"] * 4

    Path("scar").unlink()
    batch = dwellsim.batch("own", **order)
    assert not workers() and Path("out/.kept").read_text() == "not ours"
    expected = alone(5, "calm")
    assert within(batch) == {(5, mood): expected for mood in ("calm", "unlucky", "glad")}
    [roll] = [row["value"] for row in expected["signals"] if row["port"] == "roll"]
    assert batch.runs["roll"].to_pylist() == [roll, None, roll, roll, None]

    calm, faulty, unlucky, glad, _ = batch.runs["worker"].to_pylist()
    assert calm == stopped.value.batch.runs["worker"][0].as_py()  # it was not made again
    assert len({calm, faulty, unlucky}) == 3 and unlucky == glad
    fault, death = read_findings(Path("out")).failures[:2]
    assert fault.startswith("Run 1 (seed 5, mood=faulty): dice.py:19: ") and "ZeroDiv" in fault
    assert death.startswith("Run 4 (seed 5, mood=deadly): its worker died 2 times")


def test_a_cluster_that_loses_a_worker_gives_each_run_once_without_our_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(dask_executor, "PIECE_BYTES", 4_000)  # so that a run comes in several
    expected = {(seed, "calm"): alone(seed, "calm") for seed in range(5, 11)}
    with cluster(tmp_path) as (address, processes):

        def harm(share, words):
            if share is not None:
                shutil.rmtree("own", ignore_errors=True)
            if share:
                processes[0].kill()

        order = {"seeds": 6, "plugins": PLUGINS, "out": "out", "scheduler": address}
        batch = dwellsim.batch("own", **order, on_progress=harm)
        assert processes[0].poll() == -9 and not workers()
    assert batch.complete and not batch.failures
    assert within(batch) == expected
    assert not list(tmp_path.glob("worker-1/**/dwellsim-*"))
