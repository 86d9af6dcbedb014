import threading
import time

import pytest

from dwellsim.devs import DAY, SECOND, Coupled, KernelError, PacedClock, Simulator
from tests.devs.parts import Recorder, Sender


class SlackWall:
    """A wall on which every sleep lasts 300 microseconds too long."""

    def __init__(self, on_sleep=lambda: None):
        self.time, self.on_sleep = 77, on_sleep

    def read(self):
        return self.time

    def sleep(self, duration_us):
        self.time += duration_us + 300
        self.on_sleep()


@pytest.mark.parametrize("speed", [0.5, 1, 60])
def test_oversleeping_does_not_add_up(speed):
    wall, lateness = SlackWall(), []
    sender = Sender("s", *[(number * SECOND, 0) for number in range(200)])
    simulator = Simulator(sender, clock=PacedClock(speed, wall))
    simulator.listen(sender.out, lambda time, _: lateness.append(wall.time - 77 - time / speed))
    for until in range(0, 201 * SECOND, 5 * SECOND):
        simulator.run(until)
    assert len(lateness) == 200
    assert 0 <= min(lateness) <= max(lateness) <= 302


def test_a_restart_goes_on_from_now_at_the_new_speed():
    wall = SlackWall()
    clock = PacedClock(1, wall)
    simulator = Simulator(Recorder("r"), clock=clock)
    simulator.run(until=SECOND)
    wall.time = 100 * SECOND
    clock.restart(10)
    simulator.run(until=21 * SECOND)
    assert wall.time == pytest.approx(102 * SECOND, abs=302)


def test_a_paced_run_is_never_early_by_the_real_wall():
    start = time.monotonic()
    Simulator(Recorder("r"), clock=PacedClock(100)).run(until=5 * SECOND)
    assert time.monotonic() - start >= 0.0499


def test_live_input_is_stamped_and_its_replay_gives_the_same_run():
    def build(**hooks):
        top = Coupled("top")
        sender, recorder = Sender("s", (9_000, "late")), Recorder("r", timeout=2_300)
        top.connect(top.add(sender).out, top.add(recorder).inlet)
        return Simulator(top, **hooks), recorder

    stamps = []
    wall = SlackWall(on_sleep=lambda: live.inject(heard.inlet, wall.time))
    live, heard = build(clock=PacedClock(1, wall), on_input=lambda *stamp: stamps.append(stamp))
    live.run(until=20_000)
    assert [time for time, _, _ in stamps[:3]] == [2_300, 4_600, 6_900]

    replay, heard_again = build()
    for stamp, _, value in stamps:
        replay.inject(heard_again.inlet, value, at=stamp)
    replay.run(until=20_000)
    assert heard_again.log == heard.log


def test_another_thread_can_send_input_and_pause():
    recorder = Recorder("r")
    simulator = Simulator(recorder, clock=PacedClock())
    simulator.listen(recorder.inlet, lambda time, value: simulator.pause())
    threading.Timer(0.01, simulator.inject, (recorder.inlet, "hello")).start()
    simulator.run(until=DAY)
    assert [values for _, _, values in recorder.log] == [["hello"]]


def test_input_never_enters_an_instant_that_has_begun():
    recorder = Recorder("r", first=5)
    simulator = Simulator(recorder)
    simulator.step()
    with pytest.raises(KernelError, match="too late"):
        simulator.inject(recorder.inlet, "x", at=5)
    simulator.inject(recorder.inlet, "x")
    simulator.run()
    assert recorder.log == [(5, "internal"), (6, 1, ["x"])]
