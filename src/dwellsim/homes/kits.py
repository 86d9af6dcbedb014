"""Fits a dwelling with one of the kits of sensors that real homes and data sets have."""

from collections.abc import Iterator
from typing import Any

from dwellsim.homes.draws import HomeDraws
from dwellsim.homes.dwellings import FurnishedDwelling
from dwellsim.homes.geometry import SIDES, Tile, in_metres, middle_of, moved
from dwellsim.homes.room_space import PlacedPiece
from dwellsim.homes.shell import use_of
from dwellsim.space.furniture import kind_of

#: How common each kit is, if none is asked for.
SHARES = {"grid": 1.0, "areas": 2.5, "sparse": 2.5, "contacts": 2.5, "zigbee": 1.5}
_MAIN_ROOMS = ("living", "bedroom", "kitchen", "bathroom")
_SELDOM_WATCHED = ("store", "closet", "utility", "guest_room")
_ZIGBEE_MOTION = ("aqara_rtcgq11lm", "aqara_p1", "hue_motion", "ikea_vallhorn")
_FIRING_FALSELY = {"motion": 0.1, "pressure": 0.1}
_THERMOSTAT = "living_thermostat"
_UNUSED = ("guest_bed", "dog_bed", "cat_bed", "bedside_table", "coffee_table")


class KitFitter:
    """The sensors of one home, as they are added. Each kit is the method of its name."""

    def __init__(self, home: FurnishedDwelling, draws: HomeDraws) -> None:
        self.home, self.draws = home, draws
        self.sensors: dict[str, dict[str, object]] = {}

    def grid(self) -> None:
        """Narrow motion sensors all over the ceiling, as in the CASAS test flats."""
        spacing, keys = self.draws.uniform(2.5, 3.2), self._motion_keys(1.1, 2.5)
        for name in self._rooms(seldom=0.3):
            visited = self.home.visited_tiles(name)
            points = _spread_over(self.home.shell.rooms[name].tiles, spacing)
            useful = [point for point in points if _sees_any(visited, point)]
            for nth, point in enumerate(useful, 1):
                self._narrow_motion(
                    f"{name}_motion{nth}", name, point, round(0.3 * spacing, 2), keys
                )
        self._on_doors(inner=0.35)
        self._on_objects("contact", cabinet=0.6, fridge=0.6, wardrobe=0.3)
        self._on_objects("item", medicine=0.7)
        self._in_rooms("temperature", ("living", "kitchen", "bedroom"), product="casas")
        self.sensors["mains"] = {"type": "power", "threshold": 50}

    def areas(self) -> None:
        """A wide motion sensor in most rooms and narrow ones over the places in use, as in the
        CASAS homes of volunteers."""
        keys = self._motion_keys(0.5, 1.4)
        for name in self._rooms(seldom=0.3):
            if use_of(name) in _MAIN_ROOMS or self.draws.chance(0.85):
                self.sensors[f"{name}_motion"] = {"type": "motion", "room": name} | keys
        shares = {"bed": 0.8, "sofa": 0.7, "desk": 0.7, "table": 0.4, "stove": 0.8, "sink": 0.7}
        self._over_objects(keys, **shares, basin=0.6, toilet=0.5)
        self._over_doors(keys, front_door=0.8, bedroom_door=0.5)
        self._on_doors(inner=0)
        if self.draws.chance(0.5):
            self._in_rooms("light", ("living", "kitchen", "bedroom", "bathroom"))

    def sparse(self) -> None:
        """About a dozen sensors: mats on the bed and sofa, a few contacts, and motion sensors at
        doors and taps."""
        keys = self._motion_keys(1.5, 6)
        self._mats(0.3, bed=0.95, sofa=0.85)
        self._over_objects(keys, basin=0.9, shower=0.9, stove=0.5)
        share = self.draws.one_of((0.0, 0.9, 0.9))
        self._over_doors(keys, kitchen_door=share, bedroom_door=share, living_door=share)
        self._on_doors(inner=0)
        self._on_objects("contact", fridge=0.95, cabinet=0.9)
        self._on_objects("water", toilet=0.9)
        self._on_objects("switch", microwave=0.9, toaster=0.5)

    def contacts(self) -> None:
        """Contacts on doors and cupboards, floats in cisterns, and perhaps mats."""
        self._on_doors(inner=0.75)
        self._on_objects("contact", fridge=1, freezer=0.9, cabinet=1, wardrobe=0.5, washer=0.4)
        self._on_objects("contact", dishwasher=0.6)
        self._on_objects("water", toilet=0.95, basin=0.4, shower=0.4, sink=0.2)
        self._on_objects("switch", microwave=0.9, toaster=0.4)
        self._mats(0.85, bed=0.7 if "bedroom_door_contact" in self.sensors else 1, sofa=0.6)

    def zigbee(self) -> None:
        """What a household buys: motion sensors with long holds, contacts, thermometers, plugs."""
        product = self.draws.one_of(_ZIGBEE_MOTION)
        for name in self._rooms(seldom=0.2):
            if use_of(name) in ("living", "bedroom", "kitchen") or self.draws.chance(0.75):
                self.sensors[f"{name}_motion"] = {
                    "type": "motion",
                    "room": name,
                    "product": product,
                }
        if self.draws.chance(0.3):
            self.sensors["living_presence"] = {"type": "mmwave", "room": "living"}
        contact, air = {"product": "aqara_mccgq11lm"}, {"product": "aqara_wsdcgq11lm"}
        self._on_doors(inner=0.25, **contact)
        for name, window in self.home.windows.items():
            if use_of(window.room) == "bedroom" and self.draws.chance(0.5):
                self.sensors[f"{name}_contact"] = {"type": "contact", "window": name, **contact}
        self._in_rooms("temperature", ("living", "bedroom", "bathroom"), **air)
        self._in_rooms("humidity", ("bathroom",), **air, device="bathroom_temperature")
        # At the product's own threshold of 0.1 °C, it would make half of the home's readings.
        valve = {"product": "sonoff_trvzb", "device": _THERMOSTAT, "threshold": 0.3}
        self.sensors[f"{_THERMOSTAT}_temperature"] = {
            "type": "temperature",
            "room": "living",
        } | valve
        for name, _ in self._pieces(tv=0.7, washer=0.7, kettle=0.5, dishwasher=0.5, computer=0.4):
            self.sensors[f"{name}_plug"] = {
                "type": "power",
                "object": name,
                "product": "tuya_ts011f",
            }

    def add_false_triggers(self) -> None:
        """In the real logs, mats and motion sensors now and then fire in an empty home."""
        for sensor in self.sensors.values():
            share = 0.7 if "chatter" in sensor else _FIRING_FALSELY.get(str(sensor["type"]), 0)
            if self.draws.chance(share):
                hours = round(self.draws.by_ratio(4, 48) * (1 if "chatter" in sensor else 4))
                sensor["faults"] = [{"type": "false_trigger", "every": f"{hours}h"}]

    def _motion_keys(self, least_hold_s: float, most_hold_s: float) -> dict[str, object]:
        """One home has one make of sensor."""
        return {
            "hold": f"{self.draws.by_ratio(least_hold_s, most_hold_s):.1f}s",
            "sensitivity": round(self.draws.uniform(0.5, 0.95), 2),
            "fine_range": round(self.draws.uniform(0.8, 2), 1),
        }

    def _rooms(self, seldom: float) -> Iterator[str]:
        for name in self.home.shell.rooms:
            if use_of(name) not in _SELDOM_WATCHED or self.draws.chance(seldom):
                yield name

    def _pieces(self, **shares: float) -> Iterator[tuple[str, PlacedPiece]]:
        """The furniture of each kind, in that share of homes."""
        kinds = [kind for kind, share in shares.items() if self.draws.chance(share)]
        for name, piece in self.home.pieces.items():
            if kind_of(name, None) in kinds and not name.endswith(_UNUSED):
                yield name, piece

    def _on_objects(self, type: str, **shares: float) -> None:
        for name, _ in self._pieces(**shares):
            self.sensors[f"{name}_{type}"] = {"type": type, "object": name}

    def _mats(self, chattering: float, **shares: float) -> None:
        """That share of the mats flickers, some far more than others."""
        for name, _ in self._pieces(**shares):
            self.sensors[f"{name}_mat"] = {"type": "pressure", "object": name}
            if self.draws.chance(chattering):
                most = 40 if kind_of(name, None) == "bed" else 2
                chatter = round(self.draws.by_ratio(most / 20, most), 1)
                self.sensors[f"{name}_mat"]["chatter"] = chatter

    def _on_doors(self, inner: float, **keys: object) -> None:
        """On each outer door, and that share of the doors of bedrooms and bathrooms."""
        for name, door in self.home.doors.items():
            is_private = use_of(door.room) in ("bedroom", "bathroom", "wc", "ensuite")
            if door.other is None or (is_private and self.draws.chance(inner)):
                self.sensors[f"{name}_contact"] = {"type": "contact", "door": name} | keys

    def _in_rooms(self, type: str, rooms: tuple[str, ...], **keys: object) -> None:
        for room in rooms:
            self.sensors[f"{room}_{type}"] = {"type": type, "room": room} | keys

    def _over_objects(self, keys: dict[str, object], **shares: float) -> None:
        for name, piece in self._pieces(**shares):
            is_sat_on = kind_of(name, None) in ("bed", "sofa", "shower", "table")
            point = middle_of(piece.spot.tiles() if is_sat_on else piece.spot.front())
            range_m = 0.6 if kind_of(name, None) in ("shower", "basin", "toilet") else 1
            self._narrow_motion(f"{name}_motion", piece.room, point, range_m, keys)

    def _over_doors(self, keys: dict[str, object], **shares: float) -> None:
        for name, share in shares.items():
            if (door := self.home.doors.get(name)) and self.draws.chance(share):
                point = middle_of(edge.tile for edge in door.edges)
                self._narrow_motion(f"{name}_motion", door.room, point, 0.8, keys)

    def _narrow_motion(
        self,
        name: str,
        room: str,
        point: tuple[float, float],
        range_m: float,
        keys: dict[str, object],
    ) -> None:
        place = {"at": in_metres(*point), **self.home.on_floor(room), "range": range_m}
        self.sensors[name] = {"type": "motion"} | place | keys


def _spread_over(tiles: frozenset[Tile], spacing: float) -> list[tuple[float, float]]:
    """The points of an even grid that are in a room, or else one tile's middle."""

    def even(numbers: tuple[int, ...]) -> list[float]:
        first, length = min(numbers), max(numbers) - min(numbers) + 1
        count = max(round(length / spacing), 1)
        return [round(first + (nth + 0.5) * length / count, 1) for nth in range(count)]

    columns, rows = map(even, zip(*tiles, strict=True))
    inside = [(x, y) for y in rows for x in columns if _is_well_inside(tiles, x, y)]
    return inside or [middle_of([min(tiles)])]


def _sees_any(tiles: set[Tile], point: tuple[float, float]) -> bool:
    """Whether a sensor there is over one of the tiles or beside one, whichever tile it snaps to."""
    under = {
        (int(point[0] + dx), int(point[1] + dy)) for dx in (-0.01, 0.01) for dy in (-0.01, 0.01)
    }
    return all(any(moved(tile, side) in tiles for side in SIDES) for tile in under)


def _is_well_inside(tiles: frozenset[Tile], x: float, y: float) -> bool:
    return all((int(x + dx), int(y + dy)) in tiles for dx in (-0.3, 0.3) for dy in (-0.3, 0.3))


def kit_actuators(kit: str, climate: Any) -> dict[str, dict[str, object]]:
    """The section `actuators` of its scenario. Every room's light is an actuator anyway."""
    thermostat = {"type": "thermostat", "room": "living", "setpoint": climate["setpoint"]}
    return {_THERMOSTAT: thermostat} if kit == "zigbee" else {}


def fit_kit(kit: str, home: FurnishedDwelling, draws: HomeDraws) -> dict[str, dict[str, object]]:
    """The section `sensors` of its scenario."""
    fitter = KitFitter(home, draws)
    getattr(fitter, kit)()
    fitter.add_false_triggers()
    return fitter.sensors
