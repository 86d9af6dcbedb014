"""Writes the architect's model that the planners' guide imports: an office of three storeys."""

import tempfile
import zipfile
from pathlib import Path

from shapely import box

from tests.scenario.ifc_files import Building

BAYS, BAY_M, STOREY_M, DEPTH_M = 8, 6, 3.2, 14
CORRIDOR = 6, 8  # the middles of its two walls
CONCRETE, BRICK, DRYWALL = ({name: 0.2} for name in ("Concrete", "Brick", "Plasterboard"))
STOREYS = "Ground floor", "First floor", "Second floor"
#: By storey, side and bay. Any other bay is an office.
USES = {(0, "south", 0): "Entrance", (0, "south", 1): "Canteen", (0, "north", 7): "Server room"}
USES |= {(storey, "north", 0): "Stairwell" for storey in range(3)}
USES |= {(storey, "north", 4): "WC" for storey in range(3)}
USES |= {(storey, "south", 7): "Meeting room" for storey in range(3)}
FURNITURE = {
    "Office": [("Desk", x, y, 1.5, 0.7) for x in (0.5, 4) for y in (1, 3.5)],
    "Canteen": [("Table", 1, 1, 4, 1), ("Table", 1, 3, 3, 1), ("Coffee machine", 5.2, 5, 0.5, 0.5)],
    "Meeting room": [("Table", 1, 2, 4, 1.5)],
    "WC": [("Toilet", x, 0.6, 0.4, 0.6) for x in (1, 3, 5)],
}


def add_storey(building, storey):
    length = BAYS * BAY_M
    building.storey(STOREYS[storey], storey * STOREY_M)
    south, east, north, _ = building.shell(0, 0, length, DEPTH_M, layers=CONCRETE)
    corridor = box(0.1, CORRIDOR[0] + 0.1, length - 0.1, CORRIDOR[1] - 0.1)
    building.space(f"Corridor {storey}", corridor)
    for side, outer, outside, inside in (
        ("south", south, 0, CORRIDOR[0]),
        ("north", north, DEPTH_M, CORRIDOR[1]),
    ):
        wall = building.wall((0.2, inside), (length - 0.2, inside), layers=BRICK)
        low, high = sorted((outside, inside))
        for bay in range(BAYS):
            left, use = bay * BAY_M, USES.get((storey, side, bay), "Office")
            number = f"{storey}{bay + 1 + BAYS * (side == 'north'):02}"
            shape = box(left + 0.1, low + 0.1, left + BAY_M - 0.1, high - 0.1)
            building.space(f"{use} {number}", shape, number)
            is_wide = use in ("Entrance", "Stairwell")
            building.opening(wall, left + 3, inside, width=1.6 if is_wide else 0.9)
            filling = "IfcDoor" if use == "Entrance" else "IfcWindow"
            building.opening(outer, left + 3, outside, width=1.8, filling=filling)
            if bay:
                layers = CONCRETE if bay in (1, 4) else DRYWALL
                building.wall((left, low + 0.2), (left, high - 0.2), layers=layers)
            for name, x, inwards, wide, deep in FURNITURE.get(use, ()):
                y = inwards if side == "south" else DEPTH_M - inwards - deep
                piece = box(left + x, y, left + x + wide, y + deep)
                building.solid("IfcFurniture", name, (piece, 0, 0.75))
    if storey == 0:
        building.opening(east, length, sum(CORRIDOR) / 2, 90, width=1.2)
    if storey < len(STOREYS) - 1:
        building.flight(1, 10 + 2 * storey, 4, 0, STOREY_M, width=1.4)


def main():
    building = Building(unit="mm")
    building.site.RefLatitude, building.site.RefLongitude = (55, 41, 0), (12, 34, 0)
    for storey in range(len(STOREYS)):
        add_storey(building, storey)
    archive = Path(__file__).with_name("samples") / "office.ifczip"
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(archive, "w") as packed:
        packed.write(building.write(f"{folder}/office.ifc"), "office.ifc", zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    main()
