"""Tells a home from a workplace, and sets the tile and the lighting that suit it."""

from dwellsim.importers.plans.draft import PlanDraft
from dwellsim.space.room_kinds import room_kind

_WORK_ROOMS = {"study", "meeting", "classroom"}
#: In square metres. A larger building with no bedroom is a workplace, and gets tiles for crowds.
_SMALL_M2 = 150
#: Up to this size, a floor with a kitchen and a living room is part of a home.
_HOME_FLOOR_M2 = 250
#: A larger building with bedrooms, such as a care home, gets tiles for crowds too.
_LARGE_HOME_M2 = 600
_CROWD_TILE_M = 0.5
#: About 0.7 W per square foot, which ASHRAE 90.1 allows for an office (given second-hand).
_WORKPLACE_LIGHTING_W_M2 = 7.5


def assume_use(draft: PlanDraft, area_m2: float) -> None:
    """Set `is_workplace`, `tile` and `lighting` from the kinds of the rooms and their area."""
    kinds = {room_kind(name, room.get("kind")) for name, room in draft.parts["rooms"].items()}
    is_home = "bedroom" in kinds or ({"kitchen", "living"} <= kinds and area_m2 <= _HOME_FLOOR_M2)
    draft.is_workplace = not is_home and (area_m2 > _SMALL_M2 or bool(kinds & _WORK_ROOMS))
    if area_m2 > (_LARGE_HOME_M2 if is_home else _SMALL_M2):
        draft.tile = _CROWD_TILE_M
    if draft.is_workplace:
        draft.lighting = _WORKPLACE_LIGHTING_W_M2
