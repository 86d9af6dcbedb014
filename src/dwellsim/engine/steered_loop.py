"""Drives a run as its Steering says."""

import signal
from collections.abc import Callable

from dwellsim.core.errors import InputError
from dwellsim.engine.driver import Driver, Progress
from dwellsim.engine.editing import Editor
from dwellsim.engine.pacing import Throttle
from dwellsim.engine.staging import Stage
from dwellsim.engine.steering import Steering, SteeringRequest


class SteeredLoop:
    """Takes the turns of a Driver. `throttle` is the run's clock, or the pace of its link's."""

    def __init__(
        self,
        stage: Stage,
        driver: Driver,
        steering: Steering,
        throttle: Throttle,
        signals: list[signal.Signals],
    ) -> None:
        self.driver, self.steering = driver, steering
        self.throttle, self.signals = throttle, signals
        self.saved_at: int | None = None
        steering.folder, steering.interrupt = driver.writer.folder, driver.pause
        driver.on_flushed = steering.keep
        steering.editor = Editor(stage, driver, self._tend).apply

    def drive(self, on_progress: Callable[[Progress], object] | None) -> None:
        driver = self.driver
        driver.show()
        driver.drive(self.signals, on_progress, self._turn)
        self.steering.now = driver.simulator.now if driver.ended is None else driver.ended

    def _turn(self) -> None:
        driver, steering, simulator = self.driver, self.steering, self.driver.simulator
        wishes = steering.wishes(driver.simulator.now)
        for _ in range(wishes.jobs):
            driver.show()
            _do(steering.next_job())
        if wishes.stop:
            return driver.end_by_hand()
        if wishes.paused and self.saved_at != driver.simulator.now:
            self.saved_at = driver.simulator.now
            driver.save()
        steering.settle_steps()
        self.throttle.set(wishes.speed if wishes.goal is None else None, wishes.paused)
        if not driver.session:
            driver.simulator.clock = None if self.throttle.speed is None else self.throttle
        if wishes.paused:
            return self._hold(lambda: bool(self.signals))
        if driver.simulator is not simulator:
            return None  # it is an edit's, and has not heard of what was asked for meanwhile
        return driver.go_on(wishes.goal)

    def _hold(self, until: Callable[[], bool]) -> None:
        """A link is the simulator's clock, and tends its connections while that waits."""
        simulator = self.driver.simulator
        (simulator.clock or self.throttle).wait(simulator.now, simulator.now, until)

    def _tend(self) -> bool:
        """Keep a link alive during an edit, and say whether the run has been interrupted."""
        self.throttle.set(None, held=False)
        self._hold(lambda: True)
        return bool(self.signals)


def _do(job: SteeringRequest) -> None:
    if job.future.set_running_or_notify_cancel():
        try:
            job.future.set_result(job.function())
        except BaseException as error:
            job.future.set_exception(error)
            if not isinstance(error, InputError if job.vital else Exception):
                raise
