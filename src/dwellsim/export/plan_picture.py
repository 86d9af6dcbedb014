"""Draws a scenario's plan as a picture."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D, ScaledTranslation

from dwellsim.core.charts import GREEN, OCHRE, ORANGE, VIOLET, dot_key, legend, styled
from dwellsim.core.errors import InputError
from dwellsim.core.textfiles.drafts import new_file
from dwellsim.export.label_placer import LabelPlacer
from dwellsim.people.layer import PeopleLayer
from dwellsim.scenario import Scenario
from dwellsim.sensors import ActiveSensor
from dwellsim.space import Tiles
from dwellsim.space.footprints import middle
from dwellsim.space.tiles import MOVES, STRAIGHT

_FORMATS = (".png", ".svg", ".pdf")
_INK, _FLOOR, _OBJECT, _SOLID = "#2d3340", "#faf8f3", "#d8cbb3", "#b9bdc6"
_PASSIVE, _ACTIVE, _PERSON, _RADIO, _THING = "#2a7fb8", VIOLET, ORANGE, GREEN, OCHRE
_WALL_STYLES = {"wall": (_INK, 3.0), "window": ("#8fd0ee", 3.0), "door": ("#b58a52", 1.0)}
_MOST_LABELS = 300
_MANY_ROOMS = 40  # with more, objects go unnamed, so that the rooms' names can be read
_WIDTH_IN, _SMALL_M = 9.3, 30
#: Keeps a name readable on a wall.
_BACKING = {"facecolor": _FLOOR, "alpha": 0.7, "linewidth": 0, "pad": 0.4}


def save_plan_picture(scenario: Scenario, path: Path) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise InputError.at(str(path), f"end the picture's name in {' or '.join(_FORMATS)}.")
    keys = [
        dot_key("o", _PERSON, "person"),
        dot_key("D", _ACTIVE, "active sensor"),
        dot_key(".", _PASSIVE, "sensor"),
        Patch(color=_PASSIVE, alpha=0.2, linewidth=0, label="watched"),
        Patch(color=_OBJECT, label="object"),
        *([dot_key("s", _RADIO, "radio")] if scenario.spec.radios else []),
        *([dot_key("P", _THING, "thing")] if scenario.spec.things else []),
    ]
    with new_file(path) as draft, styled():
        figure, _ = plan_figure(scenario)
        legend(figure, keys, loc="outside lower center", ncols=len(keys))
        figure.savefig(draft, format=path.suffix[1:].lower(), bbox_inches="tight")


def plan_figure(
    scenario: Scenario, *, compact: bool = False, building_only: bool = False
) -> tuple[Figure, dict[int, Axes]]:
    """Draw a scenario's plan. Returns the figure, and the axes of each floor.

    A `compact` one has no tile numbers, and puts the floors of a small building side by side. With
    `building_only`, sensors, radios, people and items are left out.
    """
    frame = scenario.plan.frame
    used = scenario.plan.layout.is_floor.reshape(frame.floors, -1).any(axis=1)
    floors = (np.flatnonzero(used) + frame.lowest).tolist() or [frame.lowest]
    across = 2 if compact and len(floors) > 1 and frame.columns * frame.tile_m <= _SMALL_M else 1
    spans = {floor: _rows_of(scenario, floor) for floor in floors}
    tiers = [floors[n : n + across] for n in range(0, len(floors), across)]
    tallest = [max(len(spans[floor]) for floor in tier) for tier in tiers]
    tile_in = min(_WIDTH_IN / across / frame.columns, 12 / max(tallest), 80 / sum(tallest))
    heights = [max(rows * tile_in, 2) + 1.1 for rows in tallest]
    figure = Figure(figsize=(10.5, sum(heights) + 0.5), dpi=110, layout="constrained")
    grid = figure.add_gridspec(len(tiers), across, height_ratios=heights)
    drawn = {floor: figure.add_subplot(grid[n]) for n, floor in enumerate(floors)}
    for floor, axes in drawn.items():
        labels = LabelPlacer(axes, 72 * tile_in / frame.tile_m)
        picture = _FloorPicture(axes, scenario, floor, labels, building_only)
        picture.draw(spans[floor], numbered=not compact)
        title = scenario.name if len(floors) == 1 else f"{scenario.name}, floor {floor}"
        axes.set_title(title, color=_INK)
    if (north := scenario.spec.plan.north) is not None:
        _draw_north_arrow(drawn[tiers[0][-1]], north)
    return figure, drawn


def _draw_north_arrow(axes: Axes, degrees: float) -> None:
    """Beside the top right corner of the axes."""
    along = np.array([np.sin(np.radians(degrees)), np.cos(np.radians(degrees))])
    centre = np.array([42, -20])
    to_pixels: Any = axes.transAxes
    corner = ScaledTranslation(1, 1, to_pixels)
    points = Affine2D().scale(1 / 72) + axes.figure.dpi_scale_trans + corner
    arrow = {"arrowstyle": "-|>", "color": _INK, "shrinkA": 0, "shrinkB": 0}
    tip, tail = tuple(centre + 8 * along), tuple(centre - 14 * along)
    axes.annotate("", tip, tail, xycoords=points, arrowprops=arrow, annotation_clip=False)
    x, y = centre + 14 * along
    axes.text(x, y, "N", transform=points, color=_INK, ha="center", va="center", fontsize=9)


def _rows_of(scenario: Scenario, floor: int) -> range:
    """The rows of tiles that a floor takes up. One that is drawn as a map takes up all rows."""
    frame, layout = scenario.plan.frame, scenario.plan.layout
    is_floor = layout.is_floor.reshape(frame.floors, frame.rows, frame.columns)
    used = np.flatnonzero(is_floor[floor - frame.lowest].any(axis=1))
    whole = floor in layout.mapped_floors or not len(used)
    return range(frame.rows) if whole else range(used[0], used[-1] + 1)


class _FloorPicture:
    """The drawing of one floor on one pair of axes."""

    def __init__(
        self, axes: Axes, scenario: Scenario, floor: int, labels: LabelPlacer, building_only: bool
    ) -> None:
        self.labels, self.building_only = labels, building_only
        self.sensors = [] if building_only else scenario.sensors
        self.axes, self.scenario, self.floor = axes, scenario, floor
        self.layout, self.frame = scenario.plan.layout, scenario.plan.frame
        self.labelled = len(scenario.objects) + len(self.sensors) <= _MOST_LABELS
        self.many_rooms = len(self.layout.rooms) > _MANY_ROOMS
        self.marked: set[tuple[float, float]] = set()

    def draw(self, rows: range, numbered: bool) -> None:
        self._tiles(rows)
        for kind, (colour, width) in _WALL_STYLES.items():
            pieces = [w for w in self.layout.walls if w.floor == self.floor and w.kind == kind]
            cap = "projecting" if kind == "wall" else "butt"
            lines = [(piece.start, piece.end) for piece in pieces]
            self.axes.add_collection(LineCollection(lines, colors=colour, lw=width, capstyle=cap))
        for name, sensor, footprint in self.sensors:
            active = isinstance(sensor, ActiveSensor)
            where = footprint.location
            if sensor.room is None and len(where) < self.layout.is_floor.sum():
                # On its object, "fridge_contact" is just "contact".
                name = name.removeprefix(f"{sensor.object}_") or name
                self._mark(where, name, _ACTIVE if active else _PASSIVE, "D" if active else ".")
        for name, flight in self.layout.stairs.items():
            for end in (flight.first, flight.second):
                self._mark(np.array([end]), name, _INK, "^")
        if not self.building_only:
            self._mark_radios_people_and_items()
        for name, footprint in self.scenario.objects.items():
            self._object(name, footprint.physical)
        for name, tiles in self.layout.rooms.items():
            self._name_room(name, tiles)
        self.labels.write()
        self.axes.set_xlabel("metres", color="grey", loc="right")
        self.axes.tick_params(colors="grey", labelsize=8)
        self.axes.spines[:].set_visible(False)
        if numbered:
            self._number_tiles()

    def _mark_radios_people_and_items(self) -> None:
        for name, spot in list(self.scenario.site.radios.items())[:_MOST_LABELS]:
            tile = spot and self.layout.snapper.nearest(spot.floor, spot[1:])
            if tile is not None and name in self.scenario.spec.radios:
                self._mark(np.array([tile]), name, _RADIO, "s")
        for person in self.scenario.people[:_MOST_LABELS]:
            self._mark(np.array([person.start]), person.name, _PERSON, "o")
        for thing in self.scenario.layer(PeopleLayer).items[:_MOST_LABELS]:
            self._mark(np.array([thing.start]), thing.name, _THING, "P")

    def _number_tiles(self) -> None:
        tile_m = self.frame.tile_m
        scale: Any = (lambda metres: metres / tile_m - 0.5, lambda tile: (tile + 0.5) * tile_m)
        columns = self.axes.secondary_xaxis("top", functions=scale)
        rows = self.axes.secondary_yaxis("right", functions=scale)
        columns.set_xlabel("tiles", color="grey", loc="right")
        for ruler, axis in ((columns, columns.xaxis), (rows, rows.yaxis)):
            axis.set_major_locator(MaxNLocator(25, integer=True, steps=[1, 2, 5, 10]))
            ruler.tick_params(colors="grey", labelsize=8)
            ruler.spines[:].set_visible(False)

    def _tiles(self, rows: range) -> None:
        frame, is_floor = self.frame, self.layout.is_floor
        mapped = self.floor in self.layout.mapped_floors
        colours = np.where(
            is_floor[:, None], to_rgba(_FLOOR), to_rgba(_SOLID if mapped else "white")
        )
        for _, sensor, footprint in self.sensors:
            if sensor.watches:
                seen = footprint.interact[is_floor[footprint.interact]]
                strength = 0.04 if sensor.room else 0.1
                colours[seen] += strength * (np.array(to_rgba(_PASSIVE)) - colours[seen])
        for _, footprint in [*self.scenario.objects.items(), *self.scenario.plan.obstacles]:
            colours[footprint.physical] = to_rgba(_OBJECT)
        image = colours.reshape(frame.floors, frame.rows, frame.columns, 4)[
            self.floor - frame.lowest
        ]
        left, top = frame.left * frame.tile_m, frame.top * frame.tile_m
        right, bottom = left + frame.columns * frame.tile_m, top + frame.rows * frame.tile_m
        self.axes.imshow(image, extent=(left, right, bottom, top), interpolation="nearest")
        margin = 0.015 * max(right - left, bottom - top)
        top, bottom = top + rows.start * frame.tile_m, top + rows.stop * frame.tile_m
        self.axes.set(xlim=(left - margin, right + margin), ylim=(bottom + margin, top - margin))

    def _is_here(self, tiles: Tiles) -> bool:
        return bool(len(tiles) and self.frame.address(tiles[0])[0] == self.floor)

    def _object(self, name: str, tiles: Tiles) -> None:
        if not self._is_here(tiles) or not self.labelled:
            return
        x, y = self.frame.centre(tiles)
        half, sides = self.frame.tile_m / 2, []
        for move, (dx, dy) in enumerate(MOVES[:STRAIGHT]):
            edge = ~np.isin(tiles + self.frame.offset(move), tiles)
            centres = np.stack([x[edge] + dx * half, y[edge] + dy * half], axis=1)
            sides += list(centres[:, None] + np.array([[dy, dx], [-dy, -dx]]) * half)
        self.axes.add_collection(LineCollection(sides, colors="#b3a283", lw=0.8, zorder=1))
        upright = np.ptp(y) > np.ptp(x) and (x.mean(), y.mean()) not in self.marked
        style = {"color": "#6b5d45", "fontsize": 7, "rotation": 90 * upright}
        if not self.many_rooms:
            self.labels.add(name, x.mean(), y.mean(), (0, 0), **style)

    def _mark(self, tiles: Tiles, name: str, colour: str, marker: str) -> None:
        if not self._is_here(tiles):
            return
        x, y = (float(metres.mean()) for metres in self.frame.centre(tiles))
        self.axes.plot(x, y, marker=marker, color=colour, markersize=5 if marker in "Ds" else 8)
        self.marked.add((x, y))
        self.labels.keep_clear(x, y)
        if self.labelled or marker == "o":
            self.labels.add(name, x, y, (0, -9), color=colour, fontsize=7, bbox=_BACKING)

    def _name_room(self, name: str, tiles: Tiles) -> None:
        """The room and the sensors that cover it, in the spot that is clearest of all else."""
        if not self._is_here(tiles) or len(self.layout.rooms) > _MOST_LABELS:
            return
        clear = np.zeros(self.frame.size, np.bool_)
        clear[tiles] = self.scenario.plan.grid.free[tiles]
        for x, y in self.marked:
            clear[self.frame.under(self.floor, x, y)] = False
        while len(tiles) > 1 and clear[tiles].any():
            tiles = tiles[clear[tiles]]
            clear[tiles] = np.all(
                [clear.take(tiles + self.frame.offset(m), mode="clip") for m in range(8)], 0
            )
            if clear[tiles].all():
                break
        x, y = self.frame.centre(middle(self.layout, tiles))
        style: dict[str, Any] = {"color": "#7d8391", "fontsize": 11, "style": "italic"}
        if self.many_rooms:
            across, down = self.frame.centre(self.layout.rooms[name])
            x, y = self.frame.centre(middle(self.layout, self.layout.rooms[name]))
            style |= {
                "color": _INK,
                "fontsize": 7,
                "rotation": 90 * (np.ptp(down) > np.ptp(across)),
            }
        self.labels.add(name, x, y, (0, 4), **style)
        if covering := [s.name for s in self.sensors if s.sensor.room == name][:7]:
            below = 0, -4 - 4 * len(covering)
            self.labels.add("\n".join(covering), x, y, below, color=_PASSIVE, fontsize=7)
