"""The kinds of thing that the studio offers to put on a plan."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from dwellsim.people.personas import personas
from dwellsim.radio import RadioStandard
from dwellsim.radio.standards import STANDARDS
from dwellsim.scenario.catalogues import catalogues
from dwellsim.space.furniture import FURNITURE


def palette(plugins: Iterable[Path]) -> dict[str, Any]:
    """Each sensor comes with the `ways` in which it can be placed."""
    known = catalogues(plugins)
    return {
        "sensors": {
            name: {
                "ways": kind.ways,
                "about": kind.__doc__,
                "watches": kind.watches,
                "attaches": kind.attaches,
            }
            for name, kind in known["sensors"].kinds.items()
        },
        "objects": list(FURNITURE),
        "routines": list(personas()),
        "radios": dict(_radios(known[STANDARDS].kinds.values())),
    }


def _radios(standards: Iterable[type[RadioStandard]]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each standard's hub, and a beacon if it advertises: its label, name stem and entry."""
    for standard in standards:
        entries: dict[str, dict[str, Any]] = {}
        if standard.access.wireless:
            entries[standard.hub_noun] = {"type": standard.name, "hub": True}
        if not standard.access.two_way:
            entries["beacon"] = {"type": standard.name, "send": {"every": "1s"}}
        for noun, entry in entries.items():
            yield f"{standard.title} {noun}", {"stem": noun.replace(" ", "_"), "entry": entry}
