"""What a study opens with, on the terminal and in its report; and what a resumed batch accepts."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from markupsafe import escape

import dwellsim
from dwellsim.cli.findings import print_findings
from dwellsim.study.batch.folder import Batch
from dwellsim.study.batch.records import Manifest, RunOutcome
from dwellsim.study.batch.run_set import run_folder
from dwellsim.study.batch.running import resume
from dwellsim.study.batch.summary import summarise
from dwellsim.study.findings import read_findings

HOME = """\
name: home
duration: 1min
parameters: {pace: 1}
plan:
  rooms:
    hall: {rect: [0, 0, 4, 3]}
people:
  ada: {at: hall, speed: $pace, script: ada.ail}
"""
REWORDED = """\
# Ada at home
about: She waits.
parameters:
  pace: 1  # m/s
people: {ada: {script: ada.ail, at: "hall", speed: $pace}}

plan: {rooms: {hall: {rect: [0, 0, 4, 3]}}}
duration: 60s
name: home
"""


def verdict_for(values, monkeypatch, points=None, about=""):
    """Of a batch with a row of values for each seed. None is a run that has not been made."""
    monkeypatch.setattr("dwellsim.study.batch.summary.pictures", lambda *_: [])
    manifest = Manifest(
        **dict.fromkeys(("name", "version", "fingerprint"), ""),
        timezone="UTC",
        seeds=list(range(len(values))),
        points=points or [{"door": str(n)} for n in range(len(values[0]))],
        sampled=False,
        duration=None,
        settings={},
        parameters={},
        metrics={"wait": about},
    )
    flat = enumerate(value for row in values for value in row)
    outcomes = {n: RunOutcome(complete=True, metrics={"wait": v}) for n, v in flat if v is not None}
    return summarise(Batch(Path(), manifest, outcomes)).verdict


@pytest.mark.parametrize(
    ("values", "answer", "trust", "step"),
    [
        (
            [[n, n + 10 + n % 2] for n in range(6)],
            "makes a clear difference",
            "once in 20",
            "watch",
        ),
        ([[5, 5 + n % 2 * 3 - 1] for n in range(6)], "no clear difference", "more seeds", "repeat"),
        ([[n + 300, n + 301] for n in range(6)], "a small difference", "very same", "watch"),
        ([[n, n] for n in range(6)], "made no difference", "6 seeds for each", "repeat"),
        ([[1, 9]], "no clear difference so far", "too few", "repeat"),
        ([[4, None], [None, None]], 'with door=0, "wait" is 4', "1 of the 4 runs", "resume"),
        (
            [[4, np.nan]] * 6,
            'with door=0, "wait" is 4. "wait" has no value in 6 of 12 runs, all of them with',
            "6 seeds",
            "repeat",
        ),
        ([[None]], "No run has finished.", "nothing yet", "resume"),
    ],
)
def test_a_batch_says_no_more_than_its_runs_show(values, answer, trust, step, monkeypatch):
    verdict = verdict_for(values, monkeypatch)
    assert answer in verdict.answer and trust in verdict.trust and verdict.step.do == step


def test_a_batch_names_the_key_that_matters_and_goes_from_the_baseline(monkeypatch):
    points = [{"door": door, "sign": sign} for door in "12" for sign in ("off", "on")]
    verdict = verdict_for([[9, 9, 4, 4]] * 6, monkeypatch, points, "Time in the queue.")
    assert verdict.answer == (
        'Changing door makes a clear difference. On average, "Time in the queue" (wait) goes '
        "from 9 with door=1 to 4 with door=2 (both with sign=off)."
    )
    assert verdict.step.run == 2


def test_among_many_values_chance_is_seldom_called_a_clear_difference(monkeypatch):
    noise = np.random.default_rng(1).normal(size=(100, 8, 10)).tolist()
    clear = sum("no clear" not in verdict_for(each, monkeypatch).answer for each in noise)
    assert clear <= 10  # 5 in 100 are allowed; testing the extremes as one pair gives about 50


def test_with_no_crowd_the_terminal_and_the_report_say_so_and_blame_no_wiring(capsys):
    settings = {"limit": 1000, "load": 20, "forecast.horizon": "1min"}
    found = dwellsim.forecast("concourse", seed=1, copies=2, duration="2min", settings=settings)
    answer = found.findings.verdict.answer
    assert answer.startswith('No crowd formed: "concourse" held at most')
    print_findings(found.findings, found.path)
    said = capsys.readouterr().out
    assert said.startswith(answer) and "--for 20min" in said and "listen" not in said
    assert escape(answer) in (found.path / "report.html").read_text()


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    (folder / "home.yaml").write_text(HOME)
    (folder / "ada.ail").write_text("goto(hall);\nwait(1min);\n")
    again(folder)
    return folder


def again(folder=Path()):
    return dwellsim.batch(
        folder / "home.yaml", seeds=2, vary={"pace": "1,2"}, workers=1, out=folder / "out"
    )


@pytest.fixture(params=["with its own copy", "from before batches had a copy"])
def unfinished(finished, request):
    shutil.copytree(finished, ".", dirs_exist_ok=True)
    shutil.rmtree(run_folder(Path("out"), 3))
    if "before" in request.param:
        shutil.rmtree("out/inputs")
        manifest = json.loads(Path("out/batch.json").read_text())
        del manifest["inputs"]
        Path("out/batch.json").write_text(json.dumps(manifest))


def test_comments_and_layout_do_not_keep_a_batch_from_being_resumed(unfinished):
    Path("home.yaml").write_text(REWORDED)
    Path("ada.ail").write_text("// slowly\ngoto( hall ); /* then */ wait(1min);")
    assert again().complete and not read_findings(Path("out")).failures


@pytest.mark.parametrize(
    ("file", "old", "new"), [("home.yaml", "4,", "5,"), ("ada.ail", "1m", "2m")]
)
def test_a_change_of_meaning_keeps_a_batch_from_being_resumed(unfinished, file, old, new):
    Path(file).write_text(Path(file).read_text().replace(old, new))
    with pytest.raises(dwellsim.RunError, match="another scenario"):
        again()


def test_a_batch_whose_own_copy_was_changed_is_not_resumed(finished):
    shutil.copytree(finished / "out", "out")
    next(Path("out/inputs").rglob("ada.ail")).write_text("wait(1s);")
    with pytest.raises(dwellsim.RunError, match=r"copy of its scenario.*has been changed"):
        resume(Path("out"))
