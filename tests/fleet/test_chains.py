"""Expected values follow from the means of the two chains, as a renewal process."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dwellsim
from dwellsim.devs import HOUR, Simulator
from dwellsim.runs.tables import to_arrow
from dwellsim.scenario import World
from tests.fleets import BUSY, fleet
from tests.homes import all_rows, one, problems, seconds, simulate, write

THING_CYCLE_S = 500 + 200 + 0.1 * 200 + 0.1 * 0.2 * 200
SENSOR_CYCLE_S = 60 + 0.01 * (200 + 1000)


@pytest.fixture(scope="module")
def day(tmp_path_factory):
    return dwellsim.run("bicing", out=tmp_path_factory.mktemp("day"))


def test_each_event_comes_at_its_analytic_rate(day):
    trips, samples = 6000 * 86_400 / THING_CYCLE_S, 6000 * 86_400 / SENSOR_CYCLE_S
    counted = dict(
        seconds(
            day,
            """SELECT event, count(*) FROM things WHERE t(time) > 0 AND event != 'refusal'
        GROUP BY 1""",
        )
    )
    expected = {"arrival": 1, "departure": 1, "disconnection": 0.1, "reconnection": 0.02}
    expected = {event: share * trips for event, share in expected.items()}
    assert counted == pytest.approx(
        expected | dict.fromkeys(("failure", "repair"), 0.01 * samples), rel=0.02
    )
    assert one(day, "SELECT count(*) FROM readings") == pytest.approx(samples, rel=0.02)


def test_each_state_has_its_analytic_share_of_the_time(day):
    spent = dict(
        seconds(
            day,
            """SELECT state, sum(lasts) / 6000 / 86400 FROM (SELECT state,
        coalesce(lead(t(time)) OVER (PARTITION BY thing, sensor ORDER BY time), 86400)
        - t(time) AS lasts
        FROM things) WHERE state != 'active' GROUP BY 1""",
        )
    )
    shares = {"stationary": 500, "moving": 204, "offline": 20}
    expected = {state: share / THING_CYCLE_S for state, share in shares.items()}
    assert spent == pytest.approx(expected | {"impaired": 10 / SENSOR_CYCLE_S}, rel=0.02)


def test_an_offline_things_readings_arrive_when_it_is_back(day):
    wrong, late = one(
        day,
        """WITH spells AS (SELECT thing || '.availability' AS sensor, time, state,
            min(time) FILTER (state != 'offline') OVER (PARTITION BY thing ORDER BY time
                ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS back
        FROM things WHERE sensor IS NULL AND thing LIKE 'bike1_')
        SELECT count(*) FILTER (received IS DISTINCT FROM IF(state = 'offline', back, r.time)),
            count(*) FILTER (state = 'offline')
        FROM (FROM readings WHERE sensor LIKE 'bike1_.%') r ASOF
        JOIN spells USING (sensor, time)""",
    )
    assert wrong == 0 and late > 100


@settings(max_examples=12)
@given(
    st.integers(0, 99),
    st.integers(1, 12),
    st.sampled_from([{}, {"speed": 30}, {"movement": "near"}]),
)
def test_no_subspace_exceeds_its_seats_and_no_thing_is_lost(seed, count, how):
    run = simulate(
        fleet(
            "3h",
            {"dock": {"count": 4, "seats": 3}},
            t={"count": count, "stay": "exponential(15min)", **how},
        ),
        seed=seed,
    )
    most, least = one(
        run,
        """SELECT max(held), min(held) FROM (SELECT sum(IF(event = 'arrival', 1, -1))
        OVER (PARTITION BY space ORDER BY time)::INT AS held FROM things
        WHERE event IN ('arrival', 'departure'))""",
    )
    assert 0 <= least <= most <= 3
    for events in seconds(
        run,
        """SELECT list(event ORDER BY time) FROM things
        WHERE event IN ('arrival', 'departure') GROUP BY thing""",
    ):
        assert events == (["arrival", "departure"] * len(events))[: len(events)] and len(events) > 3
    assert one(run, "SELECT count(*) FROM things WHERE t(time) = 0") == count


def test_a_weibull_time_to_repair_has_its_mean_and_median():
    sensor = {"failure": 1, "period": "1s", "fails_after": "1s", "repair": "weibull(100s, 0.7)"}
    run = simulate(fleet("2h", t={"count": 9000, "movement": "still", "sensors": {"s": sensor}}))
    mean, median = one(
        run,
        """SELECT avg(lasts), median(lasts) FROM (SELECT event, t(time) AS at,
        lead(t(time)) OVER (PARTITION BY sensor ORDER BY time) - t(time) AS lasts FROM things)
        WHERE event = 'failure' AND "at" < 4000""",
    )
    assert (mean, median) == pytest.approx(
        (100 * math.gamma(1 + 1 / 0.7), 100 * math.log(2) ** (1 / 0.7)), rel=0.015
    )


def test_things_appear_at_their_rate_and_retire_with_their_sensors():
    thing = {
        "arrivals": {"count": 5000, "every": "exponential(2s)"},
        "lifetime": "10min",
        "sensors": {"s": {}},
    }
    run = simulate(fleet(t=thing))
    assert one(
        run, "SELECT count(*) FROM things WHERE event = 'appearance' AND sensor IS NULL"
    ) == pytest.approx(1800, rel=0.06)
    lives = """(SELECT thing, min(t(time)) AS born, min(t(time))
        FILTER (event = 'retirement') AS gone,
        max(t(time)) AS last FROM things GROUP BY thing)"""
    assert one(
        run, f"SELECT round(min(gone - born), 6), count(*) FILTER (last > gone) FROM {lives}"
    ) == (600, 0)
    outside = f"""SELECT count(*) FROM readings JOIN {lives} ON sensor = thing || '.s'
        WHERE t(time) NOT BETWEEN born AND gone"""
    assert one(run, outside) == 0


@pytest.mark.parametrize(("key", "things"), [("things", 30), ("sensors", 15)])
def test_a_run_stops_at_a_number_of_things_or_sensors(key, things):
    thing = {"count": 10, "arrivals": {"count": 99, "every": "1min"}, "sensors": {"a": {}, "b": {}}}
    run = simulate(fleet("1d", t=thing) | {"until": {key: 30}})
    assert (run.summary["ended_by"], round(run.summary["simulated_s"])) == (key, 60 * (things - 10))
    assert one(run, "SELECT count(DISTINCT thing) FROM things") == things


def test_a_thing_behind_a_gateway_is_offline_whenever_that_is():
    run = simulate(BUSY)
    states = seconds(
        run,
        """SELECT DISTINCT g.state, r.received = r.time FROM (FROM readings
        WHERE sensor LIKE 'tag%') r
        ASOF JOIN (FROM things WHERE thing = 'relay') g USING (time)""",
    )
    assert (
        ("offline", False) in states
        and ("offline", True) not in states
        and ("stationary", True) in states
    )


@settings(max_examples=8)
@given(st.lists(st.integers(0, 2 * HOUR), max_size=20), st.integers(0, 99))
def test_it_does_not_matter_how_time_is_cut_up_or_whether_a_copy_goes_on(cuts, seed):
    scenario = dwellsim.load(write("s.json", BUSY))

    def rows(pauses):
        found, simulator = [], Simulator(World(scenario, seed))
        for pause in (*sorted(pauses), 2 * HOUR):
            simulator.writer = found.append
            simulator.run(pause)
            simulator = simulator.copy()
        simulator.writer = found.append
        simulator.top.finish(2 * HOUR)
        return sorted(
            str(row) for each in found for row in to_arrow(each, scenario.spec.start).to_pylist()
        )

    assert rows(cuts) == rows([])


def test_a_further_sensor_moves_nothing_and_the_saved_scenario_runs_alike():
    plain, more = (
        simulate(fleet(t={"count": 9, "sensors": s})) for s in ({"a": {}}, {"b": {}, "a": {}})
    )
    for query in (
        "FROM things WHERE sensor IS NULL ORDER BY ALL",
        "FROM readings WHERE sensor LIKE '%a' ORDER BY ALL",
    ):
        assert seconds(plain, query) == seconds(more, query)
    busy = simulate(BUSY)
    assert all_rows(dwellsim.run(busy.path)) == all_rows(busy)


def test_actions_by_mqtt_are_obeyed():
    orders = [
        ("10s", "depart"),
        ("100s", "disconnect"),
        ("130s", "reconnect"),
        ("200s", "retire"),
        ("5s", "fly"),
    ]
    sent = [{"at": at, "topic": "{base}/things/t/set", "payload": action} for at, action in orders]
    run = simulate(
        fleet(t={"stay": "1d", "leg": "20s", "disconnect": 0}) | {"mqtt": {"send": sent}}
    )
    assert seconds(run, "SELECT round(t(time)), event FROM things ORDER BY time") == [
        *((0, "arrival"), (10, "departure"), (30, "arrival")),
        *((100, "disconnection"), (130, "reconnection"), (200, "retirement")),
    ]
    assert run.summary["ignored"] == 1


@pytest.mark.parametrize(
    ("thing", "complaint"),
    [
        ({"count": 11}, "11 things do not fit: their subspaces have 10 seats"),
        ({"count": 5, "arrivals": {"count": 6, "every": "1s"}}, "11 things do not fit"),
        ({"disconnect": 1.5}, "less than or equal to 1"),
        ({"sensors": {"s": {"failure": -0.1}}}, "greater than or equal to 0"),
        ({"sensors": {"s": {"distribution": "binomial(3, 1.2)"}}}, "a chance is from 0 to 1"),
        ({"sensors": {"s": {"distribution": "gauss(0, 1)"}}}, 'no distribution named "gauss"'),
        ({"sensors": {"s": {"distribution": "normal(0, 1)", "min": 50}}}, "gives nothing"),
        ({"sensors": {"s": {"fuses": "other"}}}, "no sensor to fuse"),
        ({"sensors": {"s": {"fit": "../secret.csv"}}}, "outside the scenario's folder"),
        ({"in": "duck"}, 'Did you mean "dock"?'),
        ({"name": "{color}"}, 'Did you mean "colour"?'),
        ({"through": "t"}, "no gateway of its own"),
        ({"retry": "0s"}, "retry must be at least 1s"),
        ({"movement": "route"}, "name its routes"),
        ({"stay": "0s", "leg": "0s"}, "stay plus leg must be at least 1s"),
        ({"sensors": {"s": {"distribution": "poisson(3)", "daily": {"amplitude": 1}}}}, "counts"),
    ],
)
def test_a_faulty_fleet_is_refused_with_its_cause(thing, complaint):
    [line] = problems(write("s.json", fleet("1h", {"dock": {"count": 5, "seats": 2}}, t=thing)))
    assert complaint in line


def test_a_fleet_past_the_limit_of_events_is_refused():
    [line] = problems(
        write("s.json", fleet(t={"count": 20_000, "sensors": {"s": {"period": "1ms"}}}))
    )
    assert "the limit is 10,000,000" in line
