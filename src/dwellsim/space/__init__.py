"""Floor plans: from rooms and doors to the moves allowed from each tile, and paths over them."""

from dwellsim.space.footprints import Footprint, Placer
from dwellsim.space.layout import Layout, lay_out
from dwellsim.space.plan import Plan
from dwellsim.space.spec import Placed, PlanSpec
from dwellsim.space.tiles import TileGrid, Tiles

__all__ = [
    "Footprint",
    "Layout",
    "Placed",
    "Placer",
    "Plan",
    "PlanSpec",
    "TileGrid",
    "Tiles",
    "lay_out",
]
