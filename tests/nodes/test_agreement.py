from collections import defaultdict

import pytest

import dwellsim
from dwellsim.devs import SECOND, Simulator
from dwellsim.scenario import World
from tests.devices.tables import TABLE_3, table_3
from tests.homes import rows, same_tables, spans, write


def polls(run, port="agreed"):
    """For each second, what each node output in it."""
    found = defaultdict(dict)
    for time, node, value in rows(run, "signals", "time", "node", "value", port=port):
        found[int(time)][node] = value
    return found


def zone(*values, faults=None, phases=(), listener=False, duration="10s", **base):
    nodes = {}
    for n, value in enumerate(values):
        models = {
            "adc": {"type": "adc", "value": value, "phase": phases[n] if phases else "0s"},
            "wrapper": {"type": "wrapper", "input": "adc", "quantity": "heat", "tolerance": 2},
            "base": {"type": "base", "input": "wrapper", **base},
        }
        nodes[f"n{n}"] = {"zone": "z", "models": models, "faults": (faults or {}).get(n, [])}
    if listener:
        nodes["ear"] = {"models": {"ear": {"type": "listener", "zone": "z", "quantity": "heat"}}}
    return write("zone.json", {"duration": duration, "nodes": nodes})


def test_all_of_table_3_with_each_quantity_fused_apart():
    run = dwellsim.run(table_3())
    twice = [row for row in TABLE_3 for _ in range(2)]
    for node in ("n1", "n2", "n3"):
        agreed = rows(run, "signals", "value", model=f"{node}.heat", port="agreed")
        assert agreed == pytest.approx([row[4] for row in twice], abs=5e-5)
    assert rows(run, "signals", "value", model="n1.co2", port="agreed") == [r[7] for r in twice]
    assert same_tables(dwellsim.run(run.path), run)


@pytest.mark.parametrize("tolerate", ["", 2])
def test_two_faulty_nodes_in_seven_do_not_move_the_agreed_value(tolerate):
    settings = {"healthy": 5, "faulty": 2, "tolerate": tolerate}
    run = dwellsim.run("agreement", duration="400s", settings=settings)
    agreed, undecided = polls(run), polls(run, "undecided")
    assert sorted([*agreed, *undecided]) == list(range(400))
    assert len(agreed) >= 0.98 * 400
    for by_node in agreed.values():
        values = [by_node[f"healthy{n}"] for n in range(1, 6)]
        assert max(values) - min(values) <= 0.05
        assert all(abs(value - 5) <= 1 for value in values)


def test_the_mean_is_dragged_away_by_the_same_two_nodes():
    settings = {"healthy": 5, "faulty": 2, "method": "mean"}
    run = dwellsim.run("agreement", duration="1s", settings=settings)
    assert polls(run)[0]["healthy1"] == pytest.approx((5 * 5 + 2 * 20) / 7, abs=0.4)


def test_agreement_goes_on_while_a_node_is_silent_and_it_joins_in_again():
    crash = {"type": "crash", "at": "2.2s", "lasts": "3.3s"}
    run = dwellsim.run(zone(20, 20.2, 20, faults={2: [crash]}))
    agreed = polls(run)
    assert [len(agreed[second]) for second in range(10)] == [3, 3, 2, 2, 2, 2, 3, 3, 3, 3]
    assert [agreed[second]["n0"] for second in (1, 4, 7)] == pytest.approx(
        [20.0714, 20.1, 20.0714], abs=1e-4
    )
    assert spans(run, "incidents") == [("crash", 2.2, 5.5)]


def test_with_too_few_nodes_left_there_is_no_value_and_the_node_says_so():
    crash = [{"type": "crash", "at": "2s"}]
    run = dwellsim.run(zone(20, 20, 20, faults={1: crash, 2: crash}, duration="4s"))
    assert sorted(polls(run)) == [0, 1]
    assert rows(run, "signals", "text", port="undecided") == ["too few agree"] * 2


@pytest.mark.parametrize("size", [-50, -3.9, 1, 3.9, 10, 1e12])
def test_a_liar_never_drags_the_value_out_of_what_the_honest_nodes_allow(size):
    run = dwellsim.run(zone(20, 20, 20, faults={0: [{"type": "lie", "size": size}]}, listener=True))
    heard = rows(run, "signals", "value", model="ear.ear")
    honest = [poll[node] for poll in polls(run).values() for node in ("n1", "n2")]
    assert (len(heard), len(honest)) == (10, 20)
    assert all(abs(value - 20) <= (2 if abs(size) < 4 else 0) for value in heard + honest)


def test_a_stuck_node_is_shut_out_once_its_interval_leaves_the_others():
    settings = {"nodes.n3.faults": "[{type: stick, at: 1.9s}]"}
    agreed = polls(dwellsim.run(table_3(), settings=settings))
    assert agreed[28]["n1"] == pytest.approx(25.15)  # of 25.2 and 25.1 alone


def test_nodes_that_poll_out_of_phase_agree_once_a_period():
    run = dwellsim.run(zone(20, 20.2, 20, phases=["0s", "370ms", "810ms"], duration="30s"))
    late = [row for row in rows(run, "signals", "time", "value", port="agreed") if row[0] >= 5]
    assert [value for _, value in late] == pytest.approx([20.0714] * 3 * 25, abs=1e-4)


def test_zones_do_not_hear_one_another():
    settings = {f"nodes.n{n}.zone": "other" for n in (3, 4, 5)}
    agreed = polls(dwellsim.run(zone(20, 20, 20, 21, 21, 21), settings=settings))
    assert agreed[0] == {"n0": 20, "n1": 20, "n2": 20, "n3": 21, "n4": 21, "n5": 21}


def test_nonsense_on_a_zones_topic_changes_nothing():
    junk = ["", "x", "[1]", '{"node": [], "round": 0}', '{"node": "n1", "quantity": "heat"}']
    junk += ['{"node": "n9", "quantity": "heat", "round": 0, "low": 0, "high": 99}']
    junk += ['{"node": "n1", "quantity": "heat", "round": 99999999, "low": NaN}']
    topics = ["{base}/zones/z", "{base}/zones/z/heat"]
    sent = [{"at": "1.02s", "topic": t, "payload": text} for text in junk for t in topics]
    run = dwellsim.run(zone(20, 20, 20, listener=True), settings={"mqtt.send": sent})
    assert rows(run, "signals", "value", model="ear.ear") == [20] * 10


def test_a_copy_runs_ahead_to_the_same_signals_and_with_a_new_seed_to_others():
    def ahead(simulator):
        batches = []
        simulator.writer = batches.append
        simulator.run(5 * SECOND)
        return [value for batch in batches for value in batch.columns["value"].tolist()]

    simulator = Simulator(World(dwellsim.load("agreement"), 0))
    simulator.run(2 * SECOND + 120_000)
    same, other = ahead(simulator.copy()), ahead(simulator.copy(seed=1))
    assert len(other) == len(same) > 100
    assert other != same == ahead(simulator)


def test_a_listener_is_not_moved_by_a_liar_that_speaks_early_or_is_one_of_two_left():
    lie = '{"node": "n0", "value": 1000}'
    early = [
        {"at": f"{n}.{ms}s", "topic": "{base}/zones/z/heat", "payload": lie}
        for n, ms in enumerate(range(1675, 1685))
    ]
    run = dwellsim.run(zone(20, 20, 20, listener=True), settings={"mqtt.send": early})
    assert rows(run, "signals", "value", model="ear.ear") == [20] * 10
    faults = {
        0: [{"type": "lie", "size": 1000, "at": "3.3s"}],
        1: [{"type": "crash", "at": "3.3s"}],
    }
    run = dwellsim.run(zone(20, 20, 20, listener=True, faults=faults))
    assert set(rows(run, "signals", "value", model="ear.ear")) == {20}
