"""A run on a thread of its own, for tests that steer it."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import dwellsim
from dwellsim.engine.expectations import ExpectationError
from dwellsim.engine.steering import Steering

PATIENCE_S = 300


class Onlooker:
    def __init__(self):
        self.worlds, self.rows, self.now = [], {}, None

    def begin(self, live):
        self.worlds.append(live.world)
        self.simulator = live.simulator

    def take(self, table, rows):
        self.rows[table] = self.rows.get(table, 0) + rows.num_rows

    def reached(self, now):
        self.now = now


@contextmanager
def steered(scenario, watcher=None, **options):
    """Its Steering, which starts paused, and a function that waits for the Run."""
    steering = Steering(paused=True, watcher=watcher or Onlooker())
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(dwellsim.run, scenario, steering=steering, **options)
        try:
            yield steering, lambda: running.result(PATIENCE_S)
        finally:
            steering.stop()
        with suppress(ExpectationError):  # which is raised once the run is complete
            running.result(PATIENCE_S)


def done(future):
    return future.result(PATIENCE_S)
