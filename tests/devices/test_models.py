import math
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from paho.mqtt.client import topic_matches_sub

import dwellsim
from dwellsim.core.values import decode, is_number, plain
from dwellsim.devices import drivers
from dwellsim.devices.adc import Adc
from dwellsim.devices.broker import Broker
from dwellsim.devices.motor import Motor
from dwellsim.devices.pid import Pid
from dwellsim.devices.plant import Plant
from dwellsim.devices.replay import Replay
from dwellsim.devices.rule import Rule
from dwellsim.devices.servo import ServoControl, ServoDriver
from dwellsim.devices.simulated_board import SimulatedBoard
from dwellsim.devices.topics import topic_matches
from dwellsim.devices.wrapper import Wrapper
from dwellsim.devs import MILLISECOND, SECOND, Simulator
from dwellsim.messages.mqtt import Publish, Subscribe


def play(model, output, inputs, seconds, start=0):
    """Inputs are (seconds, port, value); the result is (seconds, value)."""
    simulator, heard = Simulator(model, start=start * SECOND), []
    simulator.listen(output, lambda time, value: heard.append((time / SECOND, value)))
    for time, port, value in inputs:
        simulator.inject(port, value, round(time * SECOND))
    simulator.run(round(seconds * SECOND))
    return heard


def test_an_adc_outputs_the_sample_of_this_poll_and_not_of_the_last():
    adc = Adc("adc")
    inputs = [(0, adc.input, 20), (1, adc.input, 21), (1.5, adc.input, 22)]
    assert play(adc, adc.sample, inputs, 3) == [(0.001, 20), (1.001, 21), (2.001, 22)]


def test_a_wrapper_keeps_simultaneous_inputs():
    wrapper = Wrapper("wrapper", ["a", "b"], 1)
    a, b = wrapper.inputs
    heard = play(wrapper, wrapper.interval, [(0, a, 5), (0, b, 7), (0, b, 9)], 1)
    assert [value for _, value in heard] == [("a", 4, 6), ("b", 6, 8), ("b", 8, 10)]


@pytest.mark.parametrize("counts", [100, 511.5, 900])
def test_the_grove_driver_follows_the_makers_formula(counts):
    celsius = 1 / (math.log(1023 / counts - 1) / 4275 + 1 / 298.15) - 273.15
    assert drivers.grove_celsius(counts / 1023) == pytest.approx(celsius)


def test_a_grove_sensor_that_is_unplugged_or_shorted_gives_no_sample():
    assert [drivers.grove_celsius(share) for share in (0, 0.5, 1)] == [
        None,
        pytest.approx(25),
        None,
    ]


def test_the_mhz19_driver_reads_the_data_sheets_frame_and_refuses_a_damaged_one():
    reply = bytes.fromhex("FF 86 01 90 00 00 00 00 E9")
    assert drivers.mhz19_ppm(reply) == drivers.mhz19_ppm(b"\xff\x00" + reply + b"\xff") == 400
    assert (
        drivers.mhz19_ppm(reply[:3] + b"\x91" + reply[4:]) is drivers.mhz19_ppm(reply[:8]) is None
    )
    part = SimulatedBoard("bench", {"co2": "mhz19"}).uart("co2", 9600)
    part.quantity = 400
    part.write(bytes.fromhex("FF 01 86 00 00 00 00 00 79"))
    assert part.read() == reply


@pytest.mark.parametrize(("angle", "ns"), [(-90, 1e6), (0, 1.5e6), (45, 1.75e6), (200, 2e6)])
def test_a_servos_pulse_runs_from_1_ms_to_2_ms(angle, ns):
    servo = ServoDriver("servo", SimulatedBoard("bench", {}))
    assert play(servo, servo.pulse_us, [(0, servo.input, angle)], 1) == [(0, ns / 1000)]
    assert servo.pin.level == ns


@pytest.mark.parametrize(("speed", "duty"), [(-0.5, 0), (0.2, 13107), (3, 65535), ("ON", 65535)])
def test_a_motors_duty_is_zero_for_a_negative_input(speed, duty):
    motor = Motor("motor", SimulatedBoard("bench", {}))
    assert play(motor, motor.duty, [(0, motor.input, speed)], 1) == [(0, duty / 65535)]
    assert motor.pin.level == duty


def test_a_servo_takes_time_arrives_on_a_fraction_and_stops_at_90():
    servo = ServoControl("servo", speed=10)
    heard = play(servo, servo.angle, [(1, servo.input, 2.5), (2, servo.input, -500)], 20)
    assert heard[:4] == [(0, 0), (1.1, 1), (1.2, 2), (1.25, 2.5)]
    assert heard[-1] == (11.25, -90)


def test_a_pid_goes_by_the_time_that_has_passed_and_by_its_direction():
    for direction, sign in (("raise", 1), ("lower", -1)):
        pid = Pid("pid", 20, kp=2, ki=0.5, kd=4, direction=direction, low=-99, high=99)
        heard = play(pid, pid.control, [(0, pid.input, 18), (4, pid.input, 19)], 9)
        assert heard == [(0, sign * 2 * 2), (4, sign * (2 * 1 + 0.5 * 1 * 4 + 4 * -1 / 4))]


def test_a_pid_lets_go_at_once_after_a_long_time_at_its_limit():
    pid = Pid("pid", 20, kp=0.5, ki=0.1)
    inputs = [(time, pid.input, 10) for time in range(1000)] + [(1000, pid.input, 20.1)]
    assert play(pid, pid.control, inputs, 1001)[-2:] == [(999, 1), (1000, 0)]


def test_a_pid_takes_a_new_setpoint_and_rests_when_its_input_stops():
    pid = Pid("pid", 20, kp=0.1, timeout=5 * SECOND)
    inputs = [(0, pid.input, 19), (0.5, pid.setpoints, 24), (1, pid.input, 19)]
    assert play(pid, pid.control, inputs, 60) == [(0, 0.1), (1, 0.5), (6, 0)]


def test_the_plants_step_response_is_the_closed_form_after_its_delay():
    plant = Plant("plant", 16, 1, 1, 10 * SECOND, SECOND, 10 * MILLISECOND)
    decay, swing = 1 / 32, math.sqrt(1 / 16 - 1 / 32**2)
    for time, y in play(plant, plant.response, [(0, plant.input, 1)], 100):
        t = max(time - 10, 0)
        wave = math.cos(swing * t) + decay / swing * math.sin(swing * t)
        assert y == pytest.approx(1 - math.exp(-decay * t) * wave, abs=0.002)


def test_a_rule_switches_off_only_when_no_sensor_has_seen_anything_for_a_while():
    rule = Rule("rule", ["a", "b"], [], [("==", "ON")], "ON", "OFF", 300 * SECOND)
    a, b = rule.inputs
    inputs = [(0, a, "OFF"), (10, a, "ON"), (11, b, "ON"), (12, a, "OFF"), (400, b, "OFF")]
    inputs += [(500, a, "OFF")]  # a heartbeat, which puts nothing off
    assert play(rule, rule.action, inputs, 999) == [(10, "ON"), (11, "ON"), (700, "OFF")]


def test_a_rule_counts_from_the_last_pulse_of_a_sensor_that_never_says_off():
    rule = Rule("rule", ["a"], ["a"], [("==", "ON")], "ON", "OFF", 60 * SECOND)
    heard = play(rule, rule.action, [(0, rule.inputs[0], 1), (5, rule.inputs[0], 1)], 99)
    assert heard == [(0, "ON"), (5, "ON"), (65, "OFF")]


def test_a_replay_that_starts_late_begins_with_the_value_that_holds_and_repeats():
    replay = Replay("replay", [(0, 1), (2 * SECOND, 2), (4 * SECOND, 3)], repeat=5 * SECOND)
    assert play(replay, replay.value, [], 11, start=8) == [(8, 2), (9, 3), (10, 1)]


def delivered(*packets, delay=100):
    """What the client "b" gets, when each packet comes a second after the last."""
    broker = Broker("broker", delay, 0)
    ports = {client: broker.attach(client) for client in "ab"}
    inputs = [(n, ports[client][0], packet) for n, (client, packet) in enumerate(packets)]
    return play(broker, ports["b"][1], inputs, len(packets))


def test_a_second_subscription_does_not_double_delivery():
    subscribing = [("b", Subscribe(topic)) for topic in ("x/y", "x/y", "x/+", "#")]
    heard = delivered(*subscribing, ("a", Publish("x/y", "1", False)))
    assert [packet for _, packet in heard] == [("x/y", "1", False)]


def test_the_last_retained_message_awaits_a_subscriber_until_an_empty_one_clears_it():
    sent = [("x", "1"), ("x", "2"), ("y", "3"), ("y", "")]
    heard = delivered(*(("a", Publish(*each, True)) for each in sent), ("b", Subscribe("+")))
    assert [packet for _, packet in heard] == [("x", "2", True)]


def test_a_message_takes_two_exponential_delays():
    heard = delivered(("b", Subscribe("x")), *[("a", Publish("x", "", False))] * 4000, delay=1000)
    delays = [time % 1 * 1000 for time, _ in heard]
    assert sum(delays) / 4000 == pytest.approx(2, rel=0.05)
    assert sum(delay < 2 for delay in delays) / 4000 == pytest.approx(1 - 3 / math.e**2, abs=0.03)


levels = st.sampled_from(["a", "b", "", "$SYS"])


@given(st.lists(levels | st.just("+"), max_size=3), st.booleans(), st.lists(levels, min_size=1))
def test_filters_match_as_in_paho(wanted, rest, topic):
    pattern, name = "/".join(wanted + ["#"] * rest), "/".join(topic)
    if pattern and name:
        assert topic_matches(pattern, name) == topic_matches_sub(pattern, name)


@given(st.text() | st.sampled_from(["nan", "1e999", "{" * 9999, '{"value": NaN}', '{"a":' * 2000]))
def test_no_payload_raises_or_gives_a_number_that_is_not_finite(payload):
    value = plain(decode(payload))
    assert not is_number(value) or math.isfinite(value)


def test_every_device_module_loads_on_micropython_and_needs_no_other_package(micropython):
    source = Path(dwellsim.__file__).parent
    code = ";".join(f"import dwellsim.devices.{f.stem}" for f in source.glob("devices/[a-z]*.py"))
    environment = os.environ | {"MICROPYPATH": str(source.parent), "PYTHONPATH": str(source.parent)}
    for program in ([micropython], [sys.executable, "-S"]):  # -S: no site-packages
        subprocess.run([*program, "-c", code], env=environment, check=True)
