"""The drivers at the ends of their ranges, on the simulated pins and on the ESP32's code."""

import json
import os
import subprocess
from pathlib import Path

import pytest

import dwellsim
from dwellsim.devices import drivers
from dwellsim.devices.simulated_board import SimulatedBoard
from tests.homes import rows, simulate

# By ESP-IDF's calibration of ADC1 at 11 dB, a grounded pin reads 142 mV, and one at the supply
# from 3,060 to 3,209 mV, as the chip's reference voltage goes from 1.0 to 1.2 V.
GROUNDED_MV, AT_SUPPLY_MV = [0, 107, 142, 170], [3060, 3130, 3209, 3300]
ESP32 = """
import json, sys
class machine:
    class Pin:
        def __init__(self, *arguments): pass
    class ADC:
        ATTN_11DB = 3
        def __init__(self, pin, atten): pass
        def read_uv(self): return mv * 1000
sys.modules["machine"] = sys.modules["network"] = machine
from dwellsim.devices.drivers import Analog, Grove
from dwellsim.live.board.esp32 import Esp32
board = Esp32({"t": [34]})
for mv in json.loads(sys.argv[1]):
    print(json.dumps([Grove(board, "t").read(), Analog(board, "t").read()]))
"""


def sampled(driver, quantity):
    bench = SimulatedBoard("bench", {"m": driver})
    bench.parts["m"].quantity = quantity
    reader = drivers.DRIVERS[driver](bench, "m")
    reader.start()
    return reader.read()


def test_on_an_esp32_a_pin_at_a_rail_gives_no_temperature_and_agrees_with_the_simulation(
    micropython,
):
    levels = [*GROUNDED_MV, 1650, *AT_SUPPLY_MV]
    environment = os.environ | {"MICROPYPATH": str(Path(dwellsim.__file__).parent.parent)}
    command = [micropython, "-c", ESP32, json.dumps(levels)]
    printed = subprocess.check_output(command, env=environment, text=True).splitlines()
    celsius, shares = zip(*map(json.loads, printed), strict=True)
    assert celsius == (*[None] * 4, pytest.approx(25), *[None] * 4)
    assert shares == (0, 0, 0, 0, 0.5, 1, 1, 1, 1)
    assert [sampled("analog", mv / 3300) for mv in levels] == pytest.approx(shares, abs=1 / 4095)


def test_a_simulated_grove_sensor_gives_samples_only_where_an_esp32_can():
    found = [sampled("grove", celsius) for celsius in (None, -35, -23, -22, 20, 81, 83, 120)]
    assert found == pytest.approx([None, None, None, -22, 20, 81, None, None], abs=0.06)


@pytest.mark.parametrize(
    ("frame", "ppm"),
    [
        ("FF 86 00 00 00 00 00 00 7A", None),
        ("FF 86 27 10 00 00 00 00 43", 10_000),
        ("FF 86 27 11 00 00 00 00 42", None),
        ("FF 86 FF FF 00 00 00 00 7C", None),
    ],
)
def test_the_mhz19_driver_takes_neither_0_ppm_nor_more_than_any_part_measures(frame, ppm):
    assert sum(bytes.fromhex(frame)[1:]) % 256 == 0  # the data sheet's checksum holds
    assert drivers.mhz19_ppm(bytes.fromhex(frame)) == ppm


def test_a_simulated_mhz19_stays_within_its_range():
    assert [sampled("mhz19", ppm) for ppm in (-5, 0, 420, 80_000)] == [None, None, 420, 5_000]


def co2_node(duration, faults=(), **adc):
    models = {
        "air": {"type": "replay", "values": [["0s", 800]]},
        "co2": {"type": "adc", "input": "air", "driver": "mhz19", "period": "1min"} | adc,
    }
    return simulate({"duration": duration, "nodes": {"n": {"models": models, "faults": faults}}})


def test_an_mhz19_gives_no_sample_for_three_minutes_after_each_start_of_its_node():
    run = co2_node("10min", [{"type": "crash", "at": "270s", "lasts": "10s"}])
    times = rows(run, "signals", "time", model="n.co2")
    assert times == pytest.approx([180.04, 240.04, 480.04, 540.04])


def test_the_warm_up_can_be_set_and_a_run_that_ends_within_it_says_so():
    run = co2_node("2min", warm_up="1min")
    assert rows(run, "signals", "time", "value", model="n.co2") == [(60.04, 800)]
    assert co2_node("2min").summary["notes"] == [
        "The run ended before the end of n.co2's `warm_up`."
    ]
