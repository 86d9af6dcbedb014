"""Reports what a forecaster predicted, and how well."""

import math
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import partial
from typing import Any

import numpy as np
from matplotlib.dates import ConciseDateFormatter
from matplotlib.figure import Figure

from dwellsim.core.blocks import PictureBlock, TableBlock, table
from dwellsim.core.charts import BLUE, GREY, ORANGE, figure_of
from dwellsim.core.errors import quoted
from dwellsim.core.specs import format_duration
from dwellsim.core.units import MINUTE
from dwellsim.messages.rows import NEVER
from dwellsim.study.findings import Findings
from dwellsim.study.forecast.forecaster import Forecaster
from dwellsim.study.forecast.log import Exposure, ForecastLog
from dwellsim.study.forecast.scores import CLIMATOLOGY, COPIES, LEARNED
from dwellsim.study.forecast.sources import SimulatedSource
from dwellsim.study.forecast.verdict import has_happened, verdict_on

_PICTURES, _NAMED = 6, 5
_COLOURS = {COPIES: ORANGE, LEARNED: BLUE, CLIMATOLOGY: GREY}


def findings_of(forecaster: Forecaster, name: str, counts: Mapping[str, int]) -> Findings:
    """The findings of a forecast. `counts` has the readings by what became of them."""
    log = forecaster.log
    tables = [*_effect(log), *_scores(log), *_alerts(forecaster)]
    tables.append(table("Readings", list(counts), [list(counts.values())]))
    notes = [*_summary(forecaster), *_caveats(forecaster)]
    pictures = list(_pictures(forecaster))
    verdict = verdict_on(forecaster)
    return Findings(
        kind="forecast", name=name, verdict=verdict, notes=notes, tables=tables, pictures=pictures
    )


def _summary(forecaster: Forecaster) -> Iterator[str]:
    log, questions = forecaster.log, forecaster.source.questions
    yield (
        f"Forecasts {format_duration(questions.horizon)} ahead: {log.made:,}, from the readings of "
        f"{forecaster.source.title}. Alerts: {forecaster.alerter.counts.sum():,}."
    )
    for name, targets in questions.patterns.items():
        if log.untreated and questions.spec.patterns[name].countermeasure:
            on, off = (e.held[targets].sum() / MINUTE for e in (log.exposure, log.untreated))
            yield (
                f"{quoted(name)} lasted {on:,.1f} min with the countermeasure, and "
                f"{off:,.1f} min without{', summed over its places' * (len(targets) > 1)}."
            )
        if not log.scores.count[targets].any():
            yield (
                f"{quoted(name)} is not scored: that takes a whole horizon after a forecast, and "
                "true positions or a sensor of just what it is about."
            )
    yield f"The last forecast: {forecaster.alerter.words(log.recent[-1])}."


def _caveats(forecaster: Forecaster) -> Iterator[str]:
    log, source, predictor = forecaster.log, forecaster.source, forecaster.predictor
    if log.first_stale is not None:
        yield (
            f"The input was stale in {log.stale:,} intervals, first at "
            f"{log.calendar.local(log.first_stale):%Y-%m-%d %X}. Those forecasts are "
            "marked, and raised no alert."
        )
    newest = zip(source.questions.channels, source.inbox.newest, strict=True)
    heard = {channel.sensor for channel, time in newest if time != NEVER}
    unheard = sorted(source.questions.channels.sensors - heard)
    # A simulated twin's sensors cannot have other names, so their silence is no mistake.
    if unheard and not isinstance(source, SimulatedSource):
        named = ", ".join(map(quoted, unheard[:_NAMED]))
        yield f"No usable reading came from {len(unheard):,} of the sensors, such as {named}."
    if log.silent:
        worst = ", ".join(f"{quoted(name)} {n:,}" for name, n in log.silent.most_common(_NAMED))
        yield f"Intervals in which a sensor was overdue, and so left out: {worst}."
    if log.skipped:
        yield (
            f"To keep up with the stream, {log.skipped:,} forecasts were left out. Use fewer "
            "copies or a longer interval."
        )
    if log.sent and log.untreated:
        yield (
            "Each forecast is scored against what the twin would have done with no further help. "
            "Only the copies know of the help so far: to compare predictors, turn the "
            "countermeasure off."
        )
        if _had_no_effect(log, log.untreated):
            yield (
                "The countermeasures made no difference. Either they came too late, or nothing "
                "listens to their topics."
            )
    elif log.sent:
        yield (
            f"Countermeasures sent: {log.sent:,}. What they averted counts as a false alarm "
            "in the scores."
        )
    if predictor:
        yield f"Runs learned from: {predictor.runs:,}, with {predictor.examples:,} examples."
        if source.seed in predictor.seeds:
            yield "One of them had the seed of the source, or was that log, so its score flatters."
    yield (
        f"A forecast of {len(forecaster.ensemble.copies):,} copies took "
        f"{log.cpu_s / log.made:.2g} s of CPU time, and at most {log.slowest_s:.2g} s."
    )


def _had_no_effect(log: ForecastLog, untreated: Exposure) -> bool:
    """Whether there was something to prevent, and the countermeasures changed nothing."""
    patterns = log.questions.spec.patterns
    helped = [each for n, each in log.questions.patterns.items() if patterns[n].countermeasure]
    pairs = zip(log.exposure.recent, untreated.recent, strict=True)
    alike = all(np.array_equal(on, off, equal_nan=True) for (_, on), (_, off) in pairs)
    return alike and any(has_happened(log, targets) for targets in helped)


def _effect(log: ForecastLog) -> Iterator[TableBlock]:
    if untreated := log.untreated:
        rows = [
            [name]
            + [int(e.held[targets].sum()) / MINUTE for e in (untreated, log.exposure)]
            + [float(np.fmax.reduce(e.peak[targets])) for e in (untreated, log.exposure)]
            for name, targets in log.questions.patterns.items()
        ]
        columns = "Pattern", "Minutes without", "Minutes with", "Peak without", "Peak with"
        yield table("Countermeasures", columns, rows, "The same twin, left alone and helped.")


def _scores(log: ForecastLog) -> Iterator[TableBlock]:
    scores, horizon = log.scores, format_duration(log.questions.horizon)
    for name, targets in log.questions.patterns.items():
        if count := scores.count[targets].sum():
            skill, (within, at_end) = scores.skill(targets), scores.rate(targets)
            rows = [
                [by, *(round(float(x[nth]), 3) for nth in (0, 1) for x in (brier, skill[by]))]
                for by, brier in scores.brier(targets).items()
            ]
            columns = "By", f"Brier within {horizon}", "Skill", f"Brier at {horizon}", "Skill"
            about = (
                f"Of {count:,} forecasts, it came within the horizon after {within:.0%}, and held "
                f"at its end after {at_end:.0%}. A Brier score of 0 is faultless. Skill is the "
                "share of the better baseline's score that is saved. Few forecasts say little."
            )
            yield table(f"Scores for {name}", columns, rows, about)


def _alerts(forecaster: Forecaster) -> Iterator[TableBlock]:
    def clock(time: str) -> str:
        return f"{datetime.fromisoformat(time):%Y-%m-%d %X}"

    alerter = forecaster.alerter
    rows = [
        [clock(a["time"]), a["pattern"], a["place"], a["probability"], clock(a["expected"])]
        for a in alerter.latest
    ]
    about = f"The last {len(rows)}." if alerter.counts.sum() > len(rows) else ""
    if rows:
        yield table("Alerts", ("At", "Pattern", "Place", "Probability", "Expected"), rows, about)


def _pictures(forecaster: Forecaster) -> Iterator[PictureBlock]:
    log, questions = forecaster.log, forecaster.source.questions
    for name, targets in list(questions.patterns.items())[:_PICTURES]:
        target = int(targets[forecaster.alerter.counts[targets].argmax()])
        about = "The pattern holds in the red stretches. A forecast is drawn when it was made."
        about += " Crosses mark stale input." * any(each.stale for each in log.recent)
        about += " This is the place with the most alerts." * (len(targets) > 1)
        title = f"{name} at {questions.targets[target].place}"
        yield PictureBlock.drawn(title, about, partial(_chart, log, target))


def _chart(log: ForecastLog, target: int) -> Figure:
    def clock(times: Any) -> Any:
        return [log.calendar.local(time).replace(tzinfo=None) for time in times]

    questions, figure = log.questions, figure_of(5)
    above, below = figure.subplots(2, sharex=True)
    subject = questions.targets[target]
    curves = [("as it went", log.exposure, "#222222", "-")]
    if log.untreated:
        curves = [("without countermeasures", log.untreated, GREY, "--")]
        curves += [("with them", log.exposure, "#222222", "-")]
    for label, exposure, colour, style in curves:
        times = clock(time for checks, _ in exposure.recent for time in checks)
        quantities = np.concatenate([rows for _, rows in exposure.recent])
        above.plot(times, quantities[:, target], style, color=colour, label=label)
    holding = questions.holds(quantities)[:, target]
    for axes in (above, below):
        span = axes.get_xaxis_transform()
        axes.fill_between(times, 0, 1, holding, color="#f6d9ce", lw=0, transform=span, step="mid")
    if np.isnan(quantities[:, target]).all():
        above.set_yticks([])
        above.text(0.5, 0.5, "Nothing tells how it went.", ha="center", transform=above.transAxes)
    else:
        for limit in filter(math.isfinite, subject.test.bounds()):
            above.axhline(limit, color=_COLOURS[COPIES], lw=0.8, ls=":")
    unit = subject.reading[1] if subject.reading else "things" if subject.area is None else "people"
    above.set_ylabel(unit)
    made = clock(forecast.time for forecast in log.recent)
    for by in log.recent[-1].chances:
        chances = [forecast.chances[by][0, target] for forecast in log.recent]
        below.plot(made, chances, ".-", color=_COLOURS[by], label=by, zorder=2 + (by == COPIES))
    if stale := [forecast for forecast in log.recent if forecast.stale]:
        chances = [forecast.probability[target] for forecast in stale]
        below.plot(clock(each.time for each in stale), chances, "kx", zorder=4)
    below.axhline(questions.spec.threshold, color="#222222", lw=0.8, ls=":", label="alert")
    below.set(ylim=(-0.04, 1.04), ylabel=f"probability within {format_duration(questions.horizon)}")
    dates = ConciseDateFormatter(below.xaxis.get_major_locator())  # type: ignore[no-untyped-call]
    below.xaxis.set_major_formatter(dates)
    for axes in (above, below):
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=4)
    return figure
