"""What the commands print when they are done."""

import math
import shutil
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dwellsim.cli.wording import command_line
from dwellsim.core.errors import counted, some
from dwellsim.core.specs import format_duration
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.units import SECOND

if TYPE_CHECKING:
    from dwellsim.runs import Run
    from dwellsim.scenario import Scenario

_SHOWN = 6
_some = partial(some, most=_SHOWN)


def rough_duration(seconds: float) -> str:
    """The two largest units."""
    return " ".join(format_duration(round(seconds) * SECOND).split()[:2])


def print_run(run: "Run") -> None:
    summary = run.summary
    counts = sorted(summary["sensors"].items(), key=lambda item: -item[1])
    silent = [name for name, count in counts if not count]
    people = []
    real = run.info.get("logs")
    for name, person in () if real else summary["people"].items():
        walked, ended = person["walked_m"], person["script_ended_s"]
        distance = f"{walked / 1000:,.1f} km" if walked >= 1000 else f"{walked:.0f} m"
        idle = ended is not None and ended < 0.95 * summary["simulated_s"]
        rest = f" (idle after {rough_duration(ended)}: the script ended)" if idle and ended else ""
        people.append(f"{name} {distance}{rest}")
    simulated, here = rough_duration(summary["simulated_s"]), Path.cwd()
    folder = run.path.relative_to(here) if run.path.is_relative_to(here) else run.path

    took = "imported" if run.info.get("imported") else f"simulated in {summary['wall_s']:.2f} s"
    mqtt, verdicts = summary.get("mqtt", {}), summary.get("expectations", {})
    ignored = summary.get("ignored", 0) + mqtt.get("dropped", 0)
    ended_by = summary.get("ended_by", "duration")
    waited = run.complete and run.info.get("until")
    unmet = f"by its duration; it never came to {', '.join(run.info['until'])}" if waited else ""
    reporting = f"{sum(summary['sensors'].values()):,} from {len(counts) - len(silent)} of "

    print(f"{run.name}: {simulated} {took}")
    _print_facts(
        {
            "period": f"{run.start:%Y-%m-%d %X} to {run.end:%Y-%m-%d %X}, {run.timezone}",
            "ended": unmet if ended_by in ("duration", "scripts") else f"by {ended_by}",
            "seed": "" if real else str(run.seed),
            "readings": reporting + counted(len(counts), "sensor") if counts else "",
            "busiest": ", ".join(f"{name} {count:,}" for name, count in counts[:_SHOWN] if count),
            "silent": _some(silent),
            "walked": _some(people),
            "labelled": _some(list(summary["people"])) if real else "",
            "things": _some(run.info.get("things", [])),
            "fleet": _fleet(summary["fleet"]) if "fleet" in summary else "",
            "crowds": _lines(_crowd, summary.get("crowds", {})),
            "radios": _lines(
                _radio, {n: r for n, r in summary.get("radios", {}).items() if not r["hub"]}
            ),
            "alerts": _lines(partial(_alert, run.start), summary.get("alerts", {})),
            "lost": _lines(
                lambda losses: f"{'; '.join(losses)}; a spare took over", summary.get("lost", {})
            ),
            "nodes": _some(summary.get("nodes", [])),
            "outside": _lines(_outside_node, summary.get("outside", {})),
            "mqtt": _traffic(mqtt) if mqtt else "",
            "ignored": f"{counted(ignored, 'message')} that made no sense" if ignored else "",
            "garbled": counted(summary["garbled"], "line") if summary.get("garbled") else "",
            "expected": "\n".join(f"{name}: {_verdict(each)}" for name, each in verdicts.items()),
            "rows": ", ".join(f"{table} {n:,}" for table, n in summary["rows"].items() if n),
            "folder": str(folder),
        }
    )
    if caveat := run.caveat():
        print(caveat)
    for note in summary.get("notes", ()):
        print(note)
    query = "SELECT time, sensor, value, cause FROM readings" if counts else "FROM signals"
    query = "SELECT time, sensor, value, text FROM readings" if real else query
    if not counts and not summary["rows"]["signals"]:
        query = "FROM packets" if "radios" in summary else "FROM positions"
        query = "FROM things" if "fleet" in summary else query
    print(f'Next: dwellsim query {command_line(folder)} "{query} LIMIT 10"')
    print(f"  or: dwellsim report {command_line(folder)}")


def _lines(describe: Callable[[Any], str], entries: Mapping[str, Any]) -> str:
    lines = [f"{name}: {describe(entry)}" for name, entry in list(entries.items())[:_SHOWN]]
    more = [f"and {len(entries) - _SHOWN:,} more"] if len(entries) > _SHOWN else []
    return "\n".join(lines + more)


def _fleet(fleet: Mapping[str, Any]) -> str:
    levels = ", ".join(
        counted(fleet[f"{level}s"], level) for level in ("subspace", "thing", "sensor")
    )
    events = {name: count for name, count in fleet["events"].items() if count}
    kinds = ", ".join(f"{name} {count:,}" for name, count in events.items())
    return f"{levels}\n{counted(sum(events.values()), 'event')}: {kinds}".removesuffix(": ")


def _crowd(crowd: Mapping[str, Any]) -> str:
    parts = [f"{crowd['count']:,} {'person' if crowd['count'] == 1 else 'people'}"]
    if crowd["left"]:
        parts.append(f"{crowd['left']:,} left, the last after {crowd['last_out_s']:.1f} s")
    return ", ".join(parts + [f"{crowd['overcome']:,} overcome"] * bool(crowd["overcome"]))


def _radio(radio: Mapping[str, Any]) -> str:
    parts = [f"{radio['count']:,} {radio['type']}"]
    if radio["sent"]:
        share = math.floor(1000 * radio["received"] / radio["sent"]) / 10
        parts.append(f"{share:g} % of {counted(radio['sent'], 'packet')} received")
    if radio["disconnections"]:
        parts.append(counted(radio["disconnections"], "disconnection"))
    if radio["battery_left"] is not None:
        parts.append(f"battery at {100 * radio['battery_left']:.1f} %")
    return ", ".join(parts)


def _alert(start: datetime, alert: Mapping[str, Any]) -> str:
    if alert["raised_s"] is None:
        return "never raised"
    reach = f", and reached {alert['reached']:,} of {counted(alert['radios'], 'radio')}"
    seconds, times = alert["raised_s"], alert.get("times", 1)
    clock = Calendar(start).local(round(seconds * SECOND))
    when = f"after {seconds:.1f} s" if seconds < 600 else f"at {clock:%Y-%m-%d %X}"
    when = f"{times:,} times, last {when}" if times > 1 else when
    return f"raised {when}{reach if alert['radios'] else ''}"


def _outside_node(node: Mapping[str, Any]) -> str:
    if not node["turned_up"]:
        return "NEVER TURNED UP; no status or output of it came from the broker"
    if not (node["times_offline"] or node["offline_at_end"]):
        return "never offline"
    seconds = node["offline_s"]
    length = rough_duration(seconds) if seconds >= 1 else "under 1s"
    times = f"OFFLINE {counted(node['times_offline'], 'time')}, {length} in all"
    if not node["times_offline"]:  # an incomplete run has not counted the last time
        return "OFFLINE at the end"
    return f"{times}, and still at the end" if node["offline_at_end"] else times


def _traffic(mqtt: Mapping[str, Any]) -> str:
    breaks = f", after {counted(mqtt['reconnects'], 'reconnection')}" if mqtt["reconnects"] else ""
    return f"{mqtt['sent']:,} sent to {mqtt['broker']} and {mqtt['received']:,} received{breaks}"


def _verdict(verdict: Mapping[str, Any]) -> str:
    checks = counted(verdict["checked"], "check")
    if not verdict["met"]:
        return f"UNMET, with {verdict['missed']:,} missed in {checks}"
    late = "; one trigger came too close to the end to judge" if verdict["waiting"] else ""
    return (f"met in {checks}" if verdict["checked"] else "never put to the test") + late


def print_deployed(
    folder: Path, pins: Mapping[str, list[int]], for_board: bool, copied_to: str | None
) -> None:
    print(f"Wrote {folder}")
    for model, numbers in pins.items():
        if numbers:
            where = "TX on GPIO {}, RX on GPIO {}" if len(numbers) == 2 else "GPIO {}"
            print(f"  {model}: {where.format(*numbers)}")
    if copied_to:
        print(
            f"Copied to the board. To log it: mpremote connect {copied_to} repl --capture node.log"
        )
    elif for_board:
        print(f"Next, in {command_line(folder)}: mpremote cp -r * : + reset")
    else:
        print(f"Next: micropython {command_line(folder / 'main.py')}")
        print("For a board, deploy with --wifi NAME and --mqtt URL.")


def print_plan(scenario: "Scenario", picture: Path | None) -> None:
    from dwellsim.export.plan_text import LEGEND, draw_floors

    if not scenario.spec.has_building:
        return
    drawings = draw_floors(scenario, shutil.get_terminal_size((160, 0)).columns)
    for floor, drawing in (drawings or {}).items():
        print(f"Floor {floor}\n{drawing}" if scenario.plan.frame.floors > 1 else drawing)
    if drawings:
        print(f"    {LEGEND}\n", flush=True)
    elif picture is None:
        print("The plan is too large to draw here. Add --picture plan.png to see it.\n", flush=True)


def print_scenario(scenario: "Scenario", picture: Path | None) -> None:
    from dwellsim.scenario.impossible import cut_off

    spec, frame, fleet = scenario.spec, scenario.plan.frame, scenario.fleet
    equipment, places = scenario.equipment, fleet.place_groups if fleet else ()
    print(f"{scenario.name}: no problems found")
    length = (
        f"until {'an end condition holds' if spec.until else 'the scripts end'}"
        if spec.duration is None
        else f"for {format_duration(spec.duration)}"
    )
    _print_facts(
        {
            "runs": f"from {spec.start:%Y-%m-%d %X}, {spec.timezone}, {length}",
            "plan": f"{frame.columns} x {frame.rows} tiles of {frame.tile_m:g} m, "
            + counted(frame.floors, "floor")
            if spec.has_building
            else "",
            "rooms": _some(list(spec.plan.rooms)),
            "objects": _some(list(scenario.objects)),
            "sensors": _some(list(spec.sensors)),
            "people": _some(
                [p.name + ("" if p.main.steps else " (no script)") for p in scenario.people]
            ),
            "crowds": _some([f"{name} ({crowd.count:,})" for name, crowd in spec.crowds.items()]),
            "radios": _some(list(spec.radios)),
            "subspaces": _some([_sized(g) for g in places if g.level == "subspace"]),
            "things": _some([*spec.things, *map(_sized, fleet.things if fleet else ())]),
            "alerts": _some(list(spec.alerts)),
            "simulators": _some(list(spec.simulators)),
            "actuators": _some(list(dict.fromkeys([*spec.actuators, *equipment.actuators]))),
            "nodes": _some(list(equipment.nodes)),
            "expects": _some(list(spec.expect)),
            "parameters": ", ".join(
                f"{name}={value}" for name, value in scenario.parameters.items()
            ),
            "picture": str(picture or ""),
        }
    )
    if scenario.impossible:
        print("It is a run's own scenario, so it runs again, though these can never happen:")
        print("\n".join(f"  {problem}" for _, problem in scenario.impossible))
    elif spec.duration and (missed := cut_off(scenario.declared.timed_events, spec.duration)):
        print(f"The run will end before {missed}.")


def _sized(group: Any) -> str:
    return f"{group.name} ({len(group.members):,})"


def print_examples(about: dict[str, str]) -> None:
    _print_facts(about)
    print("Run one with `dwellsim run NAME`, or copy it with `dwellsim new NAME`.")


def print_written(files: Sequence[Path], notes: Sequence[str] = ()) -> None:
    for note in notes:
        print(note)
    for file in files:
        print(f"Wrote {file}")
    print(f"Next: dwellsim check {command_line(files[0])}")


def _print_facts(facts: dict[str, str]) -> None:
    width = max(len(label) for label, text in facts.items() if text)
    for label, text in facts.items():
        if text:
            print(f"  {label:<{width}}  {text}".replace("\n", "\n" + " " * (width + 4)))
