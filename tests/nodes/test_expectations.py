"""How a trigger that is still unanswered at the end of a run is judged."""

import subprocess
import sys

import pytest

import dwellsim
from dwellsim.nodes.results import verdict_in_words
from tests.homes import simulate, spans, write

UNANSWERED = """\
duration: 1h
plan: {rooms: {hall: {rect: [0, 0, 4, 2]}}}
sensors: {hall_motion: {type: motion, room: hall}}
people: {ada: {at: hall, script: "wander(1h);"}}
expect:
  light follows motion: {when: {hall_motion: "on"}, then: {hall_light: ON}, within: 2h}
"""


def judged(asked, answered, **more):
    """A run of 100 s. Each list has the seconds at which its signal is 1 for half a millisecond."""

    def pulses(times):
        rows = [row for t in times for row in ([f"{t}s", 1], [f"{t + 0.0005:.4f}s", 0])]
        return {"type": "replay", "values": [["0s", 0], *rows]}

    models = {"ask": pulses(asked), "answer": pulses(answered)}
    it = {"when": {"n.ask.value": 1}, "then": {"n.answer.value": 1}, "within": "1h"} | more
    try:
        run = simulate(
            {"duration": "100s", "nodes": {"n": {"models": models}}, "expect": {"it": it}}
        )
    except dwellsim.ExpectationError as error:
        run = error.run
    return run.summary["expectations"]["it"], spans(run, "incidents")


def test_too_few_checks_are_not_told_as_misses():
    verdict = {"met": False, "waiting": False, "checked": 1, "at_least": 3, "missed": 0}
    assert verdict_in_words(verdict) == "UNMET, as it passed 1 check and needs 3 checks"
    never = verdict_in_words(verdict | {"checked": 0})
    assert never == "UNMET, as it was never put to the test and needs 3 checks"


def test_a_trigger_that_is_never_answered_fails_the_command_and_says_why():
    command = [sys.executable, "-m", "dwellsim", "run", write("hall.yaml", UNANSWERED)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert "light follows motion: UNMET, with 1 missed in 1 check" in done.stdout
    assert "still unanswered when the run ended, 59min" in done.stderr


@pytest.mark.parametrize(
    ("asked", "answered", "missed_from"),
    [
        ([50], [], 50),
        ([98.9], [], 98.9),
        ([99.999], [], None),  # in the last second
        ([10, 50], [10.01], 50),  # the automation has stopped
        ([10, 85], [20], None),  # it takes 10 s, and has had 15
        ([10, 75], [20], 75),  # it has had 25
    ],
)
def test_an_unanswered_trigger_is_a_miss_unless_no_answer_was_due_yet(asked, answered, missed_from):
    verdict, incidents = judged(asked, answered)
    assert (verdict["met"], verdict["waiting"]) == (missed_from is None,) * 2
    assert incidents == [("unmet_expectation", missed_from, 100)] * (missed_from is not None)


def test_a_trigger_that_came_too_late_to_judge_does_not_count_towards_at_least():
    assert judged([10, 99.5], [10.01], at_least=1)[0]["met"]
    assert not judged([10, 99.5], [10.01], at_least=2)[0]["met"]


@pytest.mark.parametrize(("held", "met"), [("90s", False), ("99.5s", True)])
def test_with_for_the_wait_counts_from_when_the_state_has_held_that_long(held, met):
    verdict, _ = judged([], [], when={"n.ask.value": 0}, **{"for": held})
    assert (verdict["met"], verdict["unanswered_s"]) == (met, None if met else 10)
