"""The process of one study. It tells how far it is, and SIGTERM cancels it."""

import os
import signal
from concurrent.futures import Future
from typing import Any

import dwellsim
from dwellsim.errors import DwellsimError
from dwellsim.server.channel import BROKE_OFF, ORDER, Channel
from dwellsim.server.study_orders import StudyOrder


class Worker:
    def __init__(self) -> None:
        self.channel = Channel()
        self.progress: tuple[float | None, str] = None, "starting"

    def work(self, line: str) -> None:
        order = StudyOrder.model_validate_json(line)
        given = order.asked.model_dump(exclude={"kind", "scenario", "source"})
        given |= order.model_dump(include={"source", "out", "plugins"}, exclude_none=True)
        os.nice(5)  # the runs that someone watches come first
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
        try:
            self.channel.say(ORDER, None)
            self.channel.obey(self._tell)
            getattr(dwellsim, order.asked.kind)(order.scenario, **given, on_progress=self._note)
        except KeyboardInterrupt:
            pass
        except DwellsimError as error:
            self.channel.say(BROKE_OFF, error)

    def _note(self, share: float | None, words: str) -> None:
        self.progress = share, words

    def _tell(self, kind: str, body: object) -> Future[Any]:
        told: Future[Any] = Future()
        told.set_result(self.progress)
        return told


if __name__ == "__main__":
    worker = Worker()
    worker.channel.serve(worker.work)
