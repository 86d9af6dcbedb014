"""Tells logs and our own scenarios from the other files that `import` takes."""

from collections.abc import Sequence
from pathlib import Path

from dwellsim.core.textfiles import read_text
from dwellsim.core.textfiles.document import Document
from dwellsim.core.textfiles.json_text import is_json
from dwellsim.core.textfiles.text import start_of
from dwellsim.importers.cities import is_city
from dwellsim.importers.ifc.archive import is_ifc
from dwellsim.importers.sweethome.archive import is_home
from dwellsim.runs.logs.log_files import holds_log

_SNIFFED = 1_000


def are_logs(files: Sequence[Path]) -> bool:
    """Logs have no signature, so files count as logs if they are of no other kind."""
    files = [file for file in files if not _is_folder_of_logs(file)]
    return not (
        any(is_home(file) or is_ifc(file) or _is_linacs(file) for file in files) or is_city(files)
    )


def _is_folder_of_logs(path: Path) -> bool:
    """Whether it is the folder of a data set, or of several. Any other may hold a city's feed."""
    folders = [path, *filter(Path.is_dir, path.glob("*"))]
    inside = [file for folder in folders for file in folder.glob("*.txt")]
    return not is_city(inside) and any(map(holds_log, folders))


def _is_linacs(file: Path) -> bool:
    return file.suffix.casefold() == ".ail" or is_json(start_of(file, _SNIFFED), file.name)


#: A file with one of these keys is taken for a scenario.
SCENARIO_KEYS = ("plan", "fleet", "nodes", "radios")


def is_scenario(file: Path) -> bool:
    """Any YAML file counts as one, valid or not, since we import no other YAML."""
    suffix = file.suffix.casefold()
    if suffix != ".json" or is_city([file]):
        return suffix in (".yaml", ".yml")
    data = Document(read_text(file), str(file)).data
    return isinstance(data, dict) and any(key in data for key in SCENARIO_KEYS)
