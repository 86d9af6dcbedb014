"""`run_copies`: sets many homes up on one broker, runs them, and stores what they did."""

import gc
import signal
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import dwellsim
from dwellsim.core.errors import DwellsimError, RunError
from dwellsim.core.garbage import collector_paused
from dwellsim.core.interrupts import deferring_signals
from dwellsim.core.specs import parse_duration
from dwellsim.core.textfiles.drafts import replacing
from dwellsim.engine.arguments import length_of
from dwellsim.engine.live_run import Interfaces, LiveRun
from dwellsim.live.bridge import BrokerBridge
from dwellsim.live.link import as_link
from dwellsim.live.shared_link import SharedLink
from dwellsim.messages.tables import own_tables
from dwellsim.options.copies import CopiesOptions
from dwellsim.options.model import takes
from dwellsim.study.batch.run_set import run_folder
from dwellsim.study.checks import check_vacant, study_folder
from dwellsim.study.copies import COPIES_FILE
from dwellsim.study.copies.folder import Copies, open_copies
from dwellsim.study.copies.home_loop import HomeLoop
from dwellsim.study.copies.records import CopiesManifest
from dwellsim.study.copies.scheduler import HomeScheduler
from dwellsim.study.copies.sources import HomeSource, source_of
from dwellsim.study.findings import CHECKING, OnProgress


class CopiesStopped(KeyboardInterrupt):
    """The exception for a run of many homes that a signal ended. `copies` holds its rows so far."""

    def __init__(self, copies: Copies, cause: signal.Signals) -> None:
        super().__init__(f"{copies.path}: {copies.caveat()}")
        self.copies, self.cause = copies, cause


@takes(CopiesOptions)
def run_copies(options: CopiesOptions) -> Copies:
    """Run many homes at once on one broker, as `dwellsim run --copies` does.

    A home that fails, or misses an expectation, raises nothing: it is in the result's `failures`.
    """
    began, show = time.monotonic(), options.on_progress or (lambda share, words: None)
    show(None, CHECKING)
    link = as_link(options.link)
    check_vacant(options.out)
    source = source_of(options)
    with ExitStack() as stack:
        is_paced = options.speed is not None
        shared = stack.enter_context(
            SharedLink(replace(link, wait="0s"), source.name, options.copies, is_paced)
        )
        test = LoadTest(options, source, shared, show)
        stack.enter_context(_collector_paused())
        with source.preparing():
            test.build()
        signals = stack.enter_context(deferring_signals(test.pause))
        test.run(signals, began, parse_duration(link.wait) / 1e6)
    copies = open_copies(test.folder)
    copies.report()
    if signals and not copies.complete:
        raise CopiesStopped(copies, signals[0])
    return copies


class LoadTest:
    """A run of many homes, from building the first to storing the last."""

    folder: Path

    def __init__(
        self, options: CopiesOptions, source: HomeSource, link: SharedLink, show: OnProgress
    ) -> None:
        self.options, self.source, self.link, self.show = options, source, link, show
        self.built: dict[int, tuple[LiveRun, BrokerBridge]] = {}
        self.homes: list[HomeLoop] = []
        self.scheduler: HomeScheduler | None = None
        self.manifest = CopiesManifest(
            name=source.name,
            version=dwellsim.__version__,
            timezone="UTC",
            broker=str(link.connections.access.address),
            speed=options.speed,
            homes=[],
        )

    def pause(self) -> None:
        if self.scheduler:
            self.scheduler.pause()

    def build(self) -> None:
        """Build and connect each home. No folder is made unless the broker takes them all."""
        manifest, count = self.manifest, self.options.copies
        for number in range(count):
            if number:  # the first may still show that an option or the broker is at fault
                self.show(number / count, f"starting home {number:,} of {count:,}")
            manifest.homes.append({})
            try:
                live, info = self._built_home(number, manifest.homes[number])
            except Exception as error:
                if not number:
                    raise
                is_ours = isinstance(error, DwellsimError)
                manifest.failures[number] = str(error) if is_ours else repr(error)
                continue
            self.built[number] = live, (bridge := self.link.connect(info))
            manifest.homes[number]["base"] = bridge.publisher.topics.base
        first = self.built[0][0].scenario
        manifest.timezone, manifest.own_tables = (
            str(first.spec.start.tzinfo),
            own_tables(first.tables),
        )

    def run(self, signals: list[signal.Signals], began: float, wait_s: float) -> None:
        files = {COPIES_FILE: self.manifest.model_dump_json()}
        self.folder = study_folder(self.options.out, self.source.name, "copies", files)
        self.link.connections.stopping = lambda: bool(signals)
        start_s = 0.0
        try:
            self.show(None, "announcing the homes")
            for number, (live, bridge) in self.built.items():
                live.record_to(run_folder(self.folder, number), among=max(2, len(self.built)))
                self.homes.append(HomeLoop(number, live, bridge, signals))
            scheduler = HomeScheduler(
                self.homes, self.link.connections, self.options.speed, signals
            )
            self.scheduler = scheduler
            self.link.wait_for_subscribers(wait_s)
            scheduler.take_first_instants()
            gc.freeze()  # a collection that went through all the homes would stop them for seconds
            gc.enable()
            start_s = time.monotonic() - began - wait_s
            scheduler.run(self.show)
            self._sign_off(signals)
        except BaseException as error:
            cause = str(error) if isinstance(error, RunError) else repr(error)
            self._store(cause.rstrip("."), start_s)
            if isinstance(error, RunError):
                raise RunError(f"{cause}\nThe homes' rows so far are in {self.folder}.") from error
            raise
        name = signals[0].name.replace("SIGINT", "Ctrl-C") if signals else None
        self._store(name, start_s)

    def _built_home(self, number: int, about: dict[str, Any]) -> tuple[LiveRun, dict[str, Any]]:
        scenario, seed, facts = self.source.home(number)
        about |= {**facts, "seed": seed}
        length = length_of(scenario, self.options.duration)
        live = LiveRun(scenario, seed, length, Interfaces(live_readings=True, open=True))
        return live, live.describe()

    def _sign_off(self, signals: list[signal.Signals]) -> None:
        if signals:
            self.link.connections.notify("Stopping. Wait until the homes' rows have been stored.")
        self.show(1, "delivering the last messages")
        for home in self.homes:
            until = home.live.scenario.spec.until
            if signal.SIGINT in signals and until and until.by_hand:
                home.live.end()
            home.sign_off()
        self.link.finish()

    def _store(self, stopped_by: str | None, start_s: float) -> None:
        manifest = self.manifest
        for done, home in enumerate(self.homes):
            self.show(done / len(self.homes), "writing the homes' last rows")
            home.store(stopped_by)
        manifest.failures |= {home.number: home.failure for home in self.homes if home.failure}
        manifest.stopped_by, manifest.notes = stopped_by, self.link.notes()
        clocks = (home.bridge.lockstep for home in self.homes)
        manifest.notes += next((said for each in clocks if each and (said := each.notes())), [])
        if self.scheduler:
            manifest.figures = figures = self.scheduler.figures(start_s)
            figures.sent, figures.peak_mb = self.link.connections.sent, self.link.peak_mb()
            figures.received = sum(home.bridge.received for home in self.homes)
        try:
            with replacing(self.folder / COPIES_FILE) as draft:
                draft.write_text(manifest.model_dump_json(indent=1), encoding="utf-8")
        except OSError as error:
            raise RunError(f"Cannot write to {self.folder}: {error.strerror}.") from None


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Turns the garbage collector off, and at the end puts it back as it was.

    All that is built stays in use, so looking through it again and again would be in vain.
    """
    had_frozen, was_enabled = gc.get_freeze_count(), gc.isenabled()
    try:
        with collector_paused():
            yield
    finally:
        if not was_enabled:  # the run turns it on once the homes are built
            gc.disable()
        if not had_frozen:
            gc.unfreeze()
