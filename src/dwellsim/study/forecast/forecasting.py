"""Sets a forecast up from what the user gave, runs it, and writes its folder."""

import math
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import NamedTuple

from dwellsim.core import limits
from dwellsim.core.errors import InputError, RunError
from dwellsim.core.extras import require
from dwellsim.core.interrupts import deferring_signals
from dwellsim.core.options import Option
from dwellsim.core.specs import format_duration
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.textfiles.drafts import write_new_files
from dwellsim.devs import CopyError, StallError, Stream
from dwellsim.engine.arguments import checked_seed
from dwellsim.live.link import Mqtt
from dwellsim.live.subscriber import ReadingSubscriber, following
from dwellsim.runs import Run, open_run
from dwellsim.runs.queries import connected
from dwellsim.scenario import Scenario, load
from dwellsim.study.checks import check_vacant, checked_count, checked_length, study_folder
from dwellsim.study.findings import Findings, OnProgress
from dwellsim.study.forecast import learning, stream
from dwellsim.study.forecast.alerts import ForecastAlerter
from dwellsim.study.forecast.ensemble import Climatology, Ensemble
from dwellsim.study.forecast.forecaster import Forecaster
from dwellsim.study.forecast.log import Exposure, ForecastLog
from dwellsim.study.forecast.predictor import PREDICTOR_FILE, read_predictor
from dwellsim.study.forecast.questions import ForecastQuestions
from dwellsim.study.forecast.replica import check_copyable
from dwellsim.study.forecast.reporting import findings_of
from dwellsim.study.forecast.sources import ForecastSource, SimulatedSource, later_start
from dwellsim.study.forecast.stored import StoredSource
from dwellsim.study.forecast.verdict import NO_FORECAST

#: The scenario, for readings that begin at this moment.
Dated = Callable[[datetime], Scenario]


class Forecasts(NamedTuple):
    path: Path
    findings: Findings


class ForecastInterrupted(KeyboardInterrupt):
    """Ctrl-C or a polite kill ended it. `forecasts` holds everything up to that moment."""

    def __init__(self, forecasts: Forecasts) -> None:
        super().__init__(f"{forecasts.path}: stopped.")
        self.forecasts = forecasts


def forecast(
    scenario: str | Path,
    *,
    source: str | Path | None = None,
    mqtt: str | Mqtt | None = None,
    seed: int | None = None,
    duration: str | timedelta | None = None,
    settings: Mapping[str, object] | None = None,
    copies: int | None = None,
    countermeasure: bool | None = None,
    learn: str | Path | Sequence[str | Path] = (),
    learn_seeds: int = 0,
    predictor: str | Path | None = None,
    speed: float = 1,
    plugins: Iterable[str | Path] = (),
    out: str | Path | None = None,
    on_progress: OnProgress | None = None,
) -> Forecasts:
    """Forecast a scenario's patterns into the folder `out`, by default runs/NAME-forecast-N.

    The readings are those of the run folder `source`, or else of the building on the broker
    `mqtt`, or else of a simulated twin with the `seed`, by default a fresh one.
    Alerts go to `mqtt`. Countermeasures go to a twin unless `countermeasure` is False, and to a
    broker only if it is True. A second predictor learns from the folders `learn` and from
    `learn_seeds` simulated runs, or is read from `predictor`. `speed` is that of a simulated
    building on the broker.
    """
    settings = {**(settings or {})}
    loader = partial(load, scenario, plugins=list(plugins))
    loaded = loader(settings=settings)
    brief, length = ForecastQuestions(loaded), checked_length(duration)
    check_copyable(loaded)
    copies = brief.spec.copies if copies is None else copies
    _check_numbers(copies, learn_seeds, speed)
    run, link = source and open_run(source), Mqtt(mqtt) if isinstance(mqtt, str) else mqtt
    if seed is not None and (run or link):
        message = "this is the seed of a simulated twin. Leave it out here."
        raise InputError.at(Option.SEED, message)
    if countermeasure and run:
        raise InputError.at(Option.COUNTERMEASURE, "a stored run is over, and cannot be acted on.")
    if speed != 1 and (run or not link):
        message = "this is the speed of a building that is followed on a broker. Leave it out here."
        raise InputError.at(Option.SPEED, message)
    seed = secrets.randbelow(10**9) if seed is None else checked_seed(seed)
    past = learning.runs_in([learn] if isinstance(learn, str | Path) else learn)
    if past or learn_seeds:
        require("learn", Option.LEARN if past else Option.LEARN_SEEDS)
        if predictor:
            raise InputError.at(Option.PREDICTOR, "either learn a predictor or give one, not both.")
    learned = read_predictor(Path(predictor), brief) if predictor else None
    if length is not None:
        _check_length(Option.DURATION, length, brief)
    simulated = (length or _own_length(loaded, brief)) if learn_seeds or not (run or link) else 0
    check_vacant(out)

    def dated(first: datetime) -> Scenario:
        start = later_start(loaded, first)
        return loader(settings=settings | {"start": f"{start:%Y-%m-%d %X}"}) if start else loaded

    with ExitStack() as stack:
        chores = _PeriodicTasks(stack.enter_context(deferring_signals(lambda: None)), on_progress)
        if link:
            sensors = {} if run else stream.followed(brief, loaded)
            chores.follower = stack.enter_context(following(link, loaded, sensors))
        feed: ForecastSource | None = None
        if run:
            loaded = dated(run.start)
            feed = StoredSource(brief, loaded, run, stack.enter_context(connected(run)), length)
        folder = forecaster = None
        try:
            if past or learn_seeds:
                lessons = _lessons(brief, loaded, past, learn_seeds, simulated, dated, chores)
                learned = learning.learn(brief, lessons, chores.tend)
            folder = study_folder(out, loaded.name, "forecast", {})
            if learned and not predictor:
                write_new_files(folder, {PREDICTOR_FILE: learned.model_dump_json()})
            if feed is None and (follower := chores.follower):
                chores.say(None, f"waiting for readings from {follower.connections.access.address}")
                first, early = stream.first_readings(brief, loaded, follower, speed, chores.tend)
                loaded = dated(first)
                feed = stream.StreamSource(
                    brief, loaded, follower, first, early, length, speed, chores.tend
                )
            chores.say(None, "starting the copies")
            feed = feed or SimulatedSource(brief, loaded, seed, simulated)
            calendar, topics = Calendar(loaded.spec.start), loaded.equipment.topics
            acts = not run and (not link if countermeasure is None else countermeasure)
            acts &= any(each.countermeasure for each in brief.spec.patterns.values())
            control = SimulatedSource(brief, loaded, seed, simulated) if acts and not link else None
            logbook = ForecastLog(brief, calendar, folder)
            logbook.untreated = Exposure(brief) if control else None
            model = brief, loaded, copies, feed.start, chores.tend
            herald = ForecastAlerter(brief, topics, calendar, chores.publish)
            forecaster = Forecaster(
                feed, Ensemble(*model), Climatology(*model), learned, herald, logbook, acts, control
            )
            forecaster.follow(chores.say)
        except KeyboardInterrupt:
            folder = folder or study_folder(out, loaded.name, "forecast", {})
            raise ForecastInterrupted(
                _conclude(folder, loaded, forecaster, chores, stopped=True)
            ) from None
        except (RunError, CopyError, StallError) as error:
            if folder is None:
                raise
            return _conclude(folder, loaded, forecaster, chores, failure=str(error))
        return _conclude(folder, loaded, forecaster, chores)


class _PeriodicTasks:
    """What goes on beside the work: the broker, the progress, and a request to stop."""

    def __init__(self, signals: Sequence[object], on_progress: OnProgress | None) -> None:
        self.signals, self.say = signals, on_progress or (lambda share, words: None)
        self.follower: ReadingSubscriber | None = None

    def tend(self) -> None:
        if self.signals:
            raise KeyboardInterrupt
        if self.follower:
            self.follower.pump()

    def publish(self, topic: str, text: str) -> None:
        if self.follower:
            self.follower.publish(topic, text)


def _lessons(
    brief: ForecastQuestions,
    scenario: Scenario,
    past: Sequence[Run],
    seeds: int,
    length: int,
    dated: Dated,
    chores: _PeriodicTasks,
) -> Iterator[tuple[ForecastSource, Calendar]]:
    total, draws = len(past) + seeds, Stream(0, "forecast", "lessons")
    for nth in range(total):
        chores.say(nth / total, f"learning from run {nth + 1:,} of {total:,}")
        if nth < len(past):
            own = dated(past[nth].start)
            with connected(past[nth]) as database:
                yield StoredSource(brief, own, past[nth], database), Calendar(own.spec.start)
        else:
            twin = SimulatedSource(brief, scenario, draws.bits() >> 1, length + brief.horizon)
            yield twin, Calendar(scenario.spec.start)


def _conclude(
    folder: Path,
    scenario: Scenario,
    forecaster: Forecaster | None,
    chores: _PeriodicTasks,
    stopped: bool = False,
    failure: str | None = None,
) -> Forecasts:
    findings = Findings(kind="forecast", name=scenario.name, verdict=NO_FORECAST)
    if forecaster and forecaster.logbook.made:
        counts = forecaster.source.inbox.counts.copy()
        counts["unreadable"] += chores.follower.unreadable if chores.follower else 0
        findings = findings_of(forecaster, scenario.name, +counts or {"on time": 0})
    elif not (stopped or failure):
        failure = "The readings ended before the first interval was over."
    if chores.follower and chores.follower.unsent:
        findings.notes += [
            f"While the broker was gone, {chores.follower.unsent:,} messages were not sent."
        ]
    if chores.follower and chores.follower.has_ended():
        findings.notes += ["It ended because the building said that it is offline."]
    findings.notes += ["It was stopped by hand."] * stopped
    findings.failures += [failure] if failure else []
    findings.write(folder)
    return Forecasts(folder, findings)


def _own_length(scenario: Scenario, brief: ForecastQuestions) -> int:
    length = scenario.spec.duration
    if length is None:
        message = f"nothing would end its simulated twin. Give it a duration ({Option.DURATION})."
        raise InputError.at(scenario.file, message)
    _check_length(scenario.file, length, brief)
    return length


def _check_length(where: str, length: int, brief: ForecastQuestions) -> None:
    if length < brief.interval:
        message = f"this is shorter than the interval of {format_duration(brief.interval)}."
        raise InputError.at(where, message)


def _check_numbers(copies: int, learn_seeds: int, speed: float) -> None:
    checked_count(Option.COPIES, copies, 2, limits.COPIES)
    checked_count(Option.LEARN_SEEDS, learn_seeds, 0, limits.COPIES)
    if not 0 < speed < math.inf:
        raise InputError.at(Option.SPEED, f"give a number above 0, not {speed:g}.")
