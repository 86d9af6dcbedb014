import math

import pytest

import dwellsim
from tests.homes import HOME, flat, rows, same_tables, write

STILL = {"temperature": 10, "seasonal": 0, "daily": 0, "spells": 0}


def signal(run, model, port):
    return rows(run, "signals", "time", "value", model=model, port=port)


def between(series, start, end):
    return [value for time, value in series if start <= time < end]


def test_sound_gains_settle_in_54_s_and_the_published_ones_diverge():
    run = dwellsim.run("pid-plant")
    tuned = signal(run, "tuned.plant", "response")
    assert max(y for _, y in tuned) == pytest.approx(1.003, abs=0.0005)
    assert max(time for time, y in tuned if abs(y - 1) > 0.02) == 54
    # Its unstable poles are at 0.118 ± 0.162j: it grows by e^0.118 a second.
    printed = [(t, abs(y)) for t, y in signal(run, "printed.printed_plant", "response")]
    growth = max(between(printed, 130, 150)) / max(between(printed, 91, 111))
    assert math.log(growth) / 39 == pytest.approx(0.118, abs=0.005)
    assert between(signal(run, "swapped.plant", "response"), 60, 150) == pytest.approx(
        [1] * 90, abs=0.02
    )


@pytest.mark.parametrize("example", ["blind", "smart-room"])
def test_the_blind_follows_its_three_commands(example):
    angles = signal(dwellsim.run(example, duration="20s"), "blind", "state")
    assert [value for _, value in angles] == [*range(1, 41), *range(39, -1, -1), *range(1, 31)]
    arrivals = [angles[n][0] for n in (0, 39, 79, 109)]
    assert arrivals == pytest.approx([3.05, 5, 11, 14.5], abs=0.02)


def test_a_blind_lets_in_the_cosine_of_its_angle():
    lux = [
        rows(dwellsim.run("blind", settings=settings), "readings", "value")[-1]
        for settings in ({}, {"mqtt.send": ""})
    ]
    assert lux[0] / lux[1] == pytest.approx(math.cos(math.radians(30)), abs=0.002)


def test_the_smart_room_holds_its_setpoint_only_with_its_controller():
    held = rows(dwellsim.run("smart-room"), "readings", "value", sensor="room")
    assert len(held) == 480
    assert max(abs(value - 25) for value in held) <= 0.5
    free = dwellsim.run("smart-room", settings={"nodes": ""})
    assert max(rows(free, "readings", "value", sensor="room")) > 27


def test_a_step_on_one_thermometer_is_ignored_and_on_two_it_moves_the_motor():
    def during_the_step(**steps):
        run = dwellsim.run("smart-room", duration="35min", settings=steps | {"step_at": "30min"})
        models = ("t3.temperature", "agreed"), ("hvac.motor", "duty")
        return [between(signal(run, *model), 1800, 2100) for model in models]

    (calm, idle), (one, still), (two, racing) = (
        during_the_step(**steps) for steps in ({}, {"step1": 10}, {"step1": 10, "step2": 10})
    )
    assert len(calm) == 30
    assert one == pytest.approx(calm, abs=0.2)
    assert max(idle + still) < 0.5
    assert min(two) > 34
    assert racing == [1] * 30


def test_a_setpoint_by_mqtt_moves_the_room():
    sent = [{"at": "0s", "topic": "office/setpoint", "payload": "23", "retain": True}]
    run = dwellsim.run("smart-room", duration="90min", settings={"mqtt.send": sent})
    assert rows(run, "readings", "value", sensor="room")[-1] == pytest.approx(23, abs=0.2)


def box(actuator, values, sensor="temperature", **more):
    """A room of 20 m² and 50 m³ that loses 100 W/K, with no air change, at 10 °C outdoors."""
    climate = {"outdoor": STILL, "initial": 10, "air_changes": 0, "rooms": {"r": {"loss": 100}}}
    replay = {"type": "replay", "works": "it", **values}
    scenario = {
        "duration": "4h",
        "plan": {"rooms": {"r": {"rect": [0, 0, 5, 4]}}},
        "climate": climate | ({} if actuator["type"] == "heater" else {"heating": 0}),
        "sensors": {
            "s": {"type": sensor, "room": "r", "period": "1h", "on_change": False, "threshold": 0}
        },
        "actuators": {"it": {"room": "r", **actuator}},
        "nodes": {"n": {"models": {"m": replay}}},
    }
    return rows(dwellsim.run(write("box.json", scenario | more)), "readings", "value")


@pytest.mark.parametrize(
    ("kind", "values", "watts"),
    [
        ("heater", {"values": [["0s", 0.5]]}, 1000),
        ("cooler", {"values": [["0s", 7]]}, -2000),
        ("heater", {"values": [["0s", "ON"], ["2s", "OFF"]], "repeat": "10s"}, 400),
    ],
)
def test_a_heater_or_cooler_moves_the_room_as_the_closed_form_says(kind, values, watts):
    expected = [10 + watts / 100 * (1 - math.exp(-100 * h * 3600 / 1.6e6)) for h in range(4)]
    assert box({"type": kind, "power": 2000}, values) == pytest.approx(expected, abs=0.011)


def test_a_fan_dilutes_co2_as_the_closed_form_says():
    people = {"people": {"ada": {"at": "r", "script": "wait(9h);"}}}
    found = box({"type": "fan", "flow": 100}, {"values": [["0s", 0.5]]}, "co2", **people)
    assert found == pytest.approx([420 + 320 * (1 - math.exp(-h)) for h in range(4)], abs=1)


LIGHTING = """
  lamp: {type: light, room: bath}
  seen: {type: motion, room: bath, hold: 2s}
nodes:
  n:
    models:
      rule: {type: rule, input: seen, after: 5min}
      relay: {type: relay, input: rule, works: bath_light}
people:
"""
VISIT = "wait(10); goto(bath); goto(bed); wait(20min);"


def lit_home(more=""):
    return flat(VISIT, HOME.replace("\npeople:\n", LIGHTING) + more)


def test_on_motion_the_light_goes_on_and_five_minutes_after_it_off():
    run = dwellsim.run(lit_home())
    (on, _), (off, _) = rows(run, "readings", "time", "text", sensor="seen")
    lamp = rows(run, "readings", "time", "text", sensor="lamp")
    assert lamp == [(pytest.approx(on + 0.010001), "ON"), (pytest.approx(off + 300.01), "OFF")]
    assert same_tables(dwellsim.run(lit_home(), speed=1e4, on_reading=lambda _: None), run)


def test_a_relay_drops_when_its_node_crashes():
    run = dwellsim.run(lit_home(), settings={"nodes.n.faults": "[{type: crash, at: 1min}]"})
    assert rows(run, "readings", "time", "text", sensor="lamp")[1:] == [(60.01, "OFF")]


def test_a_rule_that_undoes_its_own_cause_lets_time_pass():
    rule = "{type: rule, input: lamp, is: OFF}"
    run = dwellsim.run(lit_home(), duration="1s", settings={"nodes.n.models.rule": rule})
    assert len(rows(run, "readings", "text", sensor="lamp")) == 99


def expecting(text):
    try:
        run, message = dwellsim.run(lit_home(f"expect:\n  it: {text}\n")), None
    except dwellsim.ExpectationError as error:
        run, message = error.run, str(error)
    assert run.complete
    return run, run.summary["expectations"]["it"], message


@pytest.mark.parametrize(
    ("text", "checked", "missed"),
    [
        ("{when: {seen: ON}, then: {bath_light: ON}, within: 11ms}", 1, 0),
        ("{when: {seen: ON}, then: {bath_light: ON}, within: 10ms}", 1, 1),
        ("{when: {seen: on}, then: {n.rule.action: ON, lamp: ON}, within: 2s}", 1, 0),
        ("{when: {seen: OFF}, for: 5min, then: {lamp: OFF}, within: 1s}", 1, 0),
        ("{when: {seen: OFF}, for: 4min, then: {lamp: OFF}, within: 1s}", 1, 1),
        ("{when: {front: OPEN}, then: {lamp: ON}, within: 1s}", 0, 0),
        ("{when: {seen: ON}, then: {front: OPEN}, within: 1h}", 1, 1),
        ("{always: {lamp: OFF}}", 3, 1),
        ("{always: {lamp: OFF}, after: 10min}", 1, 0),
        ("{always: {stove_meter: {above: 5}}}", 1, 1),
    ],
)
def test_an_expectation_is_met_or_fails_the_run(text, checked, missed):
    run, verdict, message = expecting(text)
    assert (verdict["checked"], verdict["missed"], bool(message)) == (checked, missed, missed > 0)
    assert run.incidents.column("kind").to_pylist() == ["unmet_expectation"] * missed


def test_an_expectation_can_insist_on_being_put_to_the_test():
    *_, message = expecting("{when: {front: OPEN}, then: {lamp: ON}, within: 1s, at_least: 1}")
    assert message.startswith('Unmet: "it" was never checked, and needs 1 check.')


@pytest.mark.parametrize("at", ["0s", "30s"])
def test_what_must_always_hold_does_not_while_its_node_is_dead(at):
    home = lit_home("expect:\n  it: {always: {n.rule.action: ON, front: CLOSED}, after: 40s}\n")
    dwellsim.run(home, duration="1min")
    with pytest.raises(dwellsim.ExpectationError):
        dwellsim.run(
            home, duration="1min", settings={"nodes.n.faults": f"[{{type: crash, at: {at}}}]"}
        )


def test_a_state_that_lasts_no_time_sets_nothing_off():
    x, y = ({"type": "replay", "values": [["0s", a], ["3s", b]]} for a, b in ((0, 1), (1, 0)))
    never = {"when": {"n.x.value": 1, "n.y.value": 1}, "then": {"n.x.value": 7}, "within": "1s"}
    scenario = {"duration": "9s", "nodes": {"n": {"models": {"x": x, "y": y}}}}
    run = dwellsim.run(write("s.json", scenario | {"expect": {"it": never}}))
    assert run.summary["expectations"]["it"]["checked"] == 0


def test_an_order_made_while_stuck_is_carried_out_afterwards():
    stick = {"nodes.n.faults": "[{type: stick, at: 1min, lasts: 9min}]"}
    run = dwellsim.run(lit_home(), settings=stick)
    assert rows(run, "readings", "time", "text", sensor="lamp")[1:] == [(600.01, "OFF")]


def test_a_reading_on_the_edge_of_a_look_ahead_reaches_a_node_alike_with_any_listener():
    settings = {"sensors.mains": "{type: power, period: 10min}", "duration": "1h"}
    settings["sensors.fast"] = "{type: power, period: 700ms}"
    settings["nodes.n.models"] = "{clock: {type: adc, value: 1}, out: {type: motor, input: mains}}"
    heard = dwellsim.run(lit_home(), settings=settings, on_reading=lambda _: None)
    assert same_tables(heard, dwellsim.run(lit_home(), settings=settings))
