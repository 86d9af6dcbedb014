"""Playing, pausing, stepping and stopping a run from another thread."""

import threading

import pytest

import dwellsim
from dwellsim.devs import HOUR, MINUTE, SECOND
from dwellsim.engine.steering import Steering
from tests.brokers import until
from tests.homes import all_rows
from tests.steered import done, steered


def test_steering_does_not_change_the_tables():
    with steered("apartment", duration="12h") as (steering, result):
        done(steering.step(7 * HOUR + 1))
        for speed in (600, 1, 20_000):
            steering.set_speed(speed)
            steering.play()
            before = done(steering.call(lambda: steering.now))
            until(lambda before=before: done(steering.call(lambda: steering.now)) > before)
            steering.pause()
        steering.set_speed(None)
        steering.play()
        run = result()
    assert all_rows(run) == all_rows(dwellsim.run("apartment", duration="12h"))
    assert steering.watcher.rows == {k: n for k, n in run.summary["rows"].items() if n}


def test_a_step_goes_exactly_so_far_and_leaves_its_rows_on_the_disk():
    with steered("apartment", duration="1d") as (steering, _):
        steering.step(8 * HOUR)
        assert done(steering.step(MINUTE + 1)) == 8 * HOUR + MINUTE + 1
        assert steering.paused and steering.now == steering.watcher.now == 8 * HOUR + MINUTE + 1
        stored = dwellsim.open_run(steering.folder)
        assert not stored.complete
        assert stored.readings.num_rows == steering.watcher.rows["readings"] > 0


@pytest.mark.parametrize(
    ("example", "length"),
    [("apartment", 9 * HOUR + 7), ("starter", 100 * SECOND), ("hotspot", 61 * SECOND + 500)],
)
def test_a_stopped_run_is_complete_and_its_folder_gives_the_same_rows_again(example, length):
    with steered(example) as (steering, result):
        done(steering.step(length))
        steering.stop()
        run = result()
    assert run.complete and run.summary["ended_by"] == "hand"
    assert run.summary["simulated_s"] == length / SECOND
    assert all_rows(dwellsim.run(run.path)) == all_rows(run)


def test_a_call_runs_on_the_simulations_thread_and_its_failure_is_its_own():
    with steered("starter") as (steering, result):
        assert done(steering.call(threading.get_ident)) != threading.get_ident()
        with pytest.raises(ZeroDivisionError):
            done(steering.call(lambda: 1 / 0))
        steering.play()
        assert result().complete
    with pytest.raises(dwellsim.RunError, match="has ended"):
        done(steering.call(int))


def test_nobody_is_left_waiting_for_a_run_that_cannot_start():
    steering = Steering()
    waiting = [steering.call(int), steering.step(SECOND)]
    with pytest.raises(dwellsim.InputError):
        dwellsim.run("nowhere.yaml", steering=steering)
    assert all(isinstance(future.exception(0), dwellsim.RunError) for future in waiting)


def test_a_speed_of_nought_is_refused():
    with pytest.raises(dwellsim.InputError, match="speed must be between"):
        Steering().set_speed(0)
