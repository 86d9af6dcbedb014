"""Sets a forecast up from what the user gave, runs it, and writes its folder."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from dwellsim.core.errors import InputError, RunError
from dwellsim.core.extras import require
from dwellsim.core.interrupts import deferring_signals
from dwellsim.core.options import Option
from dwellsim.core.specs import format_duration
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.textfiles.drafts import write_new_files
from dwellsim.devs import CopyError, StallError, Stream
from dwellsim.live.link import as_link
from dwellsim.live.subscriber import ReadingSubscriber, subscribed
from dwellsim.options.model import takes
from dwellsim.options.studies import ForecastOptions
from dwellsim.runs import Run
from dwellsim.runs.folder import as_run
from dwellsim.runs.queries import connected
from dwellsim.scenario import Scenario, load
from dwellsim.study.checks import check_vacant, microseconds_of, study_folder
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
    """What `forecast` returns: its folder and its findings."""

    path: Path
    findings: Findings


class ForecastInterrupted(KeyboardInterrupt):
    """The error raised when Ctrl-C or a request to terminate ends a forecast.

    `forecasts` has all up to then.
    """

    def __init__(self, forecasts: Forecasts) -> None:
        super().__init__(f"{forecasts.path}: stopped.")
        self.forecasts = forecasts


@takes(ForecastOptions)
def forecast(options: ForecastOptions) -> Forecasts:
    """Forecast a scenario's patterns from sensor readings.

    The readings are those of the run `source`, or else of the building on the broker `mqtt`, or
    else of a simulated twin.
    """
    settings, out, speed = {**(options.settings or {})}, options.out, options.speed
    learn_seeds, predictor = options.learn_seeds, options.predictor
    loader = partial(load, options.scenario, plugins=options.plugins)
    loaded = loader(settings=settings)
    questions, length = ForecastQuestions(loaded), microseconds_of(options.duration)
    check_copyable(loaded)
    copies = options.copies or questions.spec.copies
    run = None if options.source is None else as_run(options.source)
    link = None if options.mqtt is None else as_link(options.mqtt)
    seed = secrets.randbelow(10**9) if options.seed is None else options.seed
    past = learning.runs_in(options.learn)
    if past or learn_seeds:
        require("learn", Option.LEARN if past else Option.LEARN_SEEDS)
    learned = read_predictor(Path(predictor), questions) if predictor else None
    if length is not None:
        _check_length(Option.DURATION, length, questions)
    simulated = (
        (length or _own_length(loaded, questions)) if learn_seeds or not (run or link) else 0
    )
    check_vacant(out)

    def dated(first: datetime) -> Scenario:
        start = later_start(loaded, first)
        return loader(settings=settings | {"start": f"{start:%Y-%m-%d %X}"}) if start else loaded

    with ExitStack() as stack:
        tasks = _PeriodicTasks(
            stack.enter_context(deferring_signals(lambda: None)), options.on_progress
        )
        if link:
            sensors = {} if run else stream.followed(questions, loaded)
            tasks.subscriber = stack.enter_context(subscribed(link, loaded, sensors))
        feed: ForecastSource | None = None
        if run:
            loaded = dated(run.start)
            feed = StoredSource(questions, loaded, run, stack.enter_context(connected(run)), length)
        folder = forecaster = None
        try:
            if past or learn_seeds:
                examples = _training_sources(
                    questions, loaded, past, learn_seeds, simulated, dated, tasks
                )
                learned = learning.learn(questions, examples, tasks.poll)
            folder = study_folder(out, loaded.name, "forecast", {})
            if learned and not predictor:
                write_new_files(folder, {PREDICTOR_FILE: learned.model_dump_json()})
            if feed is None and (subscriber := tasks.subscriber):
                tasks.say(
                    None, f"waiting for readings from {subscriber.connections.access.address}"
                )
                first, early = stream.first_readings(
                    questions, loaded, subscriber, speed, tasks.poll
                )
                loaded = dated(first)
                feed = stream.StreamSource(
                    questions, loaded, subscriber, first, early, length, speed, tasks.poll
                )
            tasks.say(None, "starting the copies")
            feed = feed or SimulatedSource(questions, loaded, seed, simulated)
            calendar, topics = Calendar(loaded.spec.start), loaded.nodes.topics
            acts = not run and (
                not link if options.countermeasure is None else options.countermeasure
            )
            acts &= any(each.countermeasure for each in questions.spec.patterns.values())
            control = (
                SimulatedSource(questions, loaded, seed, simulated) if acts and not link else None
            )
            log = ForecastLog(questions, calendar, folder)
            log.untreated = Exposure(questions) if control else None
            model = questions, loaded, copies, feed.start, tasks.poll
            alerter = ForecastAlerter(questions, topics, calendar, tasks.publish)
            forecaster = Forecaster(
                feed, Ensemble(*model), Climatology(*model), learned, alerter, log, acts, control
            )
            forecaster.follow(tasks.say)
        except KeyboardInterrupt:
            folder = folder or study_folder(out, loaded.name, "forecast", {})
            raise ForecastInterrupted(
                _conclude(folder, loaded, forecaster, tasks, stopped=True)
            ) from None
        except (RunError, CopyError, StallError) as error:
            if folder is None:
                raise
            return _conclude(folder, loaded, forecaster, tasks, failure=str(error))
        return _conclude(folder, loaded, forecaster, tasks)


class _PeriodicTasks:
    """What goes on beside the work: the broker, the progress, and a request to stop."""

    def __init__(self, signals: Sequence[object], on_progress: OnProgress | None) -> None:
        self.signals, self.say = signals, on_progress or (lambda share, words: None)
        self.subscriber: ReadingSubscriber | None = None

    def poll(self) -> None:
        if self.signals:
            raise KeyboardInterrupt
        if self.subscriber:
            self.subscriber.pump()

    def publish(self, topic: str, text: str) -> None:
        if self.subscriber:
            self.subscriber.publish(topic, text)


def _training_sources(
    questions: ForecastQuestions,
    scenario: Scenario,
    past: Sequence[Run],
    seeds: int,
    length: int,
    dated: Dated,
    tasks: _PeriodicTasks,
) -> Iterator[tuple[ForecastSource, Calendar]]:
    total, draws = len(past) + seeds, Stream(0, "forecast", "lessons")
    for nth in range(total):
        tasks.say(nth / total, f"learning from run {nth + 1:,} of {total:,}")
        if nth < len(past):
            own = dated(past[nth].start)
            with connected(past[nth]) as database:
                yield StoredSource(questions, own, past[nth], database), Calendar(own.spec.start)
        else:
            twin = SimulatedSource(
                questions, scenario, draws.bits() >> 1, length + questions.horizon
            )
            yield twin, Calendar(scenario.spec.start)


def _conclude(
    folder: Path,
    scenario: Scenario,
    forecaster: Forecaster | None,
    tasks: _PeriodicTasks,
    stopped: bool = False,
    failure: str | None = None,
) -> Forecasts:
    findings = Findings(kind="forecast", name=scenario.name, verdict=NO_FORECAST)
    if forecaster and forecaster.log.made:
        counts = forecaster.source.inbox.counts.copy()
        counts["unreadable"] += tasks.subscriber.unreadable if tasks.subscriber else 0
        findings = findings_of(forecaster, scenario.name, +counts or {"on time": 0})
    elif not (stopped or failure):
        failure = "The readings ended before the first interval was over."
    if tasks.subscriber and tasks.subscriber.unsent:
        findings.notes += [
            f"While the broker was gone, {tasks.subscriber.unsent:,} messages were not sent."
        ]
    if tasks.subscriber and tasks.subscriber.has_ended():
        findings.notes += ["It ended because the building said that it is offline."]
    findings.notes += ["It was stopped by hand."] * stopped
    findings.failures += [failure] if failure else []
    findings.write(folder)
    return Forecasts(folder, findings)


def _own_length(scenario: Scenario, questions: ForecastQuestions) -> int:
    length = scenario.spec.duration
    if length is None:
        message = f"nothing would end its simulated twin. Give it a duration ({Option.DURATION})."
        raise InputError.at(scenario.file, message)
    _check_length(scenario.file, length, questions)
    return length


def _check_length(where: str, length: int, questions: ForecastQuestions) -> None:
    if length < questions.interval:
        message = f"this is shorter than the interval of {format_duration(questions.interval)}."
        raise InputError.at(where, message)
