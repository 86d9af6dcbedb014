"""The names that a workspace has used. None is given again, so an old link finds no new run."""

import os
from pathlib import Path

USED_NAMES, TRASH = ".used-names", ".trash"


def record_of(entry: Path, workspace: Path) -> Path:
    """The file that marks the name of `entry` as used."""
    return workspace / USED_NAMES / entry.relative_to(workspace)


def is_unused(entry: Path, workspace: Path) -> bool:
    traces = entry, record_of(entry, workspace), workspace / TRASH / entry.name
    return not any(map(os.path.lexists, traces))
