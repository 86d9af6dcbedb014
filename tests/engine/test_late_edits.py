"""Edits late in a run start from a checkpoint, and still give the rows of a run from the start."""

import logging
import os
import random

import numpy as np
import pytest

import dwellsim
from dwellsim.devs import HOUR, MINUTE, SECOND
from dwellsim.engine import checkpoints
from dwellsim.scenario import load
from tests.engine.test_editing import LAMP, assert_same, device, edited, failure, person
from tests.homes import FLAT, HOME, flat, rows
from tests.steered import done, steered

SEEDS = int(os.environ.get("DWELLSIM_FUZZ", 1))
IN_A_ROOM = "motion mmwave presence floor counter smoke light co2 illuminance power water"
ON_AN_OBJECT = "contact pressure switch power proximity television faucet"
PERSONAS = "retiree office_worker child visitor cat dog"
ALONE = {"people": {"ada": {"at": "ada_bed", "routine": "retiree"}}}


@pytest.fixture(autouse=True)
def from_the_start(monkeypatch, caplog):
    """Every pause makes a checkpoint. Gives the reasons why edits could not start from one."""
    monkeypatch.setattr(checkpoints, "_SHARE_OF_CPU", 1e9)
    for module in ("checkpoints", "editing"):
        caplog.set_level(logging.DEBUG, f"dwellsim.engine.{module}")
    return lambda: [repr(record.exc_info[1]) for record in caplog.records]


def random_edit(draw, scenario, name):
    """An edit of any kind. It may be invalid, as a user's may."""
    site, layout = scenario.site, scenario.plan.layout

    def pick(options):
        return draw.choice(list(options) or ["none"])

    room, sensor, thing, who = map(pick, (layout.rooms, site.sensed, site.objects, site.agents))
    window = pick(each.name for each in site.plan.fixtures if each.family == "window")
    floor, *at = site.spot_on(pick(np.flatnonzero(site.plan.grid.free).tolist()))
    goal = pick([thing, who])
    script = f"repeat {{ goto({room}); wait(9min); if ({sensor} == ON) {{ goto({goal}); }} }}"
    sensors = [
        *({"type": kind, "room": room} for kind in IN_A_ROOM.split()),
        *({"type": kind, "object": thing} for kind in ON_AN_OBJECT.split()),
        {"type": "contact", "door": pick(layout.doors)},
        {"type": "motion", "room": room, "blind": "1min", "hold": "90s"},
        {"type": "wearable", "wearer": who, "detects": ["sleep"]},
    ]
    faults = [{"fault": kind} for kind in ("dropout", "stuck", "false_trigger")]
    faults += [{"fault": "noise", "size": 2}]
    actuators = [{"type": kind, "room": room} for kind in ("heater", "fan", "thermostat")]
    actuators += [{"type": "blind", "window": window}]
    rule = {"type": "rule", "input": sensor, "works": f"{room}_light"}
    radios = [
        {"hub": True, "at": room},
        {"sensors": sensor, "battery": 200},
        {"at": room, "send": {"every": "9min"}},
        {"carrier": who, "scan": "7min"},
    ]
    return pick(
        [
            person("add", name, at, floor=floor, routine=pick(PERSONAS.split())),
            person("add", name, at, floor=floor, script=script),
            person("move", who, at, floor=floor),
            person("remove", who),
            *[failure(sensor, lasts=pick([None, "20min"]), **pick(faults))] * 2,
            *[device("sensors", name, **pick(sensors))] * 3,
            device("actuators", name, **pick(actuators)),
            device("nodes", name, models={"rule": rule}),
            device("radios", name, type=pick(["zigbee", "wifi", "ble"]), **pick(radios)),
        ]
    )


def edit_at_random(scenario, seed, longest_step, count=5, **options):
    draw, duration = random.Random(seed), f"{(count + 2) * longest_step // SECOND}s"
    with steered(scenario, seed=seed, duration=duration, **options) as (steering, result):
        done(steering.step(longest_step))
        for number in range(count):
            done(steering.step(draw.randrange(longest_step // 3, longest_step)))
            edit = random_edit(draw, load(steering.folder), f"new{number}")
            refusal = steering.edit(edit).exception()
            assert refusal is None or isinstance(refusal, dwellsim.InputError), edit
        steering.play()
        run = result()
    assert_same(dwellsim.run(run.path), run)
    return run


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("settings", [{}, ALONE], ids=["two", "alone"])
def test_random_edits_give_the_rows_of_the_saved_scenario_run_afresh(settings, seed):
    run = edit_at_random("apartment", seed + len(settings) * 1_000, 5 * HOUR, settings=settings)
    assert run.info["edits"]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_edits_to_a_generated_home_give_those_rows_too(seed, tmp_path):
    dwellsim.new(random=True, seed=seed, out=(home := tmp_path / "home"))
    assert edit_at_random(home, seed, 5 * HOUR, count=6).info["edits"]


def test_no_kind_of_edit_to_a_home_runs_from_the_start(from_the_start):
    edits = [
        person("move", "ben", [2, 7]),
        failure("bath_temperature", fault="stuck"),
        person("add", "carl", [2, 7], routine="retiree"),
        device("sensors", "fridge_plug", type="power", object="fridge"),
        device("actuators", "radiator", type="heater", room="bath"),
        device("nodes", "porch", models=LAMP),
        device("radios", "hub", type="zigbee", hub=True, at="hall"),
        device("radios", "stick", type="zigbee", sensors="hall_motion", battery=200),
        person("remove", "ada"),
    ]
    steps = [step for edit in edits for step in (edit, 20 * MINUTE)]
    edited("apartment", 5 * HOUR, 2 * HOUR, *steps, duration="12h")
    assert from_the_start() == []


def test_an_obstacle_is_refused_though_nobody_has_passed_it_since_the_checkpoint():
    obstacle = device("sensors", "box", type="presence", rect=[1, 1.5, 3.5, 1], walkable=False)
    with steered(flat("goto(fridge); goto(bed); wait(9h);", HOME)) as (steering, _):
        for _ in range(2):
            done(steering.step(2 * HOUR))
        with pytest.raises(dwellsim.InputError, match="would change the positions"):
            done(steering.edit(obstacle))


def test_a_new_blind_leaves_the_shading_of_a_hot_room_so_far_alone(from_the_start):
    plan = {"rooms": {"den": {"rect": [0, 0, 4, 4]}}, "windows": {"south": {"at": [2, 4]}}}
    sensors = {"lux": {"type": "illuminance", "room": "den"}}
    den = {"start": "2025-07-07 09:00", "plan": plan, "climate": {"initial": 30}}
    blind = device("actuators", "shade", type="blind", window="south")
    edited(den | {"sensors": sensors}, 90 * MINUTE, 90 * MINUTE, blind, duration="4h")
    assert from_the_start() == []


def test_a_new_sensor_names_the_same_of_two_people_who_came_long_before():
    people = {"ada": {"at": "bed", "script": "wait(1min); goto(bath);"}, "bo": {"at": "bath"}}
    floor = device("sensors", "tiles", type="presence", room="bath")
    run = edited(flat(), 2 * HOUR, 2 * HOUR, floor, settings={"people": people}, duration="241min")
    assert set(rows(run, "readings", "cause", sensor="tiles")) == {"ada"}


def test_commands_from_outside_are_kept_through_edits_of_either_kind(from_the_start):
    """The oldest commands are by then only in the run's folder."""
    home = flat("repeat { goto(shower); wait(20min); goto(bed); wait(20min); }", FLAT)
    with dwellsim.start(home, duration="8h") as live:
        for state in ("ON", "OFF") * 5:
            live.set("bath_light", state)
            live.advance("47min")
        commanded = live.finish()
    fault = {"type": "dropout", "at": "7h"}
    faulty = device("sensors", "faulty", type="motion", room="bath", faults=[fault])
    with steered(home, inputs=commanded.path, duration="8h") as (steering, result):
        for _ in range(3):
            done(steering.step(90 * MINUTE))
        for edit in (device("sensors", "lamp", type="light", room="bath"), faulty):
            done(steering.edit(edit))
            done(steering.step(HOUR))
        steering.play()
        run = result()
    assert len(from_the_start()) == 1 and "faulty" in from_the_start()[0]
    assert rows(run, "readings", "text", sensor="lamp") == ["ON", "OFF", "ON", "OFF"]
    assert_same(dwellsim.run(run.path, inputs=run.path), run)


def test_a_new_pet_knows_which_doors_were_opened_long_before(from_the_start):
    home = flat("open(bath_door); goto(bed); wait(9h);")
    cat = person("add", "tiger", [2, 2], routine="cat", script="goto(shower);")
    run = edited(home, 2 * HOUR, 2 * HOUR, cat, duration="245min")
    assert "tiger" in rows(run, "readings", "cause", sensor="M1")
    assert from_the_start() == []


def test_a_sensor_with_a_blind_time_can_name_a_new_person_who_listens_to_it(from_the_start):
    pir = {"type": "motion", "room": "bath", "blind": "30s", "hold": "32s"}
    script = "if (pir == OFF) { goto(bath); wander(2min); goto(fridge); }"
    bo, cy = (person("add", name, [2, 2], script=script) for name in ("bo", "cy"))
    steps = 2 * HOUR, 2 * HOUR, bo, 2 * HOUR, cy
    run = edited(flat("wait(9h);"), *steps, settings={"sensors.pir": pir}, duration="370min")
    assert set(rows(run, "readings", "cause", sensor="pir")) == {"bo", "cy"}
    assert from_the_start() == []
