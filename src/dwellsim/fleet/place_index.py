"""Lists a fleet's zones, spaces and subspaces one by one."""

import logging
import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import compiled, inner, uniforms
from dwellsim.compiled.randomness import draw
from dwellsim.compiled.sampling import sample
from dwellsim.core import limits
from dwellsim.core.distributions import Distribution, parse_distribution
from dwellsim.core.errors import InputError, KeyPath, Problems, quoted, unknown
from dwellsim.devs import Stream
from dwellsim.fleet.geojson import ANY_SEATS as ANY_SEATS
from dwellsim.fleet.geojson import GeoFeatures, GeoPoint, read_features
from dwellsim.fleet.notes import FeedNotes
from dwellsim.fleet.spec import FleetSpec, PlaceSpec, SubspaceSpec
from dwellsim.messages.records import Records, record

NONE = -1
LEVELS = ("zone", "space", "subspace")
EARTH_M = 6_371_000.0
_RADIUS_M = 2_000.0
Read = TypeVar("Read")

#: `things` is how many a file says that it holds. `node` is the nearest of the streets.
#: An elevation that is not known is NaN. A place that is not `located` counts as at 0, 0.
PLACE = record(
    int64="parent group seats things node", float64="latitude longitude elevation", bool="located"
)


class FleetFiles(Protocol):
    """A reader of the files that a fleet names. It reports a problem if it cannot read one."""

    def text(self, given: str, path: KeyPath) -> tuple[str, str] | None:
        """The text and the name of a file beside the scenario; or None, and a problem."""

    def read(
        self, given: str, column: str | None, path: KeyPath, played: bool
    ) -> Sequence[tuple[int, float | str]] | None:
        """The times and values in such a file. Unless it is `played`, they may be of any date."""


class PlaceGroup(NamedTuple):
    """A checked entry of `fleet.zones`, `fleet.spaces` or `fleet.subspaces`."""

    name: str
    level: str
    spec: PlaceSpec
    members: range
    #: One for each member, if they come from a file.
    points: Sequence[GeoPoint]


class PlaceIndex:
    """All places of a fleet, by name and number. Their positions do not depend on the seed."""

    def __init__(self, spec: FleetSpec, files: FleetFiles, problems: Problems) -> None:
        self.files, self.problems = files, problems
        self.groups: dict[str, PlaceGroup] = {}
        self.names: list[str] = []
        self.numbers: dict[str, int] = {}
        self.places: Records = np.zeros(0, PLACE)
        sections: list[Mapping[str, PlaceSpec]] = [spec.zones, spec.spaces, spec.subspaces]
        for level, section in zip(LEVELS, sections, strict=True):
            for name, each in (section or {level: PlaceSpec()}).items():
                self._add(name, level, each, ("fleet", f"{level}s", name))

    def find(self, name: str, level: str) -> range:
        """The numbers of a group's places, or of one place. Raises ValueError."""
        own = [group for group in self.groups.values() if group.level == level]
        for group in own:
            if group.name == name:
                return group.members
            if self.numbers.get(name, NONE) in group.members:
                return range(self.numbers[name], self.numbers[name] + 1)
        raise ValueError(unknown(level, name, (group.name for group in own)))

    def features(self, given: str, path: KeyPath) -> GeoFeatures | None:
        notes = FeedNotes()
        features = read_with(
            self.files, partial(read_features, notes=notes), given, path, self.problems
        )
        for sentence in notes.sentences() if features else ():
            logging.getLogger("dwellsim.fleet").warning("%s: %s", quoted(given), sentence)
        return features

    def _add(self, name: str, level: str, spec: PlaceSpec, path: KeyPath) -> None:
        points: Sequence[GeoPoint] = ()
        if isinstance(spec, SubspaceSpec) and spec.file:
            features = self.features(spec.file, (*path, "file"))
            if features and not features.points:
                self.problems.add((*path, "file"), f"{quoted(spec.file)} holds no points.")
            points = [point.with_room() for point in features.points] if features else ()
        count = len(points) or (1 if spec.count is None else spec.count)
        if len(self.names) + count > limits.PLACES:
            self.problems.add(path, f"a fleet may have at most {limits.PLACES:,} places.")
            raise self.problems.error()
        several = bool(points) or spec.count is not None
        names = [f"{name}{n + 1}" for n in range(count)] if several else [name]
        if clash := next(
            (n for n in (name, *names) if n in self.numbers or n in self.groups), None
        ):
            self.problems.add(path, f"{quoted(clash)} names two places. Rename one.")
        places = np.zeros(count, PLACE)
        places["group"], places["node"], places["parent"] = len(self.groups), NONE, NONE
        places["elevation"] = np.nan
        with self.problems.at((*path, "in")):
            self._assign_parents(places, level, spec)
        _locate(places, name, spec, points)
        self._assign_seats(places, name, spec, points)
        members = range(len(self.names), len(self.names) + count)
        self.groups[name] = PlaceGroup(name, level, spec, members, points)
        self.numbers |= zip(names, members, strict=True)
        self.names += names
        self.places = np.concatenate([self.places, places])

    def _assign_parents(self, places: Records, level: str, spec: PlaceSpec) -> None:
        if level == "zone":
            if spec.parent:
                raise ValueError("a zone is at the top, and is in nothing.")
            return
        above = LEVELS[LEVELS.index(level) - 1]
        first = next(group.name for group in self.groups.values() if group.level == above)
        parents = self.find(spec.parent or first, above)
        if not parents:
            raise ValueError(f"{quoted(spec.parent or first)} has a count of 0.")
        places["parent"] = np.resize(parents, len(places))
        for key in ("latitude", "longitude", "elevation", "located"):
            places[key] = self.places[key][places["parent"]]

    def _assign_seats(
        self, places: Records, name: str, spec: PlaceSpec, points: Sequence[GeoPoint]
    ) -> None:
        places["seats"] = ANY_SEATS
        if isinstance(spec, SubspaceSpec) and spec.seats:
            key = np.uint64(Stream(0, name, "seats").key)
            places["seats"] = samples(parse_distribution(spec.seats), key, len(places)).clip(
                0, ANY_SEATS
            )
        if points:
            given = zip(points, places["seats"].tolist(), strict=True)
            places["seats"] = [
                max(usual, p.things or 0) if p.seats is None else p.seats for p, usual in given
            ]
            places["things"] = [point.things or 0 for point in points]


def read_with(
    files: FleetFiles,
    reader: Callable[[str, str], Read],
    given: str,
    path: KeyPath,
    problems: Problems,
) -> Read | None:
    """What `reader` makes of a file's text and name; or None, and a problem."""
    try:
        found = files.text(given, path)
        return reader(*found) if found else None
    except InputError as error:
        problems.absorb(error)
        return None


def _locate(places: Records, name: str, spec: PlaceSpec, points: Sequence[GeoPoint]) -> None:
    for key in ("latitude", "longitude", "elevation"):
        if (given := getattr(spec, key)) is not None:
            places[key] = given
        if points:
            found = np.array([getattr(point, key) for point in points], np.float64)
            places[key] = np.where(np.isnan(found), places[key], found)
    radius = (0 if spec.count is None else _RADIUS_M) if spec.radius is None else spec.radius
    places["located"] |= bool(points or radius) or (spec.latitude, spec.longitude) != (None, None)
    if radius and not points:
        chances = uniforms(np.uint64(Stream(0, name, "places").key), np.arange(2 * len(places)))
        degrees, angle = (
            np.degrees(radius * np.sqrt(chances[::2]) / EARTH_M),
            math.tau * chances[1::2],
        )
        east = degrees * np.cos(angle) / np.maximum(np.cos(np.radians(places["latitude"])), 0.01)
        places["longitude"] = ((places["longitude"] + east + 180) % 360 - 180).round(6)
        places["latitude"] = (places["latitude"] + degrees * np.sin(angle)).clip(-90, 90).round(6)


@compiled
def samples(distribution: Distribution, key: np.uint64, count: int) -> NDArray[np.int64]:
    drawn = np.empty(count, np.int64)
    for nth in range(count):
        drawn[nth] = round(
            sample(
                distribution.kind,
                distribution.a,
                distribution.b,
                distribution.c,
                draw(key, nth),
                0,
                0,
            )
        )
    return drawn


@inner
def metres_between(latitude: Any, longitude: Any, to_latitude: Any, to_longitude: Any) -> Any:
    """The distance on a flat map, which is close enough within a country. It takes arrays too."""
    east = ((to_longitude - longitude + 180) % 360 - 180) * np.cos(
        np.radians((latitude + to_latitude) / 2)
    )
    return np.radians(np.sqrt(east * east + (to_latitude - latitude) ** 2)) * EARTH_M
