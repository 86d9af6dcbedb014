"""From a log, and perhaps a plan, to the file of a twin."""

from pathlib import Path
from typing import NamedTuple

from dwellsim.core.blocks import TableBlock, table
from dwellsim.core.errors import InputError, quoted
from dwellsim.core.options import Option
from dwellsim.core.textfiles.drafts import check_new_file, write_new_files
from dwellsim.core.textfiles.names import safe_name
from dwellsim.options.logs import LearnOptions
from dwellsim.options.model import takes
from dwellsim.scenario import Scenario, load
from dwellsim.scenario.loading import load_draft
from dwellsim.scenario.saving import scenario_text
from dwellsim.study.findings import Findings
from dwellsim.study.learn.drafting import draft
from dwellsim.study.learn.household import FittedHousehold, fit_household, pulses_in
from dwellsim.study.learn.plan_data import dropped_sections
from dwellsim.study.learn.sensor_map import SensorMap
from dwellsim.study.learn.sources import (
    home_log_of,
    match_sensors,
    name_residents,
    open_log,
    plan_from_log,
)
from dwellsim.study.learn.tracking import people_seen
from dwellsim.study.learn.tuning import run_trial

_HEADING = """\
# Written by `dwellsim learn`. It is a model of the residents, so what its runs say of them is
# model-labelled. Credit whoever recorded the log, as they ask.
# Objects of the kind `spot` are where the residents stop. They stay put if a sensor moves.
"""
_GUESSED = """\
# The plan is worked out from which sensors fire after which, and is not to scale. You can correct
# `plan` and `sensors`, and then learn again with this file as the plan.
"""
_DECIDING_TRIAL = 2


class Twin(NamedTuple):
    """What `learn` returns: the learned scenario, and a summary of what was learned."""

    #: Ready to run.
    scenario: Scenario
    #: The text of its file.
    text: str
    findings: Findings


@takes(LearnOptions)
def learn(options: LearnOptions) -> Twin:
    """Fit a scenario to log files or a run, and write it to the new file `out`, if one is given.

    `settings` and `plugins` apply to the `plan`, whose time zone is the log's by default. With no
    `plan`, one is worked out from the log.
    """
    out, trials, on_progress, base = options.out, options.trials, options.on_progress, options.plan
    if out is not None:
        _check_free(Path(out))
    if base is None and (options.settings or options.plugins):
        option = Option.SETTINGS if options.settings else Option.PLUGINS
        raise InputError.at(option, "this changes the plan, so give a plan too.")
    if base is not None and not isinstance(base, Scenario):
        base = load(base, settings=options.settings, plugins=options.plugins)
    notes: list[str] = []
    source = open_log(options.log, base, options.date_order, options.timezone)
    home_log = home_log_of(source, notes)
    heading = _HEADING if base else _HEADING + _GUESSED
    base = base or plan_from_log(source, home_log, notes)
    home, logged, sensors = match_sensors(home_log, base, notes)
    sensor_map = SensorMap(home, sensors)
    seen = people_seen(pulses_in(home_log, sensor_map, logged), sensor_map)
    episodes = name_residents(home_log, base, options.residents, seen, notes)
    # With many motion sensors, either way of fitting may suit the home. The trials decide.
    tries_both = sensor_map.is_dense and trials > _DECIDING_TRIAL
    maps = [sensor_map, sensor_map.as_sparse()] if tries_both else [sensor_map]
    fitted = [fit_household(home_log, each, logged, episodes) for each in maps]
    for number in range(trials):
        if on_progress:
            on_progress(number / trials, f"trial {number + 1} of {trials}")
        distances = [run_trial(each, number) for each in fitted]
        if number == _DECIDING_TRIAL:
            fitted = [fitted[distances.index(min(distances))]]
    (household,) = fitted

    file = Path(out or "twin.yaml")
    text = heading + scenario_text(draft(household, safe_name(file.stem)))
    scenario, problems = load_draft(file, text, kinds=base.kinds)
    problems.raise_any()
    if out is not None:
        write_new_files(file.parent, {file.name: text})
    if dropped := dropped_sections(base):
        notes.append(f"The twin does not take over the plan's {', '.join(dropped)}.")
    if unseen := [each.name for each in household.residents if not len(each.track.pulses.on)]:
        notes.append(f"No ON is put down to them, so they never move: {', '.join(unseen)}.")
    if not household.holds and sensor_map.is_motion.any():
        notes.append("The log has too few OFFs to time the sensors by, so they keep their hold.")
    for meal in household.meals:
        notes.append(f"They have {quoted(meal.label)} together: {', '.join(sorted(meal.habits))}.")
    pulses = sum(len(resident.track.pulses.on) for resident in household.residents)
    answer = f"Learned from {home_log.days:.1f} days: {pulses:,} ONs of {len(sensors)} sensors."
    findings = Findings(
        kind="learn", name=scenario.name, notes=[answer, *notes], tables=[_residents(household)]
    )
    return Twin(scenario, text, findings)


def _check_free(out: Path) -> None:
    check_new_file(out)
    if not out.parent.is_dir():
        raise InputError.at(str(out), f"there is no folder {out.parent}.")


def _residents(household: FittedHousehold) -> TableBlock:
    rows = []
    for resident in household.residents:
        diary, days = resident.track.diary, household.home_log.days
        rows.append(
            [
                resident.name,
                round(len(resident.track.pulses.on) / days),
                len(diary.labels) - 1,
                len(resident.habits),
                f"{diary.seconds()[0] / diary.seconds().sum():.0%}",
                f"{resident.speed:.2f}",
            ]
        )
    columns = ["resident", "ONs a day", "activities", "habits", "other time", "m/s"]
    return table("Residents", columns, rows)
