"""Makes the scenario and the script of an episode, and says what they leave out."""

import math
from pathlib import Path
from typing import NamedTuple

from dwellsim.core import limits
from dwellsim.core.categories import UNNAMED_RESIDENT
from dwellsim.core.errors import InputError
from dwellsim.core.options import Option
from dwellsim.core.specs.calendar import from_unix_time
from dwellsim.core.textfiles.drafts import check_new_file, write_new_files
from dwellsim.core.textfiles.names import safe_name
from dwellsim.core.units import SECOND
from dwellsim.importers.scenarios import scenario_target
from dwellsim.options.logs import EpisodeOptions
from dwellsim.options.model import takes
from dwellsim.runs import Run
from dwellsim.runs.logs.names import spellings
from dwellsim.runs.logs.notes import listed
from dwellsim.runs.logs.opening import as_runs, is_log
from dwellsim.runs.logs.plan_only import plan_only_scenario
from dwellsim.scenario import Scenario, load
from dwellsim.scenario.saving import scenario_text
from dwellsim.sensors.gauges import MotionSensor
from dwellsim.study.compare.episode_spans import EpisodeChoice, EpisodeSpan, whole
from dwellsim.study.episodes.scoring import PulseScores
from dwellsim.study.episodes.scripting import script
from dwellsim.study.episodes.ticks import MarkedEpisode, ReplayTicks
from dwellsim.study.episodes.tracking import track
from dwellsim.study.episodes.walks import SPEED, TICK
from dwellsim.study.evidence.labels import with_residents
from dwellsim.study.evidence.motion import MotionEvents, motion_events
from dwellsim.study.evidence.spots import Spots

#: A replay starts this much early, so that what is ON as the episode begins is ON in it too.
LEAD_S = 15


class Episode(NamedTuple):
    """What `write_episode` wrote, and for which stretch of the log."""

    #: The scenario, and its script.
    files: list[Path]
    stretch: EpisodeSpan
    notes: list[str]


@takes(EpisodeOptions)
def write_episode(options: EpisodeOptions) -> Episode:
    """Write a scenario whose residents act out a stretch of a run or a log."""
    given = options.run
    opened = as_runs([given], options.date_order, options.timezone, options.plan, options.plugins)
    with opened as (run,):
        episode = _written(run, options)
    import_notes = run.summary["notes"] if is_log(given) else []
    return episode._replace(notes=[*import_notes, *episode.notes])


def _written(run: Run, options: EpisodeOptions) -> Episode:
    out, plan = options.out, options.plan
    choice = EpisodeChoice(options.activity, options.number, options.start, options.end)
    target = scenario_target(Path(out))
    script_file = target.with_name(f"{safe_name(target.stem)}.ail")
    check_new_file(target)
    check_new_file(script_file)
    stretch = choice.of(run) or whole(run)
    if plan is None and not run.info["building"]:
        raise InputError.at(Option.PLAN, f"{run.name} has no plan of its own. Name a scenario.")
    scenario = load(plan or run.path, plugins=options.plugins)
    spots, events, notes = _spots(run, scenario, stretch)
    ticks = ReplayTicks(stretch.start - LEAD_S, stretch.end)
    _check_size(spots, stretch)
    people = _people(ticks.labels(events, run.activities), scenario, options.residents)
    holds = [math.ceil(_hold(each.sensor) / SECOND / TICK) for each in spots.sensors]
    evidence = PulseScores(ticks.pulses(events), holds, ticks.count, round(LEAD_S / TICK))
    tracks, wrong = track(spots, evidence, people, options.on_progress)

    begin, seconds = from_unix_time(ticks.start, run.start.tzinfo), ticks.count * TICK
    name = safe_name(target.stem if target == Path(out) else target.parent.resolve().name)
    data = plan_only_scenario(scenario, name, begin, round(seconds * SECOND))
    data["plan"]["path_noise"] = 0  # or walks would be longer than the script allows for
    data["people"] = {}
    for person, each in tracks.items():
        floor, *tile = scenario.plan.frame.address(int(spots.tiles[each.start]))
        data["people"][person] = {"tile": tile, "floor": floor, "speed": SPEED}
    title = f"{stretch}, as worked out from the log {run.name}."
    texts = {
        target.name: scenario_text(data | {"script": script_file.name}),
        script_file.name: script(title, spots, tracks, people, begin, seconds),
    }
    note = (
        f"The log has {len(evidence.pulses):,} pulses. The script misses or adds about {wrong:,}."
    )
    return Episode(write_new_files(target.parent, texts), stretch, [note, *notes])


def _hold(sensor: object) -> int:
    assert isinstance(sensor, MotionSensor)
    return sensor.hold


def _spots(
    run: Run, scenario: Scenario, stretch: EpisodeSpan
) -> tuple[Spots, MotionEvents, list[str]]:
    """The spots, the events of their sensors, and notes on the sensors that the plan lacks."""
    motion = [each.name for each in scenario.sensors if isinstance(each.sensor, MotionSensor)]
    stream = motion_events(run, dict.fromkeys(motion, "motion"))
    drawn = spellings(stream.names, scenario.spec.sensors)
    # Of a sensor that is not in the log at all, there is no telling when it would be ON.
    sensors = [
        each
        for each in scenario.sensors
        if isinstance(each.sensor, MotionSensor) and each.name in drawn.values()
    ]
    names = [each.name for each in sensors]
    heard = [stream.names[n] for n in sorted(set(stream.between(*stretch[:2]).sensor.tolist()))]
    if not heard:
        raise InputError.at(run.name, f"there are no motion events in {stretch}.")
    missing = [name for name in heard if drawn.get(name) not in names]
    if missing == heard:
        message = f"it has none of the episode's sensors, such as {heard[0]}, with the type motion."
        raise InputError.at(Option.PLAN, message)
    notes = listed("Motion sensors that the plan lacks, whose events are left out", missing)
    return Spots(scenario.plan, sensors), stream.renumbered(names, drawn), notes


def _check_size(spots: Spots, stretch: EpisodeSpan) -> None:
    if len(spots.tiles) > limits.EPISODE_SPOTS:
        message = f"its sensors tell {len(spots.tiles):,} places apart"
        raise InputError.at(Option.PLAN, f"{message}, and the limit is {limits.EPISODE_SPOTS:,}.")
    if stretch.end - stretch.start > limits.REPLAY_HOURS * 3600:
        message = f"{stretch} is over the limit of {limits.REPLAY_HOURS} hours for a replay."
        raise InputError.at(
            "episode",
            f"{message} Choose less with {Option.ACTIVITY}, or {Option.START} and {Option.END}.",
        )


def _people(
    labels: dict[str, list[MarkedEpisode]], scenario: Scenario, count: int | None
) -> dict[str, list[MarkedEpisode]]:
    """Each resident's labels. If the labels name nobody, there are as many as the plan has."""
    named = {name: own for name, own in labels.items() if name != UNNAMED_RESIDENT}
    usual = len(named) or len(scenario.spec.people)
    spare = [*scenario.spec.people, *(f"R{n + 1}" for n in range(limits.EPISODE_RESIDENTS))]
    return with_residents(named or labels, spare, count or usual, limits.EPISODE_RESIDENTS)
