"""Floor plans: from rooms and doors to the moves allowed from each tile, and paths over them."""

from dwellsim.space.footprints import Footprint, Placer
from dwellsim.space.frame import Frame, Tiles
from dwellsim.space.layout import Layout, lay_out
from dwellsim.space.plan import Plan
from dwellsim.space.spec import Placed, PlanSpec

__all__ = [
    "Footprint",
    "Frame",
    "Layout",
    "Placed",
    "Placer",
    "Plan",
    "PlanSpec",
    "Tiles",
    "lay_out",
]
