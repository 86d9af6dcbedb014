"""A live run is read with what is going on in it, and that is never written."""

from collections import Counter
from pathlib import Path

import pytest

import dwellsim
from dwellsim.core.units import MINUTE, SECOND
from dwellsim.server.views import incidents
from dwellsim.server.views.live_frames import LiveFrames
from tests.steered import done, steered

TROUBLE = """
duration: 1h
plan: {rooms: {hall: {rect: [0, 0, 6, 4]}}}
people:
  ada: {at: hall, script: "activity(rest) { activity(doze) { lie_still(2h); } }"}
  bo: {at: hall, script: "lie_still(2h);", anomalies: [{type: fall, at: 1min, lasts: 30min}]}
sensors:
  pir: {type: motion, room: hall, faults: [{type: dropout, at: 2min, lasts: 30min}]}
  heat: {type: temperature, room: hall}
radios:
  hub: {type: 802.15.4, hub: true, at: hall, outages: [{at: 3min, lasts: 30min}]}
  mote: {type: 802.15.4, sensors: [pir]}
expect:
  sauna: {always: {heat: {above: 80}}}
"""


def rows(table):
    return Counter(tuple(row.values()) for row in table.to_pylist())


@pytest.mark.parametrize(
    ("scenario", "at", "kinds"),
    [
        ("trouble.yaml", 10 * MINUTE, {"fall", "dropout", "outage", "unmet_expectation"}),
        ("office-fire", 50 * SECOND + 1, {"fire", "smoke"}),
    ],
)
def test_a_live_run_has_the_intervals_that_stopping_it_gives(scenario, at, kinds):
    Path("trouble.yaml").write_text(TROUBLE)
    camera = LiveFrames()
    with steered(scenario, watcher=camera) as (steering, _):
        done(steering.step(at))
        live, written = steering.so_far, dwellsim.open_run(steering.folder)
        frame = done(steering.call(camera.frame))
    stopped = dwellsim.open_run(steering.folder)
    assert kinds <= set(live.going_on["incidents"]["kind"].to_pylist())
    assert kinds <= set(frame["incidents"]["kind"])
    for table in ("activities", "incidents"):
        assert rows(live.sql(f"FROM {table}")) == rows(stopped.table(table))
        assert live.summary["rows"][table] == stopped.summary["rows"][table]
        assert rows(written.table(table)) == rows(stopped.table(table)) - rows(live.going_on[table])


def test_of_too_many_incidents_the_timeline_keeps_the_rare_kinds(monkeypatch):
    monkeypatch.setattr(incidents, "_MOST", 3)
    often = TROUBLE.replace("at: 3min, lasts: 30min", "every: 5s, lasts: 1s")
    Path("often.yaml").write_text(often.partition("expect:")[0])
    run = dwellsim.run("often.yaml", duration="2min")
    found = incidents.landmarks(run)
    shown, left_out = found.shown, found.left_out
    assert Counter(what for _, what in shown) == {"hub: outage": 2, "bo: fall": 1}
    assert left_out == run.incidents["kind"].to_pylist().count("outage") - 2
