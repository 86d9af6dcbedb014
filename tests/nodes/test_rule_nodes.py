"""Nodes that only have rules run as one model. Each on a simulator of its own is the reference."""

import random

import pytest

import dwellsim
from dwellsim.nodes import network
from tests.homes import HOME, flat, rows, same_tables

SENSORS = {
    "near": {"type": "presence", "room": "bath"},
    "bath_pir": {"type": "motion", "room": "bath", "jitter": "0s"},
    "air": {"type": "co2", "room": "living", "threshold": 5, "phase": "999us"},
}
SCRIPT = "repeat(6) { goto(shower); light_off(); wait(40); goto(fridge); light_off(); wait(70); }"
ACTUATORS = ["living_light", "bath_light", "stove", "fan"]


def random_rule(rng, inputs, test):
    rule = {"type": "rule", "input": inputs, "after": rng.choice(["0s", "0s", "3s", "1min"])}
    if rng.random() < 0.5:
        rule |= {"then": rng.choice(["1", "0.5"]), "otherwise": "0"}
    if rng.random() < 0.3:
        rule["publish"] = "said"
    return rule | test | {"works": rng.sample(ACTUATORS, 1), "log": rng.random() < 0.8}


def random_node(rng):
    models = {}
    for number in range(rng.randint(1, 2)):
        inputs = rng.sample(["pir", "bath_pir", "near"], rng.randint(1, 2))
        test = {}
        if rng.random() < 0.3:
            inputs, test = ["air"], {rng.choice(["above", "below"]): 440}
        if rng.random() < 0.5 and "near" not in inputs:
            for sensor in inputs:
                models[f"{sensor}_adc"] = {
                    "type": "adc",
                    "input": sensor,
                    "period": rng.choice(["3s", "30s"]),
                    "phase": rng.choice(["0s", "1s"]),
                    "warm_up": rng.choice(["0s", "1min"]),
                }
            inputs, test = [f"{sensor}_adc" for sensor in inputs], test or {"above": 0.5}
        models[f"rule{number}"] = random_rule(rng, inputs, test)
    return {"count": rng.randint(1, 3), "models": models}


def home(nodes):
    sensors = {f"sensors.{name}": sensor for name, sensor in SENSORS.items()}
    fan = {"fan": {"type": "fan", "room": "living"}}
    settings = {"duration": "12min", "nodes": nodes, "actuators": fan, **sensors}
    return dwellsim.load(flat(SCRIPT, HOME), settings=settings)


@pytest.mark.parametrize("seed", range(8))
def test_rule_nodes_give_the_rows_that_each_would_on_its_own_simulator(seed, monkeypatch):
    rng = random.Random(seed)
    nodes = {f"{name}_": random_node(rng) for name in "abcd"}
    # The broker's delays, and so this node's rows, depend on the sequence of all messages.
    nodes["hears"] = {"models": {"rule": {"type": "rule", "input": {"topic": "said"}}}}
    if seed % 2:
        nodes["a_"]["faults"] = [{"type": "crash", "at": "5min", "lasts": "1min"}]
    together = dwellsim.run(home(nodes), out="together")
    monkeypatch.setattr(network, "plain_rule_nodes", lambda *_: {})
    apart = dwellsim.run(home(nodes), out="apart")
    assert len(rows(apart, "signals", "time")) > 30
    assert same_tables(together, apart)
    assert together.summary["nodes"] == apart.summary["nodes"]


def test_a_thousand_alike_nodes_each_log_their_own_samples():
    adc = {"type": "adc", "value": 7, "period": "3s"}
    run = dwellsim.run(home({"n": {"count": 1000, "models": {"adc": adc}}}))
    query = "SELECT count(*), count(DISTINCT (time, model, node)), sum(value) FROM signals"
    assert [column[0].as_py() for column in run.sql(query).columns] == [240_000, 240_000, 1_680_000]
