"""The plan while it is being put together, and what there is to say about it."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from dwellsim.core.specs.base import plain_name
from dwellsim.space import PlanSpec

Entry = dict[str, Any]
NAMED = ("rooms", "doors", "windows", "stairs", "objects")
_LONGEST = 60


def slug(name: str) -> str:
    """The name in a form that a script can use, such as living_room."""
    return "_".join(re.findall(r"[^\W_]+", plain_name(name).lower()))[:_LONGEST].strip("_")


@dataclass
class PlanDraft:
    """A plan that is being put together, with counts of what was left out."""

    #: In metres. Fine enough for the gaps between real furniture.
    #: No tile's centre is on a whole centimetre.
    tile: float = 0.25
    parts: dict[str, dict[str, Entry]] = field(default_factory=lambda: {key: {} for key in NAMED})
    walls: list[Entry] = field(default_factory=list)
    #: How many of each sort of thing are left out.
    left_out: Counter[str] = field(default_factory=Counter)
    has_exit: bool = False
    #: Whether it is an architect's plan, which gets the furniture and lighting that its use needs.
    is_architects: bool = False
    is_workplace: bool = False
    #: Whether the file says what the walls are made of.
    knows_materials: bool = False
    #: In watts for each square metre, if it is not the default.
    lighting: float = 0
    #: Outer doors upstairs that become exits if their rooms have no other, as on an access deck.
    spare_exits: list[str] = field(default_factory=list)
    #: Degrees clockwise from the top of the plan.
    north: float = 0
    #: In metres, if the rooms end at the faces of their walls.
    thickest_wall: float = 0
    #: The scenario's other keys, such as `climate`.
    settings: Entry = field(default_factory=dict)
    _uses: Counter[str] = field(default_factory=Counter)

    def add(self, section: str, wanted: str, usual: str, floor: int, entry: Entry) -> str:
        """Add an entry, and return its name, which nothing else in the plan has."""
        stem = name = f"{usual}_{wanted}".strip("_") if not wanted[:1].isalpha() else wanted
        while any(name in entries for entries in self.parts.values()):
            self._uses[stem] += 1
            name = f"{stem}_{self._uses[stem] + 1}"
        self.parts[section][name] = entry | on_floor(floor)
        return name

    def data(self) -> Entry:
        rooms, *rest = self.parts.items()
        sections = [
            ("tile", self.tile),
            ("north", self.north),
            ("thickest_wall", self.thickest_wall),
            ("lighting", self.lighting),
            rooms,
            ("walls", self.walls),
            *rest,
        ]
        return {key: value for key, value in sections if value}

    def spec(self) -> PlanSpec:
        return PlanSpec.model_validate(self.data())


def on_floor(floor: int) -> Entry:
    return {"floor": floor} if floor else {}
