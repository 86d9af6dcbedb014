"""The thermal model of a building: rooms that hold heat and air, and the paths between them."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.climate.spec import ClimateSpec, RoomClimate
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.specs.episodes import FOREVER, offset_of
from dwellsim.messages.sharing import shared
from dwellsim.space import Plan, PlanSpec
from dwellsim.space.actuators import ActuatorSpec
from dwellsim.space.fixtures import rooms_beside
from dwellsim.space.furniture import Consumption
from dwellsim.space.layout import NO_ROOM
from dwellsim.space.load_patterns import LOAD_PATTERNS

ROOM = np.dtype(
    [
        (name, np.float64)
        for name in (
            "volume",  # m³
            "capacity",  # J/K
            "loss",  # W/K through the outer shell
            "ventilation",  # m³/s with everything shut
            "heating",  # W at most
            "setpoint",
            "daylight",  # the share of the light outdoors that is found indoors
            "glazing",  # m²
        )
    ]
)
#: Air and heat pass between two rooms, or a room and outdoors; more while `fixture` is open.
LINK = np.dtype(
    [(name, np.int64) for name in ("first", "second", "fixture")]
    + [(name, np.float64) for name in ("shut", "open", "conductance")]  # m³/s, m³/s, W/K
)
#: What each fixture gives off in its room: W when off and on, g/s and lx when on. What follows
#: from a load pattern is not in here, but in ApplianceGains.
SOURCE = np.dtype(
    [("room", np.int64)] + [(n, np.float64) for n in ("standby", "heat", "vapour", "lux")]
)
#: What an actuator gives its room at level 1: W, m³/s from outdoors, and a share of its glazing.
#: From the time `governs_from` on, its level is its room's setpoint.
ACTUATOR = np.dtype(
    [(name, np.int64) for name in ("room", "governs_from")]
    + [(name, np.float64) for name in ("heat", "flow", "shade")]
)
NO_FIXTURE = -1

# Typical figures. Flows are m³ an hour each way, for each metre of width.
_FLOW = {"door": (5, 250), "exit": (0, 250), "balcony_door": (0, 250), "window": (0, 120)}
_OPEN_PLAN_FLOW, _STAIRS_FLOW = 1_000, 200
_INNER_WALL_U = 1.5
_WINDOW_HEIGHT_M = 1.2
_DAYLIGHT_FOR_GLAZING = 0.1  # the daylight factor is about a tenth of glazing over floor area
_LUX = {"light": 250, "lamp": 80}
_SHOWER_W = 600  # from its hot water


@shared
class ThermalBuilding(NamedTuple):
    """The rooms, air paths, heat sources and actuators of a building. Copies share it."""

    rooms: NDArray[Any]
    links: NDArray[Any]
    sources: NDArray[Any]
    room_of: NDArray[np.int32]
    effects: NDArray[Any]


def thermal_building(
    spec: ClimateSpec,
    plan_spec: PlanSpec,
    plan: Plan,
    actuators: Sequence[ActuatorSpec],
    calendar: Calendar,
) -> ThermalBuilding:
    layout, number = plan.layout, {name: n for n, name in enumerate(plan_spec.rooms)}
    shell, glazing = np.zeros((2, len(number)))
    inner: dict[tuple[int, int], float] = defaultdict(float)
    panes: dict[str | None, tuple[int, float]] = {}
    widths: dict[tuple[str, str | None], float] = {}
    for wall in layout.walls:
        length, (outer, room) = math.dist(wall.start, wall.end), sorted(rooms_beside(layout, wall))
        if wall.kind != "wall":
            if (wall.kind, wall.name) in widths:
                continue  # the other face of a thick wall
            widths[wall.kind, wall.name] = length
        if outer != NO_ROOM:
            inner[outer, room] += length * spec.height * _INNER_WALL_U
        elif room != NO_ROOM:
            glass = length * _WINDOW_HEIGHT_M * (wall.kind == "window")
            glazing[room] += glass
            if glass:
                panes[wall.name] = room, glass
            shell[room] += glass * spec.window_u + (length * spec.height - glass) * spec.wall_u

    effects = []
    for actuator in actuators:
        room, glass = panes.get(actuator.window, (number.get(actuator.room or "", 0), 0.0))
        shade = glass and glass / glazing[room]
        since = offset_of(actuator.installed or 0, calendar)
        governs_from = since if actuator.type == "thermostat" else FOREVER
        effects.append((room, governs_from, actuator.heat_w, actuator.flow_m3_h / 3600, shade))
    # One that is installed later comes on top of the heating that the room has had till then.
    heated = {each.room for each in actuators if each.type == "heater" and not each.installed}
    heated -= {each.room for each in actuators if each.type == "thermostat"}

    rooms = []
    for n, (name, room_spec) in enumerate(plan_spec.rooms.items()):
        area, own = max(room_spec.area_m2(), plan_spec.tile**2), spec.rooms.get(name, RoomClimate())
        changes = spec.air_changes if own.air_changes is None else own.air_changes
        rooms.append(
            (
                area * spec.height,
                area * spec.heat_capacity * 1_000,
                shell[n] if own.loss is None else own.loss,
                area * spec.height * changes / 3600,
                area * spec.heating * (name not in heated) if own.heating is None else own.heating,
                spec.setpoint if own.setpoint is None else own.setpoint,
                _DAYLIGHT_FOR_GLAZING * min(glazing[n] / area, 1),
                glazing[n],
            )
        )

    links = [(*pair, NO_FIXTURE, 0.0, 0.0, conductance) for pair, conductance in inner.items()]
    open_plan = {
        frozenset((number[a], number[b])) for a, r in plan_spec.rooms.items() for b in r.open_to
    }
    always = [(sorted(pair), _OPEN_PLAN_FLOW) for pair in sorted(open_plan, key=sorted)]
    always += [
        (sorted(layout.room_of[list(flight[:2])]), _STAIRS_FLOW)
        for flight in layout.stairs.values()
    ]
    links += [(pair[0], pair[-1], NO_FIXTURE, flow / 3600, 0.0, 0.0) for pair, flow in always]
    sources = []
    for n, fixture in enumerate(plan.fixtures):
        if fixture.family in ("door", "window"):
            shut, wide = (
                flow * widths[fixture.family, fixture.name] / 3600
                for flow in _FLOW[str(fixture.kind)]
            )
            links.append((min(fixture.rooms), max(fixture.rooms), n, shut, wide, 0.0))
        draws = Consumption() if fixture.kind in LOAD_PATTERNS else fixture.draws
        lux = _LUX.get(fixture.kind or fixture.family, 0)
        heat = draws.power + _SHOWER_W * (fixture.kind == "shower")
        sources.append((max(fixture.rooms), draws.standby, heat, draws.vapour / 3600, lux))
    links = [link for link in links if link[1] != NO_ROOM and link[0] != link[1]]
    parts = np.array(rooms, ROOM), np.array(links, LINK), np.array(sources, SOURCE)
    return ThermalBuilding(*parts, layout.room_of, np.array(effects, ACTUATOR))
