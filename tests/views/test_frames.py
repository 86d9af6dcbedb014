"""Frames and curves say what the tables say."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dwellsim
from dwellsim.core.units import MINUTE, SECOND
from dwellsim.engine import recorder
from dwellsim.server.views import playback
from dwellsim.server.views.curves import curve, measures
from dwellsim.server.views.latest_rows import LatestRows, RowSelection
from dwellsim.server.views.live_frames import LiveFrames
from dwellsim.server.views.plan import patches
from dwellsim.server.views.playback import Playback
from dwellsim.space.tiles import TileGrid
from tests.steered import steered

WALK = """
plan: {tile: 1, path_noise: 0, rooms: {hall: {rect: [0, 0, 11, 1]}}, objects: {tap: {at: [10.5, 0.5], water: 6, walkable: true}}}
sensors: {mat: {type: pressure, rect: [10, 0, 1, 1]}, meter: {type: water}}
people: {ada: {at: [0.5, 0.5], script: "lie_still(10); activity(walk) { goto(10, 0); } switch_on(tap); lie_still(5); switch_off(tap); lie_still(15);"}}
"""  # noqa: E501


def rows(frame, part, *columns):
    return sorted(zip(*(frame[part][column] for column in columns), strict=True))


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 5))), st.integers(-1, 6))
def test_a_reel_finds_the_rows_on_either_side_of_a_moment(written, time):
    columns = {"who": [w for w, _ in written], "time": [t for _, t in written]}
    types = pa.schema({"who": pa.string(), "time": pa.int64(), "nth": pa.int64()})
    table = pa.table(columns | {"nth": range(len(written))}, types)
    last, following = LatestRows(RowSelection("", ("who",), ()), [table]).around(time)
    expected = []
    for who in "abc":
        own = sorted((t, n) for n, (w, t) in enumerate(written) if w == who)
        if past := [n for t, n in own if t <= time]:
            expected.append((past[-1], next((n for t, n in own if t > time), past[-1])))
    found = zip(last["nth"].to_pylist(), following["nth"].to_pylist(), strict=True)
    assert sorted(found) == sorted(expected)


@given(st.sets(st.integers(0, 19)))
def test_patches_cover_each_tile_once(tiles):
    found = patches(TileGrid(1, -2, 3, 0, 5, 4, 1), np.array(sorted(tiles), int))
    cells = [(x + a, y + b) for x, y, w, h in found for a in range(w) for b in range(h)]
    assert sorted(cells) == sorted((tile % 5 - 2, tile // 5 + 3) for tile in tiles)


def test_someone_who_walks_a_metre_a_second_is_drawn_so_live_and_in_replay():
    Path("walk.yaml").write_text(WALK)
    camera = LiveFrames()
    with steered("walk.yaml", watcher=camera) as (steering, finished):
        steering.step(13_250_000).result()
        live = steering.call(camera.frame).result()
        steering.play()
        run = finished()
    for frame in (live, Playback(run, None).frame(13_250_000)):
        assert rows(frame, "people", "name", "x", "y", "doing") == [("ada", 3.75, 0.5, "walk")]


@pytest.mark.parametrize("example", ["office-fire", "ekobus"])
def test_a_live_frame_is_that_of_the_replay(example):
    camera, at = LiveFrames(), 50 * SECOND + 1 if example == "office-fire" else 30 * MINUTE + 1
    with steered(example, watcher=camera, duration="1h") as (steering, finished):
        steering.step(at).result()
        live = steering.call(camera.frame).result()
        steering.play()
        stored = Playback(finished(), dwellsim.load(example).fleet).frame(at)
    if example == "ekobus":
        known = np.array(stored["things"]["state"]) != 2  # what is offline is told only later
        for key in ("place", "seated"):
            assert np.mean((np.array(live["things"][key]) == stored["things"][key])[known]) > 0.9
        return
    for part, *columns in (("people", "name", "doing"), ("links", "radio", "hub", "event")):
        assert rows(live, part, *columns) == rows(stored, part, *columns)
    assert rows(live, "incidents", "kind", "subject") == rows(
        stored, "incidents", "kind", "subject"
    )
    ours, theirs = (
        [row[1:] for row in rows(f, "people", "name", "x", "y")] for f in (live, stored)
    )
    assert np.array(ours) == pytest.approx(np.array(theirs), abs=0.01)


def test_a_run_in_many_parts_is_replayed_as_sql_says_in_any_order(monkeypatch):
    monkeypatch.setattr(recorder, "_FLUSH_ROWS", 300)
    monkeypatch.setattr(playback, "_CHUNK_ROWS", 300)
    monkeypatch.setattr("dwellsim.fleet.stepper._ROWS_AT_ONCE", 3000)
    run, fleet = dwellsim.run("ekobus", duration="6h"), dwellsim.load("ekobus").fleet
    assert len(run.parts("things")) > 10
    played = Playback(run, fleet)
    for seconds in (20_000.5, 100.5, 9_000.5, 21_599.5, 4_000.5):
        held = run.sql(f"""SELECT space, sum(2 * (event = 'arrival')::INT - 1)::INT AS held
            FROM things WHERE event IN ('arrival', 'departure')
            AND epoch(time) <= {run.start.timestamp() + seconds} GROUP BY ALL HAVING held""")
        frame = played.frame(round(seconds * SECOND))
        seated = [
            fleet.place_names[p] for p, sits in rows(frame, "things", "place", "seated") if sits
        ]
        assert {name: seated.count(name) for name in seated} == dict(
            zip(*held.to_pydict().values(), strict=True)
        )


def test_a_curve_is_the_mean_over_time_and_not_over_readings():
    Path("walk.yaml").write_text(WALK)
    run = dwellsim.run("walk.yaml")
    # She is on the mat from 19.5 s on, and the tap gives 6 l/min from 20 s to 25 s.
    assert curve(run, measures(run)["meter: flow"], 10, 40, 3)["values"] == pytest.approx([0, 3, 0])
    assert curve(run, measures(run)["mat: ON"], 0, 40, 4)["values"] == pytest.approx(
        [0, 5, 100, 100]
    )
    assert curve(run, measures(run)["Doing walk"], 0, 40, 2)["values"] == pytest.approx([0.5, 0])
