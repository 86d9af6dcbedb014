"""Estimates the size of a large run's collection from some of its things."""

from dwellsim.core.garbage import collector_paused
from dwellsim.retrieval.documents import child_line_bytes, render
from dwellsim.retrieval.snapshots import web_at
from dwellsim.retrieval.web import COLUMNS
from dwellsim.runs import Run
from dwellsim.runs.queries import connected

# A join may change the order of rows, which matters for entities and events.
_SAMPLE = """
CREATE TEMP TABLE chosen AS SELECT id FROM entities WHERE level = 'thing'
    QUALIFY row_number() OVER (ORDER BY kind, hash(id), id) % {one_in} = 0;
CREATE TEMP TABLE left_out AS SELECT id, entity, parent FROM entities
    WHERE level = 'thing' AND id NOT IN (FROM chosen);
CREATE TEMP TABLE some_entities AS
    WITH absent AS (SELECT id FROM left_out WHERE parent IS NULL)
    SELECT * EXCLUDE serial FROM (SELECT row_number() OVER () AS serial, * FROM entities)
    WHERE id NOT IN (FROM absent) AND coalesce(parent, '') NOT IN (FROM absent) ORDER BY serial;
CREATE TEMP TABLE some_events AS
    SELECT * EXCLUDE serial FROM (SELECT row_number() OVER () AS serial, * FROM things)
    ANTI JOIN left_out ON thing = entity ORDER BY serial;
CREATE TEMP TABLE some_readings AS SELECT {columns} FROM readings WHERE sensor IN (
    SELECT entity FROM entities WHERE level = 'sensor' AND parent NOT IN (SELECT id FROM left_out));
CREATE OR REPLACE VIEW entities AS FROM some_entities;
CREATE OR REPLACE VIEW things AS FROM some_events;
CREATE OR REPLACE VIEW readings AS FROM some_readings"""


def estimated_bytes(run: Run, offset: int, one_in: int) -> int:
    """From all places, and from one thing in so many with its sensors."""
    with connected(run) as database, collector_paused():
        database.execute(_SAMPLE.format(one_in=one_in, columns=", ".join(COLUMNS["readings"])))
        chosen = {id for (id,) in database.sql("SELECT id FROM chosen").fetchall()}
        web = web_at(run, database, offset)
    total = 0
    for entity in web:
        owner = entity.parent if entity.level == "sensor" and entity.parent else entity
        if owner.level != "thing":
            total += len(render(entity))
        elif owner.id in chosen:
            total += one_in * len(render(entity))
        if entity.level == "thing":  # its place lists it, and should list those that it stands for
            total += (one_in * (entity.id in chosen) - 1) * child_line_bytes(entity)
    return total
