"""The process of one study. It tells how far it is, and SIGTERM cancels it."""

import os
import signal
from concurrent.futures import Future
from typing import Any

import dwellsim
from dwellsim.core.errors import DwellsimError
from dwellsim.server.channel import BROKE_OFF, ORDER, WorkerChannel
from dwellsim.server.study_orders import StudyOrder
from dwellsim.study.batch.running import resume
from dwellsim.study.findings import CHECKING


class StudyWorker:
    def __init__(self) -> None:
        self.channel, self.accepted = WorkerChannel(), False
        self.progress: tuple[float | None, str] = None, "starting"

    def work(self, line: str) -> None:
        """The order is answered once the study has checked its options, or has refused them."""
        os.nice(5)  # the runs that someone watches come first
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
        try:
            self.channel.obey(self._tell)
            self._study(StudyOrder.model_validate_json(line))
            self._accept()
        except KeyboardInterrupt:
            pass
        except DwellsimError as error:
            self.channel.say(BROKE_OFF if self.accepted else ORDER, error)

    def _study(self, order: StudyOrder) -> None:
        if order.asked is None:
            resume(order.out, plugins=order.plugins, on_progress=self._note)
            return
        given = order.asked.model_dump(exclude={"kind", "scenario", "source"})
        given |= order.model_dump(include={"source", "out", "plugins"}, exclude_none=True)
        getattr(dwellsim, order.asked.kind)(order.scenario, **given, on_progress=self._note)

    def _accept(self) -> None:
        if not self.accepted:
            self.accepted = True
            self.channel.say(ORDER, None)

    def _note(self, share: float | None, words: str) -> None:
        self.progress = share, words
        if words != CHECKING:
            self._accept()

    def _tell(self, kind: str, body: object) -> Future[Any]:
        told: Future[Any] = Future()
        told.set_result(self.progress)
        return told


if __name__ == "__main__":
    worker = StudyWorker()
    worker.channel.serve(worker.work)
