import sys
import types

import mosaik
import mosaik_api_v3
import pytest

import dwellsim
from tests.homes import all_rows, seconds

HEARD = []


class Partner(mosaik_api_v3.Simulator):
    """Keeps the readings that it is sent, and asks for the light from its tenth step on."""

    def __init__(self):
        model = {"public": True, "params": [], "attrs": ["readings", "wish"]}
        super().__init__({"type": "time-based", "models": {"Partner": model}})

    def init(self, sid, time_resolution, step_size):
        self.step_size = step_size
        HEARD.clear()
        return self.meta

    def create(self, num, model):
        return [{"eid": "partner", "type": model}]

    def step(self, time, inputs, max_advance):
        self.time = time
        for readings in inputs.get("partner", {}).get("readings", {}).values():
            HEARD.extend(readings)
        return time + self.step_size

    def get_data(self, outputs):
        return {"partner": {"wish": "ON" if self.time >= 10 * self.step_size else None}}


def under_mosaik(step_size, until, connect):
    config = {
        "dwellsim": {"python": "dwellsim.live.mosaik:Dwellsim"},
        "partner": {"python": "partner:Partner"},
    }
    with mosaik.World(config, skip_greetings=True) as world:
        home = world.start("dwellsim", step_size=step_size).Scenario(
            scenario="apartment", seed=4, out="driven"
        )
        connect(world, home, world.start("partner", step_size=step_size).Partner())
        world.run(until=until, print_progress=False)
    return dwellsim.open_run("driven")


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.setitem(sys.modules, "partner", types.SimpleNamespace(Partner=Partner))


@pytest.mark.parametrize("step_size", [60, 777])
def test_under_mosaiks_scheduler_a_scenario_gives_the_same_readings_as_alone(step_size):
    driven = under_mosaik(
        step_size, 12 * 3600, lambda world, *pair: world.connect(*pair, "readings")
    )
    heard = []
    alone = dwellsim.run("apartment", seed=4, duration="12h", on_reading=heard.append)
    assert driven.complete and all_rows(driven) == all_rows(alone)
    assert len(heard) > 500
    assert sorted((r["sensor"], r["seq"], r["time"], r["values"]) for r in HEARD) == sorted(
        (r.sensor, r.seq, r.time / 1e6, r.values) for r in heard
    )


def test_another_simulator_works_an_actuator_once_however_often_it_repeats_itself():
    def connect(world, home, partner):
        light = next(child for child in home.children if child.eid == "actuator/kitchen_light")
        world.connect(partner, light, ("wish", "command"))

    run = under_mosaik(1, 20, connect)
    assert seconds(run, "SELECT round(t(time)), text FROM signals WHERE port = 'state'") == [
        (10, "ON")
    ]


def test_a_run_that_mosaik_breaks_off_is_incomplete(monkeypatch):
    monkeypatch.setattr(Partner, "get_data", lambda self, outputs: 1 / (self.time - 5) and {})

    def connect(world, home, partner):
        world.connect(partner, home, ("wish", "notice"))

    with pytest.raises(Exception, match="division"):
        under_mosaik(1, 20, connect)
    assert "mosaik stopped early" in dwellsim.open_run("driven").caveat()
