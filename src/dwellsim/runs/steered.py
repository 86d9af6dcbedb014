"""Drives a run as its Steering says."""

import signal
from collections.abc import Callable

from dwellsim.runs.driver import Driver, Progress
from dwellsim.runs.pacing import Throttle
from dwellsim.runs.steering import Job, Steering


class Helm:
    """Takes the turns of a Driver. `throttle` is the run's clock, or the pace of its link's."""

    def __init__(self, driver: Driver, steering: Steering, throttle: Throttle) -> None:
        self.driver, self.steering, self.throttle = driver, steering, throttle
        self.flushed_at: int | None = None
        steering.folder = driver.writer.folder
        steering.interrupt = driver.pause

    def drive(
        self, signals: list[signal.Signals], on_progress: Callable[[Progress], object] | None
    ) -> None:
        driver = self.driver
        driver.show()
        driver.drive(signals, on_progress, lambda: self._turn(signals))
        self.steering.now = driver.simulator.now if driver.ended is None else driver.ended

    def _turn(self, signals: list[signal.Signals]) -> None:
        driver = self.driver
        wishes = self.steering.wishes(driver.simulator.now)
        if wishes.jobs and not driver.course.watchers:  # or else each turn ends with this
            driver.show()
        for job in wishes.jobs:
            _do(job)
        if wishes.stop:
            return driver.end_by_hand()
        simulator = driver.simulator
        if wishes.paused and self.flushed_at != simulator.now:
            self.flushed_at = simulator.now
            driver.save()
        self.steering.settle_steps()
        self.throttle.set(wishes.speed if wishes.goal is None else None, wishes.paused)
        if not driver.session:
            simulator.clock = None if self.throttle.speed is None else self.throttle
        if not wishes.paused:
            return driver.go_on(wishes.goal)
        # A link is the simulator's clock, and tends its connections while that waits.
        clock = simulator.clock or self.throttle
        clock.wait(simulator.now, simulator.now + 1, lambda: bool(signals))
        return None


def _do(job: Job) -> None:
    if job.future.set_running_or_notify_cancel():
        try:
            job.future.set_result(job.function())
        except Exception as error:
            job.future.set_exception(error)
