"""What the commands print when they are done."""

import shutil
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dwellsim.cli.wording import command_line
from dwellsim.core.errors import counted, some
from dwellsim.core.plugins import naming_faults
from dwellsim.core.specs import format_duration
from dwellsim.core.specs.durations import rough_duration

if TYPE_CHECKING:
    from dwellsim.runs import Run
    from dwellsim.scenario import Scenario

_SHOWN = 6
_some = partial(some, most=_SHOWN)


@naming_faults()
def print_run(run: "Run") -> None:
    from dwellsim.runs.layers import layers_of
    from dwellsim.world.ignored_commands import ignored_lines
    from dwellsim.world.results import listed_lines

    summary = run.summary
    lines = (layer.results(run).lines() for layer in layers_of(run))
    counts = sorted(summary["sensors"].items(), key=lambda item: -item[1])
    silent = [name for name, count in counts if not count]
    real = run.info.get("logs")
    simulated, here = rough_duration(summary["simulated_s"]), Path.cwd()
    folder = run.path.relative_to(here) if run.path.is_relative_to(here) else run.path

    took = "imported" if run.info.get("imported") else f"simulated in {summary['wall_s']:.2f} s"
    mqtt = summary.get("mqtt", {})
    ended_by = summary.get("ended_by", "duration")
    waited = run.complete and run.info.get("until")
    unmet = f"by its duration; it never came to {', '.join(run.info['until'])}" if waited else ""
    reporting = f"{sum(summary['sensors'].values()):,} from {len(counts) - len(silent)} of "
    rows = {name: n for name, n in summary["rows"].items() if name not in ("sensors", "people")}

    print(f"{run.name}: {simulated} {took}")
    _print_facts(
        {
            "period": f"{run.start:%Y-%m-%d %X} to {run.end:%Y-%m-%d %X}, {run.timezone}",
            "ended": unmet if ended_by in ("duration", "scripts") else f"by {ended_by}",
            "seed": "" if real else str(run.seed),
            "readings": reporting + counted(len(counts), "sensor") if counts else "",
            "busiest": ", ".join(f"{name} {count:,}" for name, count in counts[:_SHOWN] if count),
            "silent": _some(silent),
            **_joined(lines, "\n"),
            "lost": listed_lines(
                summary.get("lost", {}), lambda losses: f"{'; '.join(losses)}; a spare took over"
            ),
            "mqtt": _traffic(mqtt) if mqtt else "",
            "ignored": ignored_lines(summary),
            "garbled": counted(summary["garbled"], "line") if summary.get("garbled") else "",
            "rows": ", ".join(f"{table} {n:,}" for table, n in rows.items() if n),
            "folder": str(folder),
        }
    )
    if caveat := run.caveat():
        print(caveat)
    for note in run.notes():
        print(note)
    if counts:
        query = f"SELECT time, sensor, value, {'text' if real else 'cause'} FROM readings"
    else:
        rows.pop("entities", None)
        query = f"FROM {max(rows, key=rows.__getitem__)}"
    print(f'Next: dwellsim query {command_line(folder)} "{query} LIMIT 10"')
    print(f"  or: dwellsim report {command_line(folder)}")


#: With a picture, the plan is printed as text too only if that fits on a screen.
_MOST_PLAN_LINES = 40


def _traffic(mqtt: Mapping[str, Any]) -> str:
    breaks = f", after {counted(mqtt['reconnects'], 'reconnection')}" if mqtt["reconnects"] else ""
    steps = f", in {counted(mqtt['steps'], 'step')}" if "steps" in mqtt else ""
    received = f"{mqtt['received']:,} received{steps}{breaks}"
    return f"{mqtt['sent']:,} sent to {mqtt['broker']} and {received}"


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
    if picture and sum(each.count("\n") for each in (drawings or {}).values()) > _MOST_PLAN_LINES:
        return
    for floor, drawing in (drawings or {}).items():
        print(f"Floor {floor}\n{drawing}" if scenario.plan.frame.floors > 1 else drawing)
    if drawings:
        print(f"    {LEGEND}\n", flush=True)
    elif picture is None:
        print("The plan is too large to draw here. Add --picture plan.png to see it.\n", flush=True)


def print_scenario(scenario: "Scenario", picture: Path | None) -> None:
    from dwellsim.scenario.impossible import cut_off

    spec, frame = scenario.spec, scenario.plan.frame
    contents = (
        {label: _some(names) for label, names in layer.contents().items()}
        for layer in scenario.layers
    )
    warnings = scenario.warnings()
    found = (
        f"no errors, but {counted(len(warnings), 'warning')}" if warnings else "no problems found"
    )
    print(f"{scenario.name}: {found}")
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
            **_joined(contents, ", "),
            "parameters": ", ".join(
                f"{name}={value}" for name, value in scenario.parameters.items()
            ),
            "picture": str(picture or ""),
        }
    )
    for warning in warnings:
        print(f"Warning: {warning}")
    if scenario.impossible:
        print("It is a run's own scenario, so it runs again, though these can never happen:")
        print("\n".join(f"  {problem}" for _, problem in scenario.impossible))
    elif spec.duration and (missed := cut_off(scenario.declared.timed_events, spec.duration)):
        print(f"The run will end before {missed}.")


def print_examples(about: dict[str, str]) -> None:
    _print_facts(about)
    print("Run one with `dwellsim run NAME`, or copy it with `dwellsim new NAME`.")


def print_written(files: Sequence[Path], notes: Sequence[str] = ()) -> None:
    for note in notes:
        print(note)
    for file in files:
        print(f"Wrote {file}")
    print(f"Next: dwellsim check {command_line(files[0])}")


def _joined(parts: Iterable[Mapping[str, str]], between: str) -> dict[str, str]:
    """The texts of all layers by label, with `between` where two have the same label."""
    found: dict[str, list[str]] = {}
    for part in parts:
        for label, text in part.items():
            found.setdefault(label, []).extend([text] if text else [])
    return {label: between.join(texts) for label, texts in found.items()}


def _print_facts(facts: dict[str, str]) -> None:
    width = max(len(label) for label, text in facts.items() if text)
    for label, text in facts.items():
        if text:
            print(f"  {label:<{width}}  {text}".replace("\n", "\n" + " " * (width + 4)))
