"""Tells a log from the other files that `import` takes."""

from collections.abc import Sequence
from pathlib import Path

from dwellsim.core.textfiles.json_text import is_json
from dwellsim.core.textfiles.text import start_of
from dwellsim.importers.cities import is_city
from dwellsim.importers.sweethome.archive import is_home

_SNIFFED = 1_000


def are_logs(files: Sequence[Path]) -> bool:
    """Logs have no mark of their own, so they are what is nothing else."""
    return not (any(is_home(file) or _is_linacs(file) for file in files) or is_city(files))


def _is_linacs(file: Path) -> bool:
    return file.suffix.casefold() == ".ail" or is_json(start_of(file, _SNIFFED), file.name)
