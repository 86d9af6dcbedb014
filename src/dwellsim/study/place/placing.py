"""Checks what is asked for, places each kind of device in turn, and writes the folder."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from dwellsim.core import limits
from dwellsim.core.errors import InputError, quoted, unknown
from dwellsim.core.options import Option
from dwellsim.core.specs import format_duration
from dwellsim.core.textfiles.drafts import scratch_folder
from dwellsim.devs import DAY
from dwellsim.examples import SCENARIO_FILE
from dwellsim.options.model import takes
from dwellsim.options.studies import PlaceOptions
from dwellsim.radio import RadioStandard
from dwellsim.radio.standards import STANDARDS
from dwellsim.scenario import Scenario
from dwellsim.scenario.loading import load_with_problems
from dwellsim.study.checks import (
    check_vacant,
    microseconds_of,
    outside_simulators,
    study_folder,
)
from dwellsim.study.findings import PLACEMENT_FILES, Findings, OnProgress
from dwellsim.study.place.drafts import ScenarioDraft, draft_of
from dwellsim.study.place.hubs import HubTask
from dwellsim.study.place.motion import MotionTask
from dwellsim.study.place.network_report import report_network
from dwellsim.study.place.network_task import NetworkTask
from dwellsim.study.place.networks import propose_network, target_of
from dwellsim.study.place.proposals import check_room, counts_for, propose
from dwellsim.study.place.reporting import report
from dwellsim.study.place.tasks import PlacementTask
from dwellsim.study.place.trial_runs import TrialRuns
from dwellsim.study.place.verdict import verdict_on

#: The longest runs unless told otherwise. Radios cost more to simulate, and vary less by day.
SENSOR_RUNS, HUB_RUNS = 7 * DAY, DAY
_SITES, _SITES_FOR_EACH = 600, 10
_STAND_IN = "hub_to_be_placed"


class Placement(NamedTuple):
    """What `place` returns: its folder and its findings."""

    path: Path
    findings: Findings


@takes(PlaceOptions)
def place(options: PlaceOptions) -> Placement:
    """Propose places for new motion sensors, access points and routers.

    It learns from some runs, and is judged on as many more. Nothing is written until all is done.
    """
    sensors, keep = options.sensors, options.keep
    seeds, script, settings = options.seeds, options.script, options.settings
    check_vacant(options.out)
    given, standard, stand_in = _loaded(options)
    _check_scenario(given)
    target = target_of(options, given, standard) if options.target or options.routers else None
    access_points = 0 if target else options.access_points
    budgets = {Option.SENSORS: sensors, Option.ACCESS_POINTS: access_points}
    for option, budget in (budgets | {Option.ROUTERS: options.routers}).items():
        check_room(option, budget, int(given.plan.layout.is_floor.sum()))
    seed = given.spec.seed if options.seed is None else options.seed
    PlaceOptions.fields()["seed"].checked(seed + 2 * seeds - 1)  # the last run's
    hub_runs = len(counts_for(access_points)) + 3 if access_points else 0
    progress = _ProgressCounter(
        seeds * (2 * bool(sensors) + hub_runs) + bool(target), options.on_progress
    )
    findings, proposals, runs = Findings(kind="place", name=given.name), [], {}
    with scratch_folder() as scratch:
        taken = {SCENARIO_FILE, *PLACEMENT_FILES}
        draft = draft_of(given, settings or {}, script is None, scratch, taken)
        if stand_in:
            draft = draft.with_section(
                "radios", draft.section("radios") | {stand_in: _hub(standard)}
            )
        for option, budget in budgets.items():
            if not budget:
                continue
            longest = SENSOR_RUNS if option == Option.SENSORS else HUB_RUNS
            trials = trials_for(given, seed, seeds, options.duration, longest, progress.step)
            progress.say("following the people")
            sites = max(_SITES, _SITES_FOR_EACH * budget)
            task: PlacementTask
            if option == Option.SENSORS:
                task = MotionTask(draft, trials, keep, options.range_m, sites)
            else:
                task = HubTask(draft, trials, keep, standard, sites)
            proposals.append(propose(task, given.plan.layout, budget, seed, option, progress.say))
            draft, runs[task.noun] = task.equipped(proposals[-1].chosen), trials
        network = None
        if target:
            progress.say("working out the signal from each place")
            network_task = NetworkTask(draft, standard, target, keep, stand_in)
            network = propose_network(network_task, seed, seeds, progress.say)
            draft = _with_an_end(network.draft, given)
        progress.done = progress.runs  # some layouts need no run
        progress.say("drawing")
        equipped = network.scenario if network else draft.load()
    text, with_comments = draft.written()
    files: dict[str, str | bytes] = {**draft.files, SCENARIO_FILE: text}
    for proposal in proposals:
        files |= report(findings, equipped, proposal)
    if proposals:
        findings.verdict = verdict_on(equipped, proposals)
        findings.notes.append(_method(runs))
    if network:
        files |= report_network(findings, network)
    if not with_comments:
        findings.notes.append("The scenario had to be written afresh, without its comments.")
    folder = study_folder(options.out, given.name, "placed", files | findings.files())
    return Placement(folder, findings)


def trials_for(
    scenario: Scenario,
    seed: int,
    seeds: int,
    duration: str | timedelta | None,
    longest: int,
    on_step: Callable[[float], object] = lambda share: None,
) -> TrialRuns:
    """Without a `duration`, the runs last as the scenario does, but at most `longest`."""
    spec = scenario.spec
    asked = microseconds_of(duration)
    if asked is not None and not 0 < asked <= limits.PLACING_DAYS * DAY:
        raise InputError.at(
            Option.DURATION, f"give more than 0s, and at most {limits.PLACING_DAYS}d."
        )
    open_ended = asked is None and spec.duration is None and spec.until is None
    scripted = any(person.size.steps for person in scenario.people)
    scripts_end = scripted and all(person.comes_to_an_end for person in scenario.people)
    others_move = spec.simulators or len(scenario.site.agents) > len(scenario.people)
    if open_ended and not scripts_end and (scripted or others_move or spec.radios):
        raise InputError.at(
            scenario.file, f"nothing ends its runs. Give them a duration ({Option.DURATION})."
        )
    own = spec.duration or (DAY if spec.until or not scripts_end else longest)
    numbers = list(range(seed, seed + 2 * seeds))
    length = asked or min(own, longest)
    return TrialRuns(numbers[:seeds], numbers[seeds:], length, open_ended and scripts_end, on_step)


class _ProgressCounter:
    """Counts progress in runs."""

    def __init__(self, runs: int, on_progress: OnProgress | None) -> None:
        self.runs, self.on_progress, self.done, self.words = runs, on_progress, 0.0, ""

    def say(self, words: str) -> None:
        self.words = words
        self.step(0)

    def step(self, runs: float) -> None:
        self.done += runs
        if self.on_progress:
            self.on_progress(min(self.done / self.runs, 1), self.words)


def _loaded(options: PlaceOptions) -> tuple[Scenario, type[RadioStandard], str | None]:
    """The scenario and the standard to place.

    Stations need a hub to be valid. If a network is asked for and they have none, the scenario
    gets a stand-in, whose name is returned too.
    """
    given = options.scenario, options.script, options.settings, options.plugins
    scenario, problems = load_with_problems(*given)
    if not (options.target or options.routers):
        problems.raise_any()
        return scenario, _placeable(options.radio or "wifi", scenario), None
    own = {radio.standard for radio in scenario.spec.radios.values()}
    own = {each for each in own if each.placeable and (each.mesh or not options.routers)}
    if len(own) > 1 and not options.radio:
        names = sorted(each.name for each in own)
        message = f"the scenario has {' and '.join(names)}. Say which to place"
        raise InputError.at(Option.RADIO, f"{message} ({Option.RADIO.set_to(names[0])}).")
    usual = own.pop().name if own else "thread" if options.routers else "wifi"
    standard = _placeable(options.radio or usual, scenario)
    if not problems.found:
        return scenario, standard, None
    added = {f"radios.{_STAND_IN}": _hub(standard)}
    scenario, left = load_with_problems(*given[:2], {**(given[2] or {}), **added}, given[3])
    left.raise_any()
    return scenario, standard, _STAND_IN


def _with_an_end(draft: ScenarioDraft, given: Scenario) -> ScenarioDraft:
    """A bare plan gets a duration, so that it can be run."""
    if given.spec.duration or given.spec.until or given.site.agents:
        return draft
    return replace(draft, data=draft.data | {"duration": "1d"})


def _hub(standard: type[RadioStandard]) -> dict[str, object]:
    return {"type": standard.name, "hub": True, "at": [0, 0]}


def _placeable(name: str, scenario: Scenario) -> type[RadioStandard]:
    catalogue = scenario.kinds[STANDARDS]
    standard: type[RadioStandard] | None = catalogue.find(str(name))
    if standard is None or not standard.placeable:
        known = [each.name for each in catalogue.kinds.values() if each.placeable]
        raise InputError.at(Option.RADIO, unknown("type of hub", name, known))
    return standard


def _check_scenario(scenario: Scenario) -> None:
    if not scenario.spec.has_building:
        raise InputError.at(scenario.file, "this has no plan, so there is nowhere to put devices.")
    if outside := [*outside_simulators(scenario), *scenario.spec.mqtt.outside]:
        message = f"{quoted(outside[0])} runs outside, and place has no link to it. Take it out."
        raise InputError.at(scenario.file, message)


def _method(runs: Mapping[str, TrialRuns]) -> str:
    first = next(iter(runs.values()))
    known, fresh = (
        f"seeds {seeds[0]} to {seeds[-1]}" if len(seeds) > 1 else f"seed {seeds[0]}"
        for seeds in (first.known, first.fresh)
    )
    lengths = {format_duration(each.length): noun for noun, each in runs.items()}
    lasting = " and ".join(
        length if len(lengths) == 1 else f"{length} for {noun}s" for length, noun in lengths.items()
    )
    return f"The search saw {known}. The figures are from runs on {fresh}, of up to {lasting}."
