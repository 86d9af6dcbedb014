"""Tells a log from the other files that `import` takes."""

from collections.abc import Sequence
from pathlib import Path

from dwellsim.scenario.cities import is_city
from dwellsim.scenario.sweethome.archive import is_home

_SNIFFED = 1_000


def are_logs(files: Sequence[Path]) -> bool:
    """Logs have no mark of their own, so they are what is nothing else."""
    return not (any(is_home(file) or _is_linacs(file) for file in files) or is_city(files))


def _is_linacs(file: Path) -> bool:
    if file.suffix.casefold() in (".json", ".ail"):
        return True
    try:
        with file.open(encoding="utf-8-sig", errors="replace") as stream:
            return stream.read(_SNIFFED).lstrip().startswith("{")
    except OSError:
        return False
