"""Thread and Zigbee as they run: hops, healing, polls and batteries."""

import pytest

import dwellsim
from dwellsim.radio.coverage import coverage
from dwellsim.radio.layer import RadioLayer
from tests.homes import HOME, all_rows, flat, one, problems, seconds, simulate, write

#: With this, the margin is 60 - 40 log10(metres): 23 dB at 8.4 m, 8 dB at 20 m, none at 32 m.
CALM = {"exponent": 4, "shadowing": 0, "obstructed_shadowing": 0, "fading": False}
ARRIVED = "avg((received IS NOT NULL)::INT)"
BOTH = pytest.mark.parametrize("kind", ["thread", "zigbee"])


def mesh(kind, duration="10min", **radios):
    own = {name: {"type": kind, **radio} for name, radio in radios.items()}
    return {"duration": duration, "propagation": CALM, "radios": own}


def at(x, y=0, every=None, **more):
    return {"at": [x, y], **({"send": {"every": every}} if every else {}), **more}


def diamond(kind, every=None, **first):
    """The leaf reaches the hub through `a`, or else through `b`."""
    routers = {"a": at(20, **first), "b": at(20, 9)}
    return mesh(kind, hub=at(0, hub=True), **routers, leaf=at(40, every=every))


def hops_of(run, radio):
    return seconds(run, f"SELECT t(time), next_hop FROM routes WHERE radio = '{radio}' ORDER BY 1")


@pytest.mark.parametrize(("kind", "far"), [("thread", 1), ("zigbee", 1), ("802.15.4", 0)])
def test_a_line_of_concrete_rooms_is_served_by_a_mesh_and_not_by_a_star(kind, far):
    rooms = {f"r{n}": {"rect": [8 * n, 0, 8, 4], "material": "concrete"} for n in range(5)}
    radios = {
        f"n{n}": {"type": kind, "at": f"r{n}", "send": {"every": "1min"}} for n in (1, 2, 3, 4)
    }
    radios["hub"] = {"type": kind, "hub": True, "at": "r0"}
    run = simulate({"duration": "1h", "plan": {"rooms": rooms}, "radios": radios})
    shares = seconds(run, f"SELECT {ARRIVED} FROM packets GROUP BY source ORDER BY source")
    assert min(shares) == pytest.approx(far, abs=0.05)


def test_each_hop_takes_the_time_of_its_frame_and_its_acknowledgement():
    line = {f"n{n}": at(20 * n) for n in (1, 2)}
    run = simulate(mesh("zigbee", hub=at(0, hub=True), **line, n3=at(60, every="1s")))
    hop_us = 3.5 * 320 + 128 + 192 + 32 * (20 + 51)  # back-off, listening, turnaround and frame
    expected_ms = (3 * hop_us + 2 * (192 + 32 * 11)) / 1000 + 1
    query = (
        "SELECT any_value(target), min(hops), max(tries), avg(t(received) - t(time)) FROM packets"
    )
    assert one(run, query) == ("hub", 3, 3, pytest.approx(expected_ms / 1000, rel=0.02))
    routes = seconds(run, "SELECT radio, next_hop, role, cost, hops FROM routes ORDER BY 1")
    assert routes[1:] == [("n2", "n1", "router", 4, 2), ("n3", "n2", "router", 6, 3)]


@pytest.mark.parametrize(("kind", "timeout", "rejoin"), [("thread", 100, 32), ("zigbee", 45, 15)])
def test_a_quiet_mesh_heals_after_its_timeout_and_again_when_the_router_is_back(
    kind, timeout, rejoin
):
    run = simulate(diamond(kind, outages=[{"at": "60s", "lasts": "200s"}]))
    assert hops_of(run, "leaf") == [(0, "a"), (60 + timeout, "b"), (260 + rejoin, "a")]
    assert hops_of(run, "a") == [(0, "hub"), (60, None), (260 + rejoin, "hub")]


@pytest.mark.parametrize(("kind", "frames"), [("thread", 4), ("zigbee", 3)])
def test_a_busy_mesh_heals_once_it_has_lost_a_few_frames(kind, frames):
    run = simulate(diamond(kind, "2s", outages=[{"at": "60s"}]))
    assert frames <= one(run, "SELECT count(*) - count(received) FROM packets") <= frames + 1
    assert 60 < hops_of(run, "leaf")[1][0] < 70


def test_a_router_on_a_battery_listens_until_it_is_flat_and_is_then_routed_round():
    run = simulate(diamond("zigbee", "10s", role="router", battery=1))
    flat = one(run, "SELECT t(start_time) FROM incidents WHERE kind = 'flat_battery'")
    assert flat == pytest.approx(3600 / 18.8, rel=0.01)
    assert [via for _, via in hops_of(run, "leaf")] == ["a", "b"]


@pytest.mark.parametrize(("kind", "later"), [("thread", ("east", 1)), ("zigbee", (None, 0))])
def test_a_second_hub_takes_over_in_thread_and_not_in_zigbee(kind, later):
    hubs = {"west": at(0, hub=True, outages=[{"at": "60s"}]), "east": at(42, hub=True, channel=20)}
    run = simulate(mesh(kind, **hubs, router=at(20), leaf=at(20, 20, "5s", battery=100)))
    query = f"SELECT target, {ARRIVED} FROM packets WHERE t(time) {{}} GROUP BY 1"
    assert one(run, query.format("< 59")) == ("west", 1)
    assert one(run, query.format("BETWEEN 170 AND 599")) == later


def test_zigbee_radios_wait_for_their_own_coordinator_though_another_is_in_range():
    west = at(0, hub=True, outages=[{"at": "60s", "lasts": "200s"}])
    stations = {"router": at(10, every="5s"), "leaf": at(8, 5, "5s", battery=100)}
    run = simulate(mesh("zigbee", west=west, east=at(22, hub=True), **stations))
    query = f"SELECT {ARRIVED} FROM packets WHERE t(time) BETWEEN {{}} GROUP BY source"
    assert seconds(run, query.format("61 AND 259")) == [0, 0]
    assert seconds(run, query.format("300 AND 590")) == [1, 1]
    assert one(run, "SELECT count(*) FROM packets WHERE target = 'east'") == 0
    cuts = seconds(run, "SELECT router, cuts_off FROM critical_routers ORDER BY ALL")
    assert cuts == [("west", "leaf"), ("west", "router")]


@pytest.mark.parametrize(
    ("kind", "poll_bytes", "header_bytes"), [("thread", 28, 42), ("zigbee", 18, 51)]
)
def test_batteries_drain_as_worked_out_by_hand(kind, poll_bytes, header_bytes):
    currents = {"capacity": 100, "sending": 30, "receiving": 10, "idle": 0.001}
    leaf = at(40, every="10s", battery=currents, poll="2s")
    router = at(20, role="router", battery=currents | {"receiving": 0.1})
    run = simulate(mesh(kind, "1h", hub=at(0, hub=True), router=router, leaf=leaf))
    used = dict(seconds(run, "SELECT device, charge_used_mah * 3600 FROM devices WHERE NOT hub"))
    data_s, poll_s, ack_s = (32e-6 * size for size in (20 + header_bytes, poll_bytes, 11))
    listening_s = (360 + 1800) * (128e-6 + 864e-6)  # before each frame, and for its answer
    leaf_mas = 30 * (360 * data_s + 1800 * poll_s) + 10 * listening_s + 0.001 * 3600
    router_mas = 0.1 * 3600 + 30 * (360 * data_s + (360 + 1800) * ack_s)
    assert used == pytest.approx({"leaf": leaf_mas, "router": router_mas}, rel=0.01)


def pager(kind, **more):
    scenario = mesh(kind, "5min", hub=at(0, hub=True), router=at(20))
    scenario["radios"]["pager"] = {"type": kind, "carrier": "ada", **more}
    return scenario | {
        "plan": {"rooms": {"hall": {"rect": [0, 0, 42, 2]}}},
        "people": {"ada": {"at": [40, 1]}},
        "alerts": {"call": {"at": "100s", "to": "pager"}},
    }


def test_an_alert_waits_for_the_poll_of_a_sleepy_radio_and_not_for_one_that_listens():
    query = "SELECT t(received) - 100, hops FROM packets ORDER BY time LIMIT 1"
    assert one(simulate(pager("thread")), query) == (pytest.approx(0.025, abs=0.015), 2)
    waits = [one(simulate(pager("thread", battery=200), seed=n), query)[0] for n in range(6)]
    assert 0 < min(waits) < 15 < max(waits) < 30.4


def test_a_zigbee_parent_keeps_a_packet_for_under_eight_seconds():
    run = simulate(pager("zigbee", battery=200, poll="60s"))
    query = "SELECT max(t(received) - t(time)), count(*) - count(received) FROM packets"
    longest, lost = one(run, query)
    assert 5 < longest < 7.8
    assert lost > 0


def walk(kind):
    routers = {f"r{n}": at(17 * n) for n in (1, 2, 3, 4)}
    scenario = mesh(kind, "4min", hub=at(0, hub=True), **routers)
    scenario["radios"]["r2"]["outages"] = [{"at": "130s", "lasts": "20s"}]
    badge = {"type": kind, "carrier": "ada", "battery": 200, "send": {"every": "1s"}}
    scenario["radios"]["badge"] = badge
    return scenario | {
        "propagation": CALM | {"fading": True},
        "plan": {
            "rooms": {"hall": {"rect": [0, 0, 80, 2]}, "end": {"rect": [80, 0, 2, 2]}},
            "doors": {"d": {"at": [80, 1]}},
        },
        "people": {"ada": {"at": [1, 1], "speed": 1, "script": "goto(end); wait(200);"}},
        "alerts": {"call": {"at": "100s", "to": "badge"}},
    }


@BOTH
def test_a_carried_radio_changes_parent_as_it_goes(kind):
    run = simulate(walk(kind))
    parents = [via for time, via in hops_of(run, "badge") if time < 130]
    assert parents[0] == "hub"
    assert parents[-1] == "r4"
    assert one(run, f"SELECT {ARRIVED} FROM packets WHERE t(time) < 130") > 0.6


@BOTH
def test_the_rows_do_not_depend_on_the_steps_and_a_copy_goes_on_alike(kind):
    whole = simulate(walk(kind))
    with dwellsim.start("scenario.json") as live:
        for _ in range(20):
            live.advance("7.001s")
        ahead = live.copy()
        ahead.advance("99s")  # which must not disturb the original
        live.advance("100s")
        stepped = live.finish()
    assert all_rows(stepped) == all_rows(whole)


def test_a_router_routes_round_a_door_that_has_been_shut():
    rooms = {"a": {"rect": [0, 0, 15, 12]}, "b": {"rect": [15, 0, 15, 12]}}
    door = {"at": [15, 1], "material": "metal", "open": True}
    scenario = mesh("zigbee", hub=at(10, 1, hub=True), r=at(14, 9), leaf=at(20, 1, "1s"))
    script = "wait(60); close(d); wait(200); open(d); wait(400);"
    people = {"ada": {"at": [14, 1], "script": script}}
    run = simulate(scenario | {"plan": {"rooms": rooms, "doors": {"d": door}}, "people": people})
    assert [via for _, via in hops_of(run, "leaf")] == ["hub", "r", "hub"]
    assert one(run, f"SELECT {ARRIVED} FROM packets") > 0.98


def test_critical_routers_are_those_with_no_way_round():
    scenario = diamond("zigbee")
    scenario["radios"]["far"] = {"type": "zigbee", **at(60, battery=100)}
    cuts = seconds(simulate(scenario), "FROM critical_routers ORDER BY ALL")
    behind_hub = [("hub", True, name) for name in ("a", "b", "far", "leaf")]
    assert cuts == [*behind_hub, ("leaf", False, "far")]


@pytest.mark.parametrize(
    ("radio", "message"),
    [
        ({"type": "802.15.4", "at": [1, 1], "role": "router"}, "takes no role"),
        ({"type": "thread", "at": [1, 1], "poll": "5s"}, "only a sleepy or carried radio polls"),
        ({"type": "thread", "at": [1, 1], "battery": 9, "children": 3}, "Add role: router"),
        ({"type": "thread", "carrier": "ada", "role": "router"}, "cannot be a router"),
    ],
)
def test_keys_that_do_not_suit_a_role_are_refused(radio, message):
    scenario = pager("thread")
    scenario["radios"]["odd"] = radio
    assert message in "\n".join(problems(write("bad.json", scenario)))


def test_the_report_names_radios_with_no_route_and_critical_routers():
    scenario = pager("zigbee")
    scenario["radios"] |= {
        "leaf": {"type": "zigbee", **at(40)},
        "far": {"type": "zigbee", **at(99)},
    }
    page = simulate(scenario).report().read_text(encoding="utf-8")
    assert "1 radio ended the run off or with no route: far." in page
    assert "There is no way round router." in page
    assert "2 of 3 fixed stations had a route, of up to 2 hops" in page


@BOTH
def test_sleepy_sensors_give_the_same_rows_whoever_listens(kind):
    more = f"""
radios:
  hub: {{type: {kind}, hub: true, at: [60, 1]}}
  relay: {{type: {kind}, at: [30, 1], outages: [{{every: 5min, lasts: 1min}}]}}
  spare: {{type: {kind}, at: [30, 9]}}
  mote: {{type: {kind}, sensors: all, battery: 200}}
propagation: {{exponent: 3.3, shadowing: 0, obstructed_shadowing: 0}}
"""
    home = flat(
        "repeat(20) { goto(bath); use(shower) { wait(20); } goto(bed); wait(30); }", HOME + more
    )
    quiet = dwellsim.run(home)
    assert one(quiet, "SELECT max(hops) FROM packets") >= 2
    assert all_rows(dwellsim.run(home, on_reading=lambda _: None)) == all_rows(quiet)


def test_a_plug_in_keeps_its_table_routes_unless_there_is_a_mesh():
    text = (
        "from dwellsim.messages.tables import Table\nfrom dwellsim.world.layer import Layer\n"
        "class Own(Layer):\n    tables = (Table('routes', stops=int),)\n"
    )
    plugins = [write("own.py", text)]
    star = simulate(mesh("802.15.4", hub=at(0, hub=True)), plugins=plugins)
    assert star.routes.column_names == ["stops"]
    found = problems(write("mesh.json", diamond("thread")), plugins=plugins)
    assert "Rename the plug-in's" in "\n".join(found)


def test_the_studios_coverage_of_a_hub_counts_the_routers_that_have_a_route():
    def weakest(router_x):
        scenario = pager("zigbee")
        scenario["radios"]["router"]["at"] = [router_x, 0]
        loaded = dwellsim.load(scenario)
        cells = coverage(loaded.layer(RadioLayer).radios, loaded.plan, ["hub"])["floors"][0]
        return min(cells)

    # The hall ends 42 m from the hub, and 22 m from the nearer router.
    assert (weakest(20), weakest(40)) == pytest.approx((-94, -105), abs=1)


def test_readings_that_a_crowd_sets_off_are_spread_over_each_second():
    rooms = {f"r{n}": {"rect": [3 * n, 0, 3, 3]} for n in range(20)}
    crowds = {f"{name}_pair": {"count": 2, "in": name, "movement": "stand"} for name in rooms}
    sensors = {"motion": {"type": "motion", "rooms": "all"}}
    plan = {"rooms": rooms}
    run = simulate({"duration": "10min", "plan": plan, "crowds": crowds, "sensors": sensors})
    tenths = seconds(run, "SELECT count(*) FROM readings GROUP BY floor(t(time) % 1 * 10)")
    assert len(tenths) == 10 and max(tenths) < 0.2 * sum(tenths)
