"""Makes a scenario of another tool's files."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from dwellsim.core import limits
from dwellsim.core.errors import InputError
from dwellsim.core.extras import require
from dwellsim.core.textfiles import read_text
from dwellsim.core.textfiles.document import Document
from dwellsim.core.textfiles.drafts import check_new_file, write_new_files
from dwellsim.core.textfiles.json_text import is_json
from dwellsim.examples import SCENARIO_FILE
from dwellsim.importers.cities import city_files, is_city
from dwellsim.importers.dxf_or_pdf import convert_drawing, drawing_format
from dwellsim.importers.ifc.archive import is_ifc
from dwellsim.importers.sweethome.archive import is_home
from dwellsim.options.drawings import DrawingOptions
from dwellsim.scenario import linac
from dwellsim.scenario.loading import load
from dwellsim.scenario.saving import scenario_files


def import_scenario(
    files: Sequence[Path], out: Path, plugins: Iterable[Path] = ()
) -> tuple[list[Path], list[str]]:
    """Convert another tool's files, whichever it is. `out` is a .yaml file, or a folder.

    Returns the files written, the scenario first; and what was left out or had to be assumed.
    """
    if not files:
        raise InputError.at("import", "give at least one file.")
    if any(map(drawing_format, files)):
        return import_drawing(files, out, DrawingOptions())
    if any(map(is_home, files)):
        return import_home(files, out)
    if any(map(is_ifc, files)):
        return import_ifc(files, out)
    if is_city(files):
        return import_city(files, out)
    return import_files(files, out, plugins), []


def import_files(files: Sequence[Path], out: Path, plugins: Iterable[Path] = ()) -> list[Path]:
    """Convert Linac's floor plan, with its script and settings if given, in any order.

    `out` is a .yaml file, or a folder. Returns the files written, the scenario first.
    """
    found: dict[str, Path] = {}
    settings: dict[str, object] = {}
    for file in files:
        text = read_text(file)
        document = Document(text, str(file)) if is_json(text, file.name) else None
        if document is None or linac.is_script(document.data):
            kind = "script"
        elif linac.is_floor_plan(document.data):
            kind = "floor plan"
        elif linac.is_settings(document.data):
            kind, settings = "settings file", linac.settings(document)
        else:
            raise InputError.at(
                str(file), "this is not a floor plan, script or settings from Linac."
            )
        if found.setdefault(kind, file) != file:
            raise InputError.at(
                str(file), f"this is a second {kind}, after {found[kind]}. Give one."
            )
    if "floor plan" not in found:
        raise InputError.at(
            str(files[0]),
            "a Linac floor plan (JSON) must be among the files, unless they are nodes' logs.",
        )
    scenario = load(
        found["floor plan"], script=found.get("script"), settings=settings, plugins=plugins
    )
    target = scenario_target(out)
    return write_new_files(
        target.parent, scenario_files(scenario, target.name, defaults=False, changes={})
    )


def import_city(files: Sequence[Path], out: Path) -> tuple[list[Path], list[str]]:
    """Convert GBFS, GTFS or GeoJSON. Returns the files written, and what had to be assumed."""
    target = scenario_target(out)
    texts, assumed = city_files(files, target)
    if max(len(text.encode()) for text in texts.values()) > limits.FILE_BYTES:
        size = limits.FILE_BYTES // 1_000_000
        raise InputError.at(
            str(files[0]), f"this gives a file past the limit of {size} MB. Take a part of it."
        )
    return write_new_files(target.parent, texts), assumed


def import_home(files: Sequence[Path], out: Path) -> tuple[list[Path], list[str]]:
    """Convert a Sweet Home 3D file. Returns the file written, and what had to be assumed."""
    from dwellsim.importers.plans.convert import plan_scenario  # shapely is slow to load
    from dwellsim.importers.sweethome.home import read_home

    if len(files) > 1:
        raise InputError.at(str(files[1]), "a Sweet Home 3D file is imported alone. Give one file.")
    return write_plan(files[0], out, lambda file: plan_scenario(file, read_home(file)))


def import_ifc(files: Sequence[Path], out: Path) -> tuple[list[Path], list[str]]:
    """Convert an IFC file. Returns the file written, and what had to be assumed."""
    from dwellsim.importers.ifc.convert import ifc_scenario  # shapely is slow to load

    if len(files) > 1:
        raise InputError.at(str(files[1]), "an IFC file is imported alone. Give one file.")
    require("ifc", str(files[0]))
    return write_plan(files[0], out, ifc_scenario)


def import_drawing(
    files: Sequence[Path], out: Path, options: DrawingOptions
) -> tuple[list[Path], list[str]]:
    """Convert DXF or PDF. Returns the scenario's file and its backdrops, and the notes."""
    target = scenario_target(out)
    check_new_file(target)
    made = convert_drawing(files, target.stem, options)
    return write_plan(files[0], out, lambda _: (made.text, made.notes), made.files)


def write_plan(
    file: Path,
    out: Path,
    convert: Callable[[Path], tuple[str, list[str]]],
    beside: Mapping[str, bytes] | None = None,
) -> tuple[list[Path], list[str]]:
    """Write the scenario that `convert` makes of a floor plan, and pass on its notes."""
    target = scenario_target(out)
    text, assumed = convert(file)
    if len(text) > limits.YAML_BYTES:
        size = limits.YAML_BYTES // 1_000_000
        raise InputError.at(str(file), f"this gives a file past the limit of {size} MB.")
    return write_new_files(target.parent, {target.name: text, **(beside or {})}), assumed


def scenario_target(out: Path) -> Path:
    if out.suffix.lower() == ".json":
        raise InputError.at(str(out), "the scenario is written as YAML. End its name in .yaml.")
    return out if out.suffix.lower() in (".yaml", ".yml") else out / SCENARIO_FILE
