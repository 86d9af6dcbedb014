"""`place` on plans whose best layout can be worked out by hand."""

import csv
import math
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

import dwellsim
from dwellsim.cli.commands import app
from dwellsim.core.blocks import PictureBlock
from dwellsim.core.textfiles.document import Document
from dwellsim.sensors.layer import SensorsLayer
from dwellsim.study.findings import read_findings
from dwellsim.study.place.splicing import spliced
from tests.homes import linac_plan, one, write

QUICK = {"seeds": 1, "out": "out"}
BOX = "{box: {models: {tape: {type: replay, values: [[1s, 1]]}}}}"

HOUSE = """\
# Nobody uses the attic.
duration: 1min
parameters:
  hold: {default: 2s, max: 1min}   # of the sensors
plan:
  tile: 1
  rooms:
    attic: {rect: [0, 0, 6, 3], floor: 2}
    kitchen: {rect: [0, 0, 3, 3]}
    study: {rect: [0, 0, 3, 3], floor: 1}
sensors:
  old: {type: motion, room: attic, hold: $hold}
  alarm: {type: motion, room: attic}   # for the alert
people:
  ada: {at: kitchen, script: scripts/ada.ail}
  ben: {at: study, script: ben.ail}
alerts:
  burglar: {when: {alarm: ON}}
"""

KIND = """\
from dwellsim.sensors import PassiveSensor

class EchoSensor(PassiveSensor):
    properties = {"echo": "metres"}

    def read(self, pulses):
        return {"echo": pulses.distance_m}
"""

WINGS = """\
duration: 2min
plan:
  rooms:
    west: {rect: [0, 0, 6, 4], material: metal}
    vault: {rect: [6, 0, 12, 4], material: metal}
    east: {rect: [18, 0, 6, 4], material: metal}
  walls:
    - {from: [12, 0], to: [12, 4], material: metal}
propagation: {shadowing: 0, obstructed_shadowing: 0}
crowds:
  guest: {count: 2, in: west, on: {disconnected: {movement: go, to: router}}}
radios:
  router: {type: wifi, hub: true, at: west, power: 10}
  phone: {type: wifi, carrier: guest}
  till: {type: wifi, at: east, send: {every: 1s}}
"""


@pytest.fixture
def undrawn(monkeypatch):
    """Drawing takes longer than all else."""
    monkeypatch.setattr(
        PictureBlock, "drawn", lambda title, about, draw: PictureBlock(title=title, png="")
    )


def house():
    Path("scripts").mkdir()
    pacing = "goto(0, 0); goto(2, 0);" * 20
    write("scripts/ada.ail", f"activity(cook) {{ {pacing} }}")
    write("ben.ail", f"activity(read) {{ {pacing.replace(')', ', 1)')} }}")
    return write("house.yaml", HOUSE)


def curve(kind):
    with open(f"out/{kind}-curve.csv") as file:
        return [{key: float(value) for key, value in row.items()} for row in csv.DictReader(file)]


def test_sensors_go_where_people_are_and_the_scenario_keeps_all_else():
    Path("out").mkdir()
    write("out/.mine", "stays")
    shares = []
    dwellsim.place(
        house(),
        sensors=2,
        settings={"hold": "5s"},
        on_progress=lambda s, _: shares.append(s),
        **QUICK,
    )
    placed = dwellsim.load("out")
    rooms = {each.name: placed.layer(SensorsLayer).room_of(each) for each in placed.sensors}
    assert rooms == {"alarm": "attic", "motion_1": "kitchen", "motion_2": "study"}
    # Two people move all the time, each at one activity in a room that one sensor sees whole.
    assert [row["movement_seen"] for row in curve("sensors")] == pytest.approx([0, 0.5, 1], abs=0.1)
    assert [row["activities_told_apart"] for row in curve("sensors")] == [0, 0.5, 1]

    text = Path("out/scenario.yaml").read_text()
    assert "# Nobody uses the attic." in text and "# for the alert" in text
    assert placed.name == "house" and placed.spec.sensors["motion_1"].hold == 5_000_000
    run = dwellsim.run("out", settings={"hold": "1s"})
    assert one(run, "SELECT count(DISTINCT sensor) FROM readings") == 2
    assert "stay and count, since the scenario names them elsewhere: alarm" in "".join(
        read_findings(Path("out")).notes
    )
    assert Path("out/sensors.png").read_bytes()[1:4] == b"PNG"
    assert Path("out/.mine").read_text() == "stays"
    assert shares == sorted(shares) and shares[-1] == pytest.approx(1)


def test_a_kept_sensor_counts_and_the_figures_come_from_its_readings(undrawn):
    faulty = "{type: motion, room: kitchen, faults: [{type: dropout, at: 0s}]}"
    dwellsim.place(house(), sensors=1, keep=True, settings={"sensors.old": faulty}, **QUICK)
    placed = dwellsim.load("out")
    assert [placed.layer(SensorsLayer).room_of(each) for each in placed.sensors] == [
        "kitchen",
        "attic",
        "study",
    ]
    assert curve("sensors")[1]["expected"] == 1
    assert curve("sensors")[1]["benefit"] == pytest.approx(0.5, abs=0.05)


def test_a_sensor_sees_all_of_a_room_though_people_have_been_seen_in_one_corner(undrawn):
    text = """\
duration: 10s
plan: {tile: 1, rooms: {a: {rect: [0, 0, 7, 3]}}}
people: {ada: {at: [0.5, 0.5], script: "goto(1, 0); goto(0, 0);"}}
"""
    dwellsim.place(write("corner.yaml", text), sensors=1, **QUICK)
    assert len(dwellsim.load("out").site.sensors["motion_1"].interact) == 7 * 3


def test_a_hub_that_a_drone_carries_delivers_without_any_new_one(undrawn):
    text = """\
duration: 10s
plan: {tile: 2, rooms: {a: {rect: [0, 0, 4, 4]}}}
drones: {bee: {route: [[1, 1], [3, 1]]}}
radios:
  sink: {type: 802.15.4, hub: true, carrier: bee}
  mote: {type: 802.15.4, at: a, send: {every: 1s}}
"""
    dwellsim.place(write("bee.yaml", text), access_points=1, radio="802.15.4", **QUICK)
    assert [row["packets_delivered"] for row in curve("access-points")] == [1, 1]


def test_access_points_reach_both_wings_on_different_channels_and_take_over_a_name():
    dwellsim.place(write("wings.yaml", WINGS), access_points=2, **QUICK)
    hubs = {name: r for name, r in dwellsim.load("out").spec.radios.items() if r.hub}
    assert hubs["router"].at[0] < 12 < hubs["ap_1"].at[0] and len(hubs) == 2
    assert abs(hubs["router"].channel - hubs["ap_1"].channel) >= 5 and hubs["ap_1"].power == 10
    # Two metal walls take 60 dB, so one hub serves either the two phones or the till.
    delivered = [row["packets_delivered"] for row in curve("access-points")]
    assert delivered == pytest.approx([2 / 3, 1], abs=0.02)
    assert one(dwellsim.run("out"), "SELECT avg((received IS NOT NULL)::INT) FROM packets") > 0.98


def test_the_floor_covered_by_one_hub_is_the_circle_of_the_path_loss_formula(undrawn):
    field = "plan: {tile: 2, rooms: {a: {rect: [0, 0, 40, 40]}}}\npropagation: {exponent: 3}"
    dwellsim.place(write("field.yaml", field), access_points=1, radio="ble", duration="1s", **QUICK)
    radius = 10 ** ((0 + 80 - 40.05) / 30)
    beyond_a_side = radius**2 * math.acos(20 / radius) - 20 * math.sqrt(radius**2 - 20**2)
    circle = math.pi * radius**2 - 4 * beyond_a_side
    assert curve("access-points")[1]["benefit"] == pytest.approx(circle / 40**2, abs=0.03)


def test_new_sensors_take_over_the_radio_of_those_replaced(undrawn):
    radios = "{hub: {type: zigbee, hub: true, at: study}, mote: {type: zigbee, sensors: [old]}}"
    dwellsim.place(house(), sensors=2, settings={"radios": radios}, **QUICK)
    run = dwellsim.run("out")
    senders = set(run.packets["source"].to_pylist())
    assert senders == {"mote.motion_1", "mote.motion_2"}


def test_a_linac_map_gets_a_sensor_on_the_side_of_the_wall_where_the_walk_is():
    plan = linac_plan("A..#....  ...#....")
    script = write("walk.ail", "agent(A){ goto(2,1); goto(0,0); }")
    dwellsim.place(plan, script=script, sensors=1, **QUICK)
    assert dwellsim.load("out").spec.sensors["motion_1"].at[0] < 3
    assert curve("sensors")[1]["benefit"] == 1
    assert len(dwellsim.run("out").readings)


def test_a_cancelled_study_leaves_nothing():
    def cancel(share, words):
        if share > 0.6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        dwellsim.place(house(), sensors=1, on_progress=cancel, **QUICK)
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "give a budget"),
        ({"sensors": -1}, "sensors=: give a whole number from 0 to 200"),
        ({"access_points": 201}, "access_points=: give a whole number from 0 to 200"),
        ({"access_points": 1, "radio": "wify"}, 'Did you mean "wifi"'),
        ({"sensors": 1, "range_m": math.nan}, "range_m="),
        ({"sensors": 1, "duration": "91d"}, "at most 90d"),
        ({"sensors": 40, "duration": "1min"}, "places for 36, not for 40"),
        ({"sensors": 1, "settings": {"people": ""}}, "nobody moves"),
        ({"sensors": 1, "settings": {"nodes": BOX, "mqtt": "{outside: [box]}"}}, "runs outside"),
    ],
)
def test_what_cannot_be_done_is_refused(options, message):
    with pytest.raises(dwellsim.InputError, match=message):
        dwellsim.place(house(), **options, **QUICK)
    assert not Path("out").exists()


def test_a_folder_is_never_overwritten():
    with pytest.raises(dwellsim.RunError, match="scripts: this exists already"):
        dwellsim.place(house(), sensors=1, out="scripts")
    assert [file.name for file in Path("scripts").iterdir()] == ["ada.ail"]


def test_the_command_ends_with_one_that_runs_what_it_wrote(undrawn):
    house()
    write("my kinds.py", KIND)
    options = "--sensors 1 --seeds 1 --for 5s --set 'sensors.old={type: echo, at: [1, 1]}'"
    done = CliRunner().invoke(app, f"place house.yaml {options} --plugin 'my kinds.py' --out 'a b'")
    _, command = done.stdout.split("Next: dwellsim ")
    assert CliRunner().invoke(app, shlex.split(command)).exit_code == 0


@pytest.mark.parametrize(
    ("sensors", "keeps_comments"),
    [
        (
            "sensors:\n  a:\n    type: motion\n    at:\n    - 1\n    - 2\n  007: {type: motion}",
            True,
        ),
        ("sensors: {a: {type: motion}, 007: {type: motion}}", True),
        ("sensors:\n", True),
        ("", True),
        ("sensors:\n  a: &usual {type: motion}\n  007: *usual", False),
    ],
)
def test_however_sensors_are_written_the_new_text_holds_the_new_data(sensors, keeps_comments):
    text = f"start: 2025-03-03 06:00\n{sensors}\n# who\nscript: |\n  wait(1);\n"
    old = Document(text, "").data
    left = {name: entry for name, entry in (old.get("sensors") or {}).items() if name != "a"}
    new = old | {"sensors": left | {"no: #1": {"type": "motion", "at": ["1", "-2.5"]}}}
    written, same = spliced(text, old, new)
    assert Document(written, "").data == new
    assert same == ("# who" in written) == keeps_comments
