"""Tells our own scenario files from the other files that `import` takes."""

from pathlib import Path

from dwellsim.core.textfiles import read_text
from dwellsim.core.textfiles.document import Document
from dwellsim.importers.cities import is_city

#: A file with one of these keys is taken for a scenario.
SCENARIO_KEYS = ("plan", "fleet", "nodes", "radios")


def is_scenario(file: Path) -> bool:
    """Any YAML is, valid or not, since nothing else that we read is YAML."""
    suffix = file.suffix.casefold()
    if suffix != ".json" or is_city([file]):
        return suffix in (".yaml", ".yml")
    data = Document(read_text(file), str(file)).data
    return isinstance(data, dict) and any(key in data for key in SCENARIO_KEYS)
