"""Works out in which rooms each activity took place, and at which objects."""

import numpy as np
import pyarrow as pa

from dwellsim.core.units import HOUR, SECOND
from dwellsim.export.job import ExportJob
from dwellsim.runs.tables import arrow_numbers, arrow_texts
from dwellsim.space.site import Site

#: A room counts if it holds this share of an activity's time, and so not if it is passed through.
_LEAST_SHARE = 0.1
#: A shorter stop beside an object is taken for chance.
_SHORTEST_STOP = 5 * SECOND

_LEGS = """
CREATE TEMP VIEW legs AS
SELECT agent, room, floor, x, y, away, epoch_us(time) AS since,
    coalesce(epoch_us(lead(time) OVER own), {end}) AS until,
    coalesce(lead((floor, x, y)) OVER own = (floor, x, y), true) AS rests
FROM positions WINDOW own AS (PARTITION BY agent ORDER BY time)
"""
# Both sides are cut at whole hours, so that a row is compared only with those of its own hour.
_PLACES = f"""
CREATE TEMP TABLE activity_places AS
WITH presences AS (
    SELECT agent, 'room' AS what, room AS name, since, until
    FROM legs WHERE room IS NOT NULL
    UNION ALL SELECT agent, 'stop', object, since, until
    FROM legs JOIN object_tiles ON legs.floor = object_tiles.floor
        AND floor(x / $tile_m) = tile_column AND floor(y / $tile_m) = tile_row
    WHERE rests AND NOT away
    UNION ALL SELECT cause, 'use', object, epoch_us(time), epoch_us(time) + 1
    FROM readings JOIN sensor_places USING (sensor) WHERE cause IS NOT NULL AND object IS NOT NULL),
spans AS (
    SELECT instance, agent, epoch_us(start_time) AS since, epoch_us(end_time) AS until
    FROM instances),
shared AS (
    SELECT instance, what, name, any_value(own.until - own.since) AS length,
        sum(greatest(0, least(own.until, there.until, (hour + 1) * {HOUR})
            - greatest(own.since, there.since, hour * {HOUR}))) AS spent
    FROM (SELECT *, unnest(range(since // {HOUR}, until // {HOUR} + 1)) AS hour FROM spans) own
    JOIN (SELECT *, unnest(range(since // {HOUR}, until // {HOUR} + 1)) AS hour FROM presences)
        there USING (agent, hour)
    WHERE there.since < own.until AND there.until > own.since GROUP BY instance, what, name)
SELECT instance,
    list(name ORDER BY spent DESC, name)
        FILTER (what = 'room' AND spent >= {_LEAST_SHARE} * length) AS rooms,
    list(name ORDER BY name) FILTER (what = 'use') AS used,
    list(name ORDER BY name)
        FILTER (what = 'stop' AND spent >= least({_SHORTEST_STOP}, length / 2)) AS stopped_at
FROM shared GROUP BY instance
"""


def find_activity_places(job: ExportJob, site: Site | None, objects: dict[str, str]) -> None:
    """Add the table `activity_places`, for the activities in `instances`.

    It has three lists: the `rooms`, with the main one first; the objects that the person `used`,
    by their sensors; and those that the person `stopped_at`. `objects` has each sensor's object.
    """
    database = job.database
    places = {"sensor": arrow_texts([*objects]), "object": arrow_texts([*objects.values()])}
    database.from_arrow(pa.table(places)).create_view("sensor_places")
    database.from_arrow(_object_tiles(site)).create_view("object_tiles")
    database.execute(_LEGS.format(end=round(job.run.end.timestamp() * SECOND)))
    database.execute(_PLACES, {"tile_m": site.plan.frame.tile_m if site else 1})


def _object_tiles(site: Site | None) -> pa.Table:
    """The tiles from which each object is used. Whoever is on top of one is at no other."""
    names, addresses = list[str](), [np.empty((3, 0), np.int64)]
    for name, footprint in site.objects.items() if site else ():
        assert site is not None
        tiles = footprint.interact
        tiles = tiles[site.plan.grid.free[tiles] | np.isin(tiles, footprint.physical)]
        names += [name] * len(tiles)
        addresses.append(np.array(site.plan.frame.address(tiles)))
    floor, column, row = map(arrow_numbers, np.concatenate(addresses, axis=1))
    objects = arrow_texts(names)
    return pa.table({"object": objects, "floor": floor, "tile_column": column, "tile_row": row})
