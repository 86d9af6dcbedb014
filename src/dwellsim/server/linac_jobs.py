"""The work behind Linac's calls, which is done apart from the server's process."""

import csv
import json
import re
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic import Field

from dwellsim.core.errors import InputError, Problems
from dwellsim.core.plugins import load_files
from dwellsim.core.specs.base import checked
from dwellsim.core.textfiles import read_text
from dwellsim.core.textfiles.document import Document
from dwellsim.core.textfiles.drafts import replacing
from dwellsim.core.textfiles.formulas import escape_formula
from dwellsim.core.textfiles.names import safe_name
from dwellsim.export.job import ExportJob
from dwellsim.export.linac import linac_payloads
from dwellsim.people.layer import PeopleLayer
from dwellsim.runs import open_run
from dwellsim.runs.queries import connected
from dwellsim.scenario import linac, load
from dwellsim.sensors import ActiveSensor
from dwellsim.sensors import linac as library
from dwellsim.sensors.catalogue import SensorCatalogue, own_kinds_in
from dwellsim.server.orders import RunOrder

PLAN, SCRIPT, SETTINGS = "floorplan.json", "input", "simulator.json"
_HOST = re.compile(r"[\w.-]+|\[[0-9A-Fa-f:]+\]", re.ASCII)


class _LinacRunSettings(linac.LinacSettings):
    """With the keys that say how to run, which a scenario has no place for."""

    instantSimulation: bool = True
    relativeTime: float = Field(0, ge=0)
    mqttHost: str = ""
    mqttPort: str = "1883"
    csvOutput: bool = False
    csvFileName: str = ""
    caseID: str | None = None


class LinacTable(NamedTuple):
    """The CSV file that the settings ask for."""

    name: str
    case: str | None


def sensor_classes(active: bool, plugins: Sequence[Path]) -> list[str]:
    """Linac's own, and those of the server's plug-ins."""
    kinds = [
        kind for kind in SensorCatalogue().kinds.values() if kind.__module__ == library.__name__
    ]
    kinds += [kind for module in load_files(plugins) for kind in own_kinds_in(module)]
    wanted = (kind for kind in kinds if issubclass(kind, ActiveSensor) == active)
    return sorted({f"entities.library.{kind.__name__}" for kind in wanted})


def check(folder: Path, plugins: Sequence[Path]) -> str:
    """Check the plan, and the script if there is one. Returns that without its JSON wrapping."""
    if not linac.is_floor_plan(_document(folder / PLAN).data):
        raise InputError.at(PLAN, "this is not a floor plan from Linac.")
    script = folder / SCRIPT if (folder / SCRIPT).exists() else None
    source = load(folder / PLAN, script=script, plugins=plugins).layer(PeopleLayer).scripts.shared
    return source.text if source else ""


def order(folder: Path, name: str, plugins: list[Path]) -> tuple[RunOrder, LinacTable | None]:
    document = _document(folder / SETTINGS)
    problems = Problems(document.locate)
    given = checked(_LinacRunSettings, document.data, problems)
    if not (given.instantSimulation or given.relativeTime):
        problems.add(("relativeTime",), "give relativeTime: real seconds for each simulated one.")
    if given.mqttOutput and not (_HOST.fullmatch(given.mqttHost) and given.mqttPort.isdecimal()):
        problems.add(
            ("mqttHost",), "mqttHost is a name or an address alone, and mqttPort a number."
        )
    if given.csvOutput and not given.csvFileName:
        problems.add(("csvFileName",), "csvOutput needs a csvFileName.")
    problems.raise_any()

    settings = linac.settings(document) | {"name": name}
    if given.mqttOutput:
        settings |= {"mqtt.qos": given.qualityOfService or 0, "mqtt.activities": False}
    return RunOrder(
        scenario=folder / PLAN,
        script=folder / SCRIPT,
        settings=settings,
        plugins=plugins,
        seed=None if given.seed else secrets.randbits(31),  # to Linac, 0 is no seed either
        speed=None if given.instantSimulation else 1 / given.relativeTime,
        mqtt=f"mqtt://{given.mqttHost}:{given.mqttPort}" if given.mqttOutput else None,
    ), LinacTable(given.csvFileName, given.caseID) if given.csvOutput else None


def write_table(folder: Path, table: LinacTable) -> None:
    """In the run folder, with Linac's columns: any case, then time, type, name and state."""
    run, case = open_run(folder), [] if table.case is None else [table.case]
    with (
        replacing(folder / f"{safe_name(table.name.removesuffix('.csv'))}.csv") as draft,
        connected(run) as database,
        draft.open("w", encoding="utf-8", newline="") as file,
    ):
        writer = csv.writer(file, lineterminator="\n")
        for payload in linac_payloads(ExportJob(run, database)):
            *about, state = json.loads(payload).values()
            pairs = "; ".join(f"{key}={_shown(value)}" for key, value in state.items())
            writer.writerow(map(escape_formula, [*case, *about, f"{{{pairs}}}"]))


def _shown(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


def _document(file: Path) -> Document:
    return Document(read_text(file), str(file))
