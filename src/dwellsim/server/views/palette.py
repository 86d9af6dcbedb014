"""The kinds of thing that the studio offers to put on a plan."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from dwellsim.people.routines import personas
from dwellsim.scenario.loading import catalogues
from dwellsim.space.furniture import FURNITURE


def palette(plugins: Iterable[Path]) -> dict[str, Any]:
    """Each sensor comes with the `ways` in which it can be placed."""
    return {
        "sensors": {
            name: {"ways": kind.ways, "about": kind.__doc__, "watches": kind.watches}
            for name, kind in catalogues(plugins)["sensors"].kinds.items()
        },
        "objects": list(FURNITURE),
        "routines": list(personas()),
    }
