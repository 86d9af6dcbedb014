"""Takes a DXF file through each step, and says what was taken from it."""

import cmath
import math
from collections import Counter
from pathlib import Path

import numpy as np
from shapely import STRtree
from shapely.errors import GEOSException

from dwellsim.core.errors import InputError, counted
from dwellsim.core.options import Option, spelled
from dwellsim.importers.dxf.layers import LayerRoles
from dwellsim.importers.dxf.names import RoomName, is_outdoors, room_names
from dwellsim.importers.dxf.picture import draw, main_part
from dwellsim.importers.dxf.reading import DxfFile, read_dxf
from dwellsim.importers.dxf.sheet import Sheet, Stroke, segments_of
from dwellsim.importers.dxf.storeys import SheetPlan, plans_on_sheet, storey_from
from dwellsim.importers.dxf.survey import Survey, Surveyor
from dwellsim.importers.dxf.symbols import furniture_of, stairs_of
from dwellsim.importers.dxf.units import UNITS, UnitChoice, choose_unit
from dwellsim.importers.dxf.words import own_name
from dwellsim.importers.plans.backdrops import (
    TRACE_IT,
    add_backdrops,
    backdrop_scenario,
    size_in_words,
)
from dwellsim.importers.plans.building_parts import Storey
from dwellsim.importers.plans.convert import listing, plan_scenario
from dwellsim.importers.plans.draft import PlanDraft
from dwellsim.importers.plans.dxf_or_pdf_result import ConvertedDrawing, DrawingLayer
from dwellsim.importers.plans.rooms import PlanTooComplex
from dwellsim.importers.plans.shapes import dot_at, joined, polygons_in, xy
from dwellsim.options.drawings import DrawingOptions

_MARGIN = 150 + 150j  # of a backdrop, round its storey
_SMALLEST, _LARGEST = 150, 500_000  # the side of a drawing that can be a building's
_LARGEST_SYMBOL = 650
_CHOOSE_WALLS = Option.LAYERS.entry("NAME", "walls")
_SQUARE = 0.05  # degrees by which walls may be off the axes


def convert_dxf(file: Path, stem: str, options: DrawingOptions) -> ConvertedDrawing:
    """Convert a DXF file. `stem` starts the names of the backdrops' files."""
    drawing = read_dxf(file)
    if not drawing.sheet.strokes:
        unread = "".join(listing(" Not read", _counts(drawing.unread)))
        advice = "Save a 2D floor plan as DXF, with its xrefs bound."
        raise InputError.at(str(file), f"there are no lines in this drawing. {advice}{unread}")
    with np.errstate(all="ignore"):  # GEOS divides by zero on its way to a sound result
        return _DxfConversion(file, stem, drawing, options).result()


def _counts(counts: Counter[str]) -> list[str]:
    return [f"{what} ({count:,})" for what, count in counts.items()]


class _DxfConversion:
    """A drawing on its way to a scenario, in centimetres and with its walls along the axes."""

    def __init__(self, file: Path, stem: str, drawing: DxfFile, options: DrawingOptions) -> None:
        self.file, self.stem, self.drawing = file, stem, drawing
        self.roles = LayerRoles(drawing, options.layers or {})
        strokes = drawing.sheet.strokes
        walls = self._strokes(drawing.sheet, "walls") or self._strokes(drawing.sheet, None, "rooms")
        self.unit = self._unit(walls or strokes, options)
        scale, self.turn = UNITS[self.unit.name].centimetres * options.ratio(), _turn_of(walls)
        middle = complex(*np.median([xy(stroke.points[0]) for stroke in walls or strokes], axis=0))
        factor = cmath.rect(scale, -math.radians(self.turn))
        sheet = drawing.sheet.moved(lambda point: ((point - middle) * factor).conjugate())
        self.sheet = sheet.exploded(_LARGEST_SYMBOL)
        self.taken: dict[str, Counter[str]] = {layer: Counter() for layer in self.roles.roles}

    def _strokes(self, sheet: Sheet, *roles: str | None) -> list[Stroke]:
        return [stroke for stroke in sheet.strokes if self.roles.of(stroke) in roles]

    def _unit(self, walls: list[Stroke], options: DrawingOptions) -> UnitChoice:
        if options.unit:
            return UnitChoice(options.unit, f"The unit is {UNITS[options.unit].words}, as given.")
        sheet, ratio = self.drawing.sheet, options.ratio()
        doors = self._strokes(sheet, "doors", "openings")
        return choose_unit(walls, doors, sheet.captions, self.drawing.unit_code, ratio)

    def result(self) -> ConvertedDrawing:
        names = room_names([c for c in self.sheet.captions if self._may_name_rooms(c.layer)])
        try:
            survey = Surveyor(self.sheet.strokes, self.roles, names).best()
            made = survey and self._with_rooms(survey, names)
        except PlanTooComplex as error:
            return self._as_backdrop(f"No rooms were worked out, since {error}.")
        except GEOSException:
            return self._as_backdrop("No rooms were worked out, since the walls are too tangled.")
        except InputError as error:
            return self._as_backdrop(f"The rooms give no plan: {error.problems[0].message}")
        return made or self._as_backdrop("No rooms were found.")

    def _as_backdrop(self, why: str) -> ConvertedDrawing:
        corner, size = main_part(self._shown())
        if not _SMALLEST <= max(xy(size)) <= _LARGEST:
            unit = UNITS[self.unit.name].words
            message = f"in {unit}, this is {size_in_words(size)}, which is not a building's size."
            advice = f"Give its unit ({Option.UNIT}), or the scale of its print ({Option.SCALE})."
            raise InputError.at(str(self.file), f"{message} {advice}")
        draft, picture = PlanDraft(), draw(self._shown(), corner, size)
        files = add_backdrops([picture._replace(corner=0)], self.stem, draft)
        notes = [
            f"{why} If the walls are on other layers, say which ({_CHOOSE_WALLS}).",
            f"The drawing is a backdrop of {size_in_words(size)}. {TRACE_IT}",
            *self._notes(draft),
            *listing("Layers", [own_name(layer) for layer in self.roles.roles]),
        ]
        notes = [*map(spelled, notes)]
        return self._converted(backdrop_scenario(self.file, draft, notes), files, notes, [])

    def _may_name_rooms(self, layer: str) -> bool:
        role = self.roles.roles[layer]
        if self.roles.chosen.intersection(self.roles.having("names")):
            return role == "names"
        return role in ("names", "rooms", "walls", None)

    def _shown(self) -> Sheet:
        hidden = self.drawing.hidden_layers & set(self.roles.having("none"))
        strokes = [stroke for stroke in self.sheet.strokes if stroke.layer not in hidden]
        captions = [caption for caption in self.sheet.captions if caption.layer not in hidden]
        return Sheet(strokes or self.sheet.strokes, captions)

    def _with_rooms(self, survey: Survey, names: list[RoomName]) -> ConvertedDrawing | None:
        draft, found = PlanDraft(is_architects=True), survey.enclosure
        spots = STRtree([dot_at(name.at) for name in names])
        spaces = [
            space
            for space in found.spaces
            for inside in [spots.query(space, "contains")]
            if not (len(inside) and is_outdoors(names[inside.min()].text))
        ]
        if not spaces:
            return None
        draft.left_out["outdoor areas"] += len(found.spaces) - len(spaces)
        draft.left_out["spaces with no door and no name"] += found.left_out
        pieces = found.openings + stairs_of(self._strokes(self.sheet, "stairs"))
        pieces += furniture_of(self._strokes(self.sheet, "furniture"))
        plans = plans_on_sheet(spaces, self._shown().captions, pieces)
        storeys = [storey_from(plan, found.body, names, pieces) for plan in plans]
        storeys[-1].stairs = []
        backdrops = []
        for plan in plans:
            corner = plan.corner() - _MARGIN
            picture = draw(
                self._shown(), corner, complex(*plan.outline.bounds[2:]) + _MARGIN - corner
            )
            backdrops.append(picture._replace(corner=corner + plan.shift, floor=plan.floor))
            for name in plan.used_names:
                self.taken[name.layer]["name"] += 1
        for role, what in (("stairs", "staircase"), ("furniture", "object")):
            lines = self._strokes(self.sheet, role)
            tree = STRtree([stroke.shape() for stroke in lines])
            for piece in (piece for piece in pieces if piece.role == role):
                self.taken[lines[tree.nearest(dot_at(piece.centre))].layer][what] += 1
        for layer, counts in survey.taken.items():
            self.taken[layer] += counts
        files = add_backdrops(backdrops, self.stem, draft)
        notes = [_summary(storeys), *self._notes(draft), *_storey_notes(plans)]
        if not any(found.has_name) and all(piece.bare for piece in found.openings):
            notes += [
                "It shows no door, window or name of a room. Check that this is a floor plan."
            ]
        notes += [f"Layer {own_name(n)}: {_taken(c)}." for n, c in self.taken.items() if c]
        unused = [own_name(layer) for layer, counts in self.taken.items() if not counts]
        advice = f"({_CHOOSE_WALLS} changes that)"
        notes += listing(f"Layers from which nothing was taken {advice}", unused)
        text, notes = plan_scenario(self.file, storeys, [*map(spelled, notes)], draft)
        return self._converted(text, files, notes, survey.wall_layers)

    def _notes(self, draft: PlanDraft) -> list[str]:
        notes = [self.unit.note, *listing("Not read", _counts(self.drawing.unread))]
        if self.turn:
            draft.north = round(self.turn, 1)
            notes += [f"The plan is turned by {abs(self.turn):.1f}°, to lie along the tiles."]
        return notes

    def _converted(
        self, text: str, files: dict[str, bytes], notes: list[str], walls: list[str]
    ) -> ConvertedDrawing:
        sizes = Counter(part.layer for parts in self.sheet for part in parts)
        layers = [
            DrawingLayer(
                layer, "walls" if layer in walls else role, sizes[layer], _taken(self.taken[layer])
            )
            for layer, role in self.roles.roles.items()
        ]
        return ConvertedDrawing(text, files, notes, unit=self.unit.name, layers=layers)


def _turn_of(walls: list[Stroke]) -> float:
    """The degrees, from -45 to 45 and anticlockwise, at which most walls stand to the axes."""
    sides = segments_of(walls)
    steps = sides[:, 1] - sides[:, 0]
    angles = (np.angle(steps, deg=True) + 44.5) % 90 - 44.5
    # A few long lines, such as a frame, must not outweigh the walls.
    weights = np.sqrt(np.abs(steps))
    totals = np.bincount((angles + 45).round().astype(int), weights, 91)
    near = np.abs(angles - (totals.argmax() - 45)) <= 1
    turn = float(np.median(angles[near])) if near.any() else 0
    return turn if abs(turn) > _SQUARE else 0


def _taken(counts: Counter[str]) -> str:
    return ", ".join(counted(count, what) for what, count in counts.items())


def _summary(storeys: list[Storey]) -> str:
    floors = [joined(area.shape for area in storey.areas) for storey in storeys]
    left, top, right, bottom = max(floors, key=lambda floor: floor.area).bounds
    size, area = complex(right - left, bottom - top), sum(floor.area for floor in floors) / 10_000
    return f"Inside its walls, the plan is {size_in_words(size)}, with {area:,.0f} m² of floor."


def _storey_notes(plans: list[SheetPlan]) -> list[str]:
    earlier = [title for plan in plans for title in plan.replaces]
    notes = listing("Plans that are left out, since another shows the same storey", earlier)
    if len(plans) == 1:
        count = len(polygons_in(plans[0].outline))
        apart = f"{count} plans stand apart on the sheet, and are left so, on one floor."
        return notes + [apart] * (count > 1)
    floors = [f"{plan.title or 'one with no title'} is floor {plan.floor}" for plan in plans]
    return notes + listing("Plans that stand side by side are taken as storeys", floors)
