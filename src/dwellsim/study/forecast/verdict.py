"""A forecast's answer in plain words, how far to trust it, and what to do next."""

import numpy as np

from dwellsim.core.blocks import cell
from dwellsim.core.errors import counted, quoted
from dwellsim.core.specs import format_duration
from dwellsim.core.units import MINUTE
from dwellsim.study.arrays import Integers
from dwellsim.study.findings import NextStep, Verdict
from dwellsim.study.forecast.forecaster import Forecaster
from dwellsim.study.forecast.log import ForecastLog
from dwellsim.study.forecast.scores import BASE_RATE, COPIES, PERSISTENCE
from dwellsim.study.forecast.sources import SimulatedSource

#: Forecasts less than a horizon apart share their outcome, so it is horizons that are counted.
_HORIZONS_WANTED = 20
#: A skill nearer to 0 than this counts as none.
_NOTABLE_SKILL = 0.1
_PATTERNS_SAID = 3
_BASELINES = {
    PERSISTENCE: "assuming that nothing changes",
    BASE_RATE: "always giving the same chance",
}
NO_FORECAST = Verdict(
    answer="No forecast was made.",
    trust="It shows nothing.",
    step=NextStep(
        do="repeat", label="Forecast again", words="Let it go on for at least one interval."
    ),
)


def verdict_on(forecaster: Forecaster) -> Verdict:
    log = forecaster.log
    patterns = sorted(log.questions.patterns.items(), key=lambda p: not has_happened(log, p[1]))
    answers = [_answer(forecaster, *each) for each in patterns[:_PATTERNS_SAID]]
    targets, questions = patterns[0][1], log.questions
    scored, is_twin = (
        int(log.scores.count[targets].max()),
        isinstance(forecaster.source, SimulatedSource),
    )
    covered, wanted = (
        scored * questions.interval,
        _HORIZONS_WANTED * max(questions.horizon, questions.interval),
    )
    tested = scored and log.scores.happened[0, targets].any()
    basis = f"It rests on {counted(scored, 'forecast')} over {format_duration(covered)}"
    if not scored:
        trust = "No forecast could be checked against what then happened."
    elif not tested:
        trust = "With nothing to foresee, this does not show how good the forecasts are."
    elif covered < wanted:
        trust = f"{basis}, which is too few to judge by."
    else:
        trust = f"{basis}, which is enough for a rough judgement."
    if tested and is_twin:
        trust += " The building was simulated, and a real one is harder to foresee."
    enough = bool(tested) and covered >= wanted
    longer = format_duration(max(wanted, 2 * log.made * questions.interval))
    return Verdict(answer=" ".join(answers), trust=trust, step=_step(is_twin, enough, longer))


def has_happened(log: ForecastLog, targets: Integers) -> bool:
    """Whether the pattern held at any time, with or without countermeasures."""
    exposures = log.exposure, log.untreated
    return any(each.held[targets].any() for each in exposures if each)


def _answer(forecaster: Forecaster, name: str, targets: Integers) -> str:
    log, alerts = forecaster.log, int(forecaster.alerter.counts[targets].sum())
    raised = counted(alerts, "alert") if alerts else "no alert"
    if np.isnan(log.exposure.peak[targets]).all():
        return f"The forecasts raised {raised} of {quoted(name)}, and no sensor tells if it came."
    if not has_happened(log, targets):
        return f"{_absence(log, name, targets)} The forecasts raised {raised}."
    lasted = _minutes(log.exposure.held[targets].sum())
    places = " in all its places together" * (len(targets) > 1)
    course = f"{quoted(name)} happened, for {lasted}{places or ' in all'}."
    if log.untreated and log.questions.spec.patterns[name].countermeasure and alerts:
        helped, alone = (e.held[targets].sum() for e in (log.exposure, log.untreated))
        if not helped:
            course = f"The countermeasure prevented {quoted(name)}, which would have lasted "
            course += f"{_minutes(alone)}{places}."
        elif helped < alone:
            course = f"The countermeasure cut {quoted(name)} from {_minutes(alone)} to "
            course += f"{lasted}{places}."
        else:
            course += " The countermeasure did not shorten it."
    return f"{course} The forecasts raised {raised}{_skill(log, targets)}."


def _absence(log: ForecastLog, name: str, targets: Integers) -> str:
    questions, exposure = log.questions, log.untreated or log.exposure
    target = int(targets[np.nanargmax(exposure.peak[targets])])
    if questions.spec.patterns[name].crowded:
        words = (
            f"No crowd formed: {quoted(questions.targets[target].place)} held at most "
            f"{cell(float(exposure.peak[target]))} of the {np.ceil(questions.least[target]):,.0f} "
            f"people that make {quoted(name)}."
        )
    else:
        words = f"{quoted(name)} did not happen."
    if log.sent and not log.untreated:
        return f"{words} The countermeasures may have prevented it."
    if log.scores.happened[0, targets].any():
        return f"{words} It would have come within {format_duration(questions.horizon)} of the end."
    return words


def _skill(log: ForecastLog, targets: Integers) -> str:
    if not log.scores.count[targets].any():
        return ""
    brier, skill = log.scores.brier(targets), log.scores.skill(targets)[COPIES][0]
    baseline = _BASELINES[min(_BASELINES, key=lambda each: brier[each][0])]
    if np.isnan(skill):
        return f", but {baseline} would have made no mistake here"
    how = "better than" if skill > 0 else "worse than"
    how = "about as good as" if abs(skill) < _NOTABLE_SKILL else how
    return f", and were {how} {baseline} (Brier skill {skill:.2f})"


def _step(is_twin: bool, enough: bool, longer: str) -> NextStep:
    if enough:
        words = f"Check it with {'another seed' if is_twin else 'the readings of another day'}."
        return NextStep(do="repeat", label="Forecast again", words=words, changes={"seed": None})
    if is_twin:
        words = f"Forecast for longer, such as {longer}."
        return NextStep(
            do="repeat", label="Forecast for longer", words=words, changes={"duration": longer}
        )
    words = f"Follow more readings, such as {longer} of them."
    return NextStep(do="repeat", label="Forecast again", words=words)


def _minutes(length: int) -> str:
    return f"{cell(float(f'{length / MINUTE:.3g}'))} min"
