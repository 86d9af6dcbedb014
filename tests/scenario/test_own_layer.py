"""Layers from outside the project. One is the tutorial's, which no other file knows of."""

import json
import re
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

import dwellsim
from dwellsim.devs import Simulator, WiringError
from dwellsim.export.report import report
from dwellsim.messages import topics
from dwellsim.scenario import World
from dwellsim.scenario.schema import json_schema
from tests.homes import one, problems, seconds, write

PAGE = Path(__file__).parents[2] / "docs/tutorials/add-a-layer.md"
STAYS = re.search(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.S)[1]
#: Tiles are 1 m and Ada walks at 1 m/s. She changes tile half-way through a step.
HOME = """
duration: 100s
plan:
  tile: 1
  path_noise: 0
  rooms: {kitchen: {rect: [0, 0, 4, 1]}, study: {rect: [4, 0, 4, 1]}}
  doors: {between: {at: [4, 0.5], width: 1}}
people:
  ada: {tile: [6, 0], speed: 1, script: "wait(20); goto(1, 0); wait(30); goto(6, 0);"}
stays: {rooms: [kitchen, study]}
"""
EXPECTED = [("study", 0, 22.5), ("kitchen", 22.5, 57.5), ("study", 57.5, 100)]
ALL_STAYS = "SELECT room, t(start_time), t(end_time) FROM stays ORDER BY start_time"


@pytest.fixture
def plugins():
    write("home.yaml", HOME)
    return [write("stays.py", STAYS)]


def test_its_table_holds_the_stays_and_opens_without_the_plug_in(plugins):
    run = dwellsim.open_run(dwellsim.run("home.yaml", plugins=plugins).path)
    assert seconds(run, ALL_STAYS) == EXPECTED
    assert run.stays.column_names == ["agent", "room", "start_time", "end_time"]
    assert run.summary["stays"] == run.summary["rows"]["stays"] == 3


def test_its_run_folder_runs_again_and_its_section_can_be_set(plugins):
    first = dwellsim.run("home.yaml", plugins=plugins)
    again = dwellsim.run(first.path, plugins=plugins, settings={"stays.rooms": "kitchen"})
    assert seconds(again, ALL_STAYS) == [EXPECTED[1]]


def test_its_problems_come_with_their_lines_among_the_others(plugins):
    write("bad.yaml", HOME.replace("[kitchen, study]", "[kitchn]").replace("speed: 1", "speed: x"))
    found = problems("bad.yaml", plugins=plugins)
    assert [line.split(":")[1] for line in found] == ["9", "10"]
    assert 'Did you mean "kitchen"?' in found[1]
    assert 'no key named "stays"' in problems("home.yaml")[0]


def test_its_block_is_in_the_report_and_without_the_plug_in_its_rows_are(plugins):
    run = dwellsim.run("home.yaml", plugins=plugins)
    assert "Mean minutes" in run.report().read_text(encoding="utf-8")
    stored = dwellsim.open_run(run.path)
    assert "Mean minutes" in report(stored, plugins=plugins).read_text(encoding="utf-8")
    bare = report(stored).read_text(encoding="utf-8")
    assert "lacks the part of StaysLayer" in bare and "start_time" in bare


def test_the_command_line_draws_its_block_and_a_notebook_its_plan(plugins):
    run = dwellsim.run("home.yaml", plugins=plugins, out="stayed")
    line = [sys.executable, "-m", "dwellsim", "report", "stayed", "--plugin", "stays.py"]
    subprocess.run(line, check=True, capture_output=True)
    assert "Mean minutes" in Path("stayed/report.html").read_text(encoding="utf-8")
    assert "<img" in run._repr_html_()


def test_a_plug_in_may_be_given_twice_but_not_as_a_class(plugins):
    run = dwellsim.run(dwellsim.load("home.yaml", plugins=plugins), plugins=plugins)
    assert run.table("stays").num_rows == len(EXPECTED)
    with pytest.raises(dwellsim.InputError, match="save it in such a file"):
        dwellsim.load("home.yaml", plugins=[World])


def test_a_number_of_numpy_in_its_summary_stays_a_number(plugins):
    count = "__import__('numpy').int64(recorder.count)"
    write("stays.py", STAYS.replace('{"stays": recorder.count}', f'{{"stays": {count}}}'))
    assert dwellsim.run("home.yaml", plugins=plugins).summary["stays"] == len(EXPECTED)


def test_its_section_is_in_the_schema(plugins):
    schema = json_schema(plugins)
    [page] = [page for page in schema["x-pages"] if page["title"] == "Stays"]
    assert page["only"] == ["stays"] and page["about"] == "Records who stays in which room."
    jsonschema.validate({"stays": {"rooms": ["hall"]}}, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"stays": {"room": ["hall"]}}, schema)


def test_a_batch_measures_and_joins_its_table(plugins):
    write("home.yaml", HOME + "metrics: {stays: SELECT count(*) FROM stays}\n")
    made = dwellsim.batch("home.yaml", seeds=2, plugins=plugins, workers=1, out="both")
    assert made.runs["stays"].to_pylist() == [3, 3]
    assert dwellsim.open_batch("both").sql("SELECT DISTINCT run FROM stays").num_rows == 2


def test_a_copy_of_a_live_run_leaves_its_rows_alone(plugins):
    with dwellsim.start("home.yaml", plugins=plugins) as live:
        live.advance("30s")
        live.copy().advance("70s")
        live.advance("70s")
        assert seconds(live.finish(), ALL_STAYS) == EXPECTED


def test_an_installed_package_offers_it_by_an_entry_point(monkeypatch):
    write("site/stays_layer.py", STAYS)
    write("site/stays-1.0.dist-info/METADATA", "Name: stays\nVersion: 1.0\n")
    write("site/stays-1.0.dist-info/entry_points.txt", "[dwellsim.layers]\nstays = stays_layer\n")
    monkeypatch.syspath_prepend("site")
    run = dwellsim.open_run(dwellsim.run(write("home.yaml", HOME)).path)
    assert seconds(run, ALL_STAYS) == EXPECTED
    assert "Mean minutes" in report(run).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("stays: StaysSpec |", "people: StaysSpec |", 'section "people" belongs to another layer'),
        ("| None = Field(None, ", "= Field(", "needs a default"),
        ('Table("stays"', 'Table("readings"', 'a table named "readings" already'),
        ('Table("stays"', 'Table("../stays"', "cannot name a table"),
        ("context.site.plan.layout.rooms", "1 / 0", "ZeroDivisionError"),
        ("topics.MOVEMENT", '"movement"', "'movement' is not a topic"),
        ("builder.receive(", "builder.send(", "must send from an output port"),
        ("[STAYS], ", "[], ", 'No layer declares the table "stays"'),
    ],
)
def test_a_faulty_layer_is_named_with_its_fault(plugins, old, new, cause):
    assert old in STAYS
    write("stays.py", STAYS.replace(old, new))
    with pytest.raises((dwellsim.InputError, dwellsim.RunError), match=re.escape(cause)):
        dwellsim.run("home.yaml", plugins=plugins)


def test_a_table_in_run_json_cannot_lead_out_of_its_folder(plugins):
    file = dwellsim.run("home.yaml", plugins=plugins).path / "run.json"
    write(file, json.loads(file.read_bytes()) | {"tables": {"../other": {"x": "int"}}})
    with pytest.raises(dwellsim.RunError, match="damaged"):
        dwellsim.open_run(file.parent)


ROBOT = """
from dwellsim.core.specs import Spec
from dwellsim.devices.replay import Replay
from dwellsim.messages import topics
from dwellsim.messages.movement import Movement
from dwellsim.world.agents import Role
from dwellsim.world.layer import Layer
from dwellsim.world.relocations import turning_up

ROLE = Role("robot")

class RobotSections(Spec):
    robot: str = "kitchen"

class RobotLayer(Layer):
    sections = RobotSections

    def declare(self, context):
        context.declared.agents.add(ROLE, ["robby"])

    def build(self, builder):
        site, [number] = builder.site, builder.declared.agents.numbers_of(ROLE)
        arrival = turning_up(site.plan.frame, number, site.tile(self.spec.robot), 5_000_000)
        model = builder.add(Replay("robot", [(5_000_000, Movement(arrival))]))
        builder.send(topics.MOVEMENT, model.value, [ROLE])
"""


def test_the_agents_of_a_new_layer_are_recorded_sensed_and_counted_beside_a_crowd():
    scenario = {
        "duration": "1min",
        "plan": {"rooms": {"kitchen": {"rect": [0, 0, 4, 4]}, "hall": {"rect": [4, 0, 4, 4]}}},
        "crowds": {"guest": {"count": 3, "in": "hall"}},
        "drones": {"bee": {"route": ["hall"]}},
        "sensors": {"heads": {"type": "counter", "room": "kitchen", "period": "2s", "phase": "0s"}},
        "until": {"crowded": {"people": 4}},
    }
    run = dwellsim.run(scenario, plugins=[write("robot.py", ROBOT)])
    assert run.summary["ended_by"] == "crowded"
    assert run.summary["simulated_s"] == pytest.approx(5, abs=1e-5)
    del scenario["until"]
    run = dwellsim.run(scenario, plugins=["robot.py"])
    assert one(run, "SELECT max(x) < 4 FROM positions WHERE agent = 'robby'")
    assert one(run, "SELECT min(x) > 4 FROM positions WHERE agent != 'robby'")
    assert one(run, "SELECT arg_max(value, time) FROM readings") == 1


def test_a_world_refuses_a_name_for_a_topic_and_a_message_of_the_wrong_kind():
    world = World(dwellsim.load("starter"), 0)
    Simulator(world)
    with pytest.raises(WiringError, match="is not a topic"):
        world.listen("movement", print)
    with pytest.raises(WiringError, match='not what the topic "commands" carries'):
        world.inject(topics.COMMANDS, "ON")
