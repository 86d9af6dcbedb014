"""What the worker process of one study does: `work` is its job, and the rest answers the server.

Each process makes one study, so its state is the module's.
"""

import signal
from concurrent.futures import Future
from contextlib import suppress

import dwellsim
from dwellsim.core.options import spelling
from dwellsim.core.result_files import CORPUS_FILE
from dwellsim.core.system import lower_priority
from dwellsim.options.copies import RANDOM
from dwellsim.server.spelling import for_studio
from dwellsim.server.study_requests import CopiesRequest, CorpusRequest, StudyOrder
from dwellsim.study.batch.running import resume
from dwellsim.study.corpus.running import resume_corpus
from dwellsim.study.findings import CHECKING

_accepted: Future[None] = Future()
_progress: tuple[float | None, str] = None, "starting"


def work(order: StudyOrder) -> None:
    """An interruption cancels the study, as Ctrl-C does on the command line."""
    if not isinstance(order.asked, CopiesRequest):  # which has a speed to keep
        lower_priority()  # the runs that someone watches come first
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    with spelling(for_studio), suppress(KeyboardInterrupt):
        _study(order)
        _accept()


def started() -> Future[None]:
    """It is done once the study has checked its options."""
    return _accepted


def progress() -> Future[tuple[float | None, str]]:
    """The share that is done, and what the study is doing."""
    answer: Future[tuple[float | None, str]] = Future()
    answer.set_result(_progress)
    return answer


def _study(order: StudyOrder) -> None:
    if isinstance(order.asked, CorpusRequest):
        asked = order.asked.model_dump(exclude={"kind"})
        dwellsim.make_homes(**asked, out=order.out, on_progress=_note_progress)
        return
    if isinstance(order.asked, CopiesRequest):
        _load_test(order, order.asked)
        return
    if order.asked is None:
        if (order.out / CORPUS_FILE).exists():
            resume_corpus(order.out, order.count, _note_progress)
        else:
            resume(order.out, plugins=order.plugins, on_progress=_note_progress)
        return
    given = order.asked.model_dump(exclude={"kind", "scenario", "source"})
    given |= order.model_dump(include={"source", "out", "plugins"}, exclude_none=True)
    getattr(dwellsim, order.asked.kind)(order.scenario, **given, on_progress=_note_progress)


def _load_test(order: StudyOrder, asked: CopiesRequest) -> None:
    dwellsim.run_copies(
        RANDOM if asked.generated else str(order.scenario),
        link=dwellsim.Mqtt(asked.mqtt, wait=asked.wait, max_rate=asked.max_rate),
        **asked.model_dump(include={"copies", "speed", "duration", "seed", "settings"}),
        **order.model_dump(include={"out", "plugins"}),
        on_progress=_note_progress,
    )


def _accept() -> None:
    if not _accepted.done():
        _accepted.set_result(None)


def _note_progress(share: float | None, words: str) -> None:
    global _progress
    _progress = share, words
    if words != CHECKING:
        _accept()
