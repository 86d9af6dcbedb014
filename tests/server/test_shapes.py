"""The large responses are sent unchecked, so this holds real ones against their declared shapes."""

import json

import pytest
from pydantic import TypeAdapter

from dwellsim.server.views.shapes import PaletteKinds, RunFrame, RunStage, ScenarioSketch


def assert_has_shape(shape, found):
    """Checking drops any key that is not declared, so what comes back must be what went in."""
    adapter = TypeAdapter(shape)
    checked = adapter.validate_json(json.dumps(found), strict=True)
    assert json.loads(adapter.dump_json(checked)) == found


def test_the_palette_has_its_declared_shape(server):
    assert_has_shape(PaletteKinds, server.get("palette"))


def test_each_part_of_a_sketch_has_its_declared_shape(server):
    drawn = set()
    for name in ("apartment", "office-fire", "smart-room", "ekobus", "care-home"):
        path = f"scenarios/example:{name}/check"
        marks = (server.post(path)["sketch"]["plan"] or {}).get("marks", [])
        hubs = [mark["name"] for mark in marks if mark.get("hub")]
        sketch = server.post(path, covering=hubs)["sketch"]
        assert_has_shape(ScenarioSketch, sketch)
        drawn |= {part for part, shapes in sketch.items() if shapes}
    assert drawn == set(ScenarioSketch.__annotations__)


@pytest.mark.parametrize(
    ("example", "duration", "parts"),
    [
        ("care-home", "3h", {"people", "readings", "links", "packets"}),
        ("smart-room", "10min", {"signals"}),
        ("ekobus", "10min", {"things"}),
    ],
)
def test_a_run_s_stage_and_frame_have_their_declared_shapes(server, example, duration, parts):
    run = server.run(example, duration=duration)
    frame = server.get(f"runs/{run}/frame")
    assert parts <= frame.keys()
    assert_has_shape(RunFrame, frame)
    # Its sensors are those of run.json, which says more of each than is declared.
    TypeAdapter(RunStage).validate_json(server.api.get(f"runs/{run}/stage").content, strict=True)


def test_a_live_frame_has_its_declared_shape(server):
    run = server.run("starter", wait=False, paused=True)
    frame = server.get(f"runs/{run}/frame")
    server.post(f"runs/{run}/control", do="stop")
    assert frame["live"] == {"paused": True, "speed": None}
    assert_has_shape(RunFrame, frame)
