"""What the commands print when they are done."""

import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from dwellsim.examples import SCENARIO_FILE, examples
from dwellsim.scenario.document import Document
from dwellsim.specs import format_duration
from dwellsim.textfiles import read_text
from dwellsim.units import SECOND

if TYPE_CHECKING:
    from dwellsim.runs import Run
    from dwellsim.scenario import Scenario

_SHOWN = 6


def rough_duration(seconds: float) -> str:
    """The two largest units."""
    return " ".join(format_duration(round(seconds) * SECOND).split()[:2])


def print_run(run: "Run") -> None:
    summary = run.summary
    counts = sorted(summary["sensors"].items(), key=lambda item: -item[1])
    silent = [name for name, count in counts if not count]
    people = []
    for name, person in summary["people"].items():
        walked, ended = person["walked_m"], person["script_ended_s"]
        distance = f"{walked / 1000:,.1f} km" if walked >= 1000 else f"{walked:.0f} m"
        idle = ended is not None and ended < 0.95 * summary["simulated_s"]
        rest = f" (idle after {rough_duration(ended)}: the script ended)" if idle and ended else ""
        people.append(f"{name} {distance}{rest}")
    simulated, here = rough_duration(summary["simulated_s"]), Path.cwd()
    folder = run.path.relative_to(here) if run.path.is_relative_to(here) else run.path

    print(f"{run.name}: {simulated} simulated in {summary['wall_s']:.2f} s")
    _print_facts(
        {
            "period": f"{run.start:%Y-%m-%d %X} to {run.end:%Y-%m-%d %X}, {run.timezone}",
            "seed": str(run.seed),
            "readings": f"{summary['readings']:,} from {len(counts) - len(silent)} of "
            + _count(len(counts), "sensor"),
            "busiest": ", ".join(f"{name} {count:,}" for name, count in counts[:_SHOWN] if count),
            "silent": _some(silent),
            "walked": _some(people),
            "rows": ", ".join(f"{table} {n:,}" for table, n in summary["rows"].items() if n),
            "folder": str(folder),
        }
    )
    if caveat := run.caveat():
        print(caveat)
    query = "SELECT time, sensor, value, cause FROM readings LIMIT 10"
    print(f'Next: dwellsim query {_argument(folder)} "{query}"')
    print(f"  or: dwellsim report {_argument(folder)}")


def print_scenario(scenario: "Scenario", picture: Path | None) -> None:
    from dwellsim.export.plan_text import LEGEND, draw_floors

    spec, frame = scenario.spec, scenario.plan.frame
    drawings = draw_floors(scenario, shutil.get_terminal_size((160, 0)).columns)
    for floor, drawing in (drawings or {}).items():
        print(f"Floor {floor}\n{drawing}" if frame.floors > 1 else drawing)
    if drawings:
        print(f"    {LEGEND}\n")
    elif picture is None:
        print("The plan is too large to draw here. Add --picture plan.png to see it.\n")
    print(f"{scenario.name}: no problems found")
    length = (
        "until the scripts end"
        if spec.duration is None
        else f"for {format_duration(spec.duration)}"
    )
    _print_facts(
        {
            "runs": f"from {spec.start:%Y-%m-%d %X}, {spec.timezone}, {length}",
            "plan": f"{frame.columns} x {frame.rows} tiles of {frame.tile_m:g} m, "
            + _count(frame.floors, "floor"),
            "rooms": _some(list(spec.plan.rooms)),
            "objects": _some(list(scenario.objects)),
            "sensors": _some(list(spec.sensors)),
            "people": _some(
                [p.name + ("" if p.main.steps else " (no script)") for p in scenario.people]
            ),
            "parameters": ", ".join(
                f"{name}={value}" for name, value in scenario.parameters.items()
            ),
            "picture": str(picture or ""),
        }
    )


def print_examples() -> None:
    files = {name: folder / SCENARIO_FILE for name, folder in examples().items()}
    _print_facts({name: Document(read_text(f), str(f)).data["about"] for name, f in files.items()})
    print("Run one with `dwellsim run NAME`, or copy it with `dwellsim new NAME`.")


def print_written(files: Sequence[Path]) -> None:
    for file in files:
        print(f"Wrote {file}")
    print(f"Next: dwellsim check {_argument(files[0])}")


def _print_facts(facts: dict[str, str]) -> None:
    width = max(len(label) for label, text in facts.items() if text)
    for label, text in facts.items():
        if text:
            print(f"  {label:<{width}}  {text}")


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _SHOWN:,} more" if len(names) > _SHOWN else ""
    return ", ".join(names[:_SHOWN]) + more


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _argument(path: Path) -> str:
    text = path.as_posix()
    return shlex.quote(f"./{text}" if text.startswith("-") else text)
