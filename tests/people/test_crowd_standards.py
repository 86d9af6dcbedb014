"""The verification cases of RiMEA 3.0 and of IMO MSC.1/Circ.1533, with their own limits."""

import math
from itertools import pairwise

import numpy as np
import pytest

import dwellsim
from tests.homes import one, seconds, simulate

MEN = "uniform(0.97, 1.62)"


def evacuate(rooms, doors, crowds, seed=0, **more):
    plan = {"rooms": {name: {"rect": rect} for name, rect in rooms.items()}, "doors": doors}
    scenario = {"plan": plan, "crowds": crowds, "until": {"empty": True}, "duration": "1h"}
    return simulate(scenario | more, seed=seed)


def exits(run):
    return seconds(run, "SELECT t(time) FROM positions WHERE away ORDER BY time")


def walk_40_m(**person):
    walker = {"count": 1, "in": [0.25, 0.75], "movement": "leave", **person}
    return exits(
        evacuate({"way": [0, 0, 40, 2]}, {"end": {"at": [40, 1], "width": 2}}, {"w": walker})
    )[0]


def test_rimea_1_one_person_takes_26_to_34_s_for_40_m():
    assert walk_40_m(speed=1.33) == pytest.approx(39.75 / 1.33, abs=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_imo_4_a_door_of_1_m_passes_at_most_1_33_people_a_second(seed):
    crowd = {"count": 100, "speed": MEN, "movement": "leave"}
    times = exits(
        evacuate({"room": [0, 0, 8, 5]}, {"d": {"at": [8, 2.5], "width": 1}}, {"p": crowd}, seed)
    )
    assert len(times) == 100
    assert 1.2 < 100 / (times[-1] - times[0]) <= 1.33


@pytest.mark.parametrize(("width", "y"), [(0.9, 2.5), (0.9, 2.25), (1.2, 2.25), (2, 2.5)])
def test_the_flow_follows_the_width_of_an_inner_door_wherever_the_tiles_fall(width, y):
    rooms = {"a": [0, 0, 10, 5], "b": [10, 0, 6, 5]}
    doors = {"d": {"at": [10, y], "width": width}, "out": {"at": [16, 2.5], "width": 5}}
    times = exits(evacuate(rooms, doors, {"p": {"count": 150, "in": "a", "movement": "leave"}}))
    assert 100 / (times[120] - times[20]) == pytest.approx(1.3 * width, rel=0.12)


def test_rimea_5_each_starts_at_their_own_time():
    crowd = {"count": 10, "speed": 1, "movement": "leave", "after": "uniform(10s, 100s)"}
    run = evacuate({"room": [0, 0, 8, 5]}, {"d": {"at": [0, 2.5], "width": 1}}, {"p": crowd})
    found = seconds(
        run,
        """SELECT t(start_time), min(t(b.time)) FROM activities
        JOIN positions a USING (agent) JOIN positions b USING (agent)
        WHERE t(a.time) = 0 AND ((a.x, a.y) != (b.x, b.y) OR b.away) GROUP BY ALL""",
    )
    assert len({round(start, 2) for start, _ in found}) == 10
    assert all(10 <= start <= 100 and start < moved <= start + 1 for start, moved in found)


def test_rimea_6_nobody_cuts_the_corner():
    corner = {"polygon": [[0, 10], [10, 10], [10, 0], [12, 0], [12, 12], [0, 12]]}
    plan = {"rooms": {"way": corner}, "doors": {"end": {"at": [11, 0], "width": 2}}}
    crowd = {"count": 20, "in": {"rect": [0, 10, 6, 2]}, "movement": "leave"}
    run = simulate({"plan": plan, "crowds": {"p": crowd}, "until": {"empty": True}})
    assert len(exits(run)) == 20
    assert one(run, "SELECT count(*) FROM positions WHERE x < 10.2 AND y < 10.2") == 0


@pytest.mark.parametrize(
    ("age", "speed"), [(20, 1.62), (30, 1.54), (40, 1.48), (50, 1.41), (60, 1.27), (70, 1.07)]
)
def test_rimea_7_speed_follows_age(age, speed):
    assert 39.75 / walk_40_m(age=age) == pytest.approx(speed, abs=0.005)


def test_imo_8_counterflow_lengthens_the_crossing_and_never_locks():
    rooms = {"west": [0, 0, 10, 10], "way": [10, 4, 10, 2], "east": [20, 0, 10, 10]}
    doors = {f"d{x}": {"at": [x, 5], "width": 2} for x in (10, 20)}

    def crossing(against, seed):
        crowds = {
            "a": {"count": 100, "in": {"rect": [0, 0, 3, 10]}, "to": "east"},
            "b": {"count": against, "in": {"rect": [27, 0, 3, 10]}, "to": "west"},
        }
        crowds = {name: crowd | {"movement": "go", "speed": MEN} for name, crowd in crowds.items()}
        run = evacuate(rooms, doors, crowds, seed, duration="10min")
        last = "SELECT count(*) FROM positions WHERE t(time) = 599 AND "
        assert one(run, last + "IF(agent LIKE 'a%', x > 20, x < 10)") == 100 + against
        return one(
            run,
            """SELECT max(arrival) FROM (SELECT min(t(time)) AS arrival FROM positions
            WHERE agent LIKE 'a%' AND x > 20 GROUP BY agent)""",
        )

    times = [
        np.mean([crossing(against, seed) for seed in range(3)]) for against in (0, 10, 50, 100)
    ]
    assert all(less < more for less, more in pairwise(times))


@pytest.mark.parametrize("seed", range(3))
def test_imo_9_the_hall_empties_in_170_to_230_s_and_takes_about_twice_that_with_two_exits(seed):
    four = exits(dwellsim.run("evacuation", seed=seed))
    two = exits(
        dwellsim.run("evacuation", seed=seed, settings={"exits": "[north_west, north_east]"})
    )
    assert len(four) == len(two) == 1000
    assert 170 <= four[-1] <= 230
    assert 1.5 <= two[-1] / four[-1] <= 2.5


def test_rimea_11_some_take_the_farther_exit_but_only_when_the_nearer_jams():
    def counts(people):
        doors = {"near": {"at": [22, 0], "width": 1}, "far": {"at": [28, 0], "width": 1}}
        crowd = {"count": people, "in": {"rect": [0, 0, 14, 20]}, "movement": "leave"}
        return evacuate({"hall": [0, 0, 30, 20]}, doors, {"p": crowd}).summary["crowds"]["p"][
            "exits"
        ]

    assert counts(5) == {"near": 5}
    jammed = counts(1000)
    assert jammed["near"] > jammed["far"] > 100


def test_rimea_12_the_jam_forms_at_the_first_narrowing_only():
    rooms = {"first": [0, 0, 10, 10], "way": [10, 4.5, 5, 1], "second": [15, 0, 10, 10]}
    doors = {f"d{x}": {"at": [x, 5], "width": 1} for x in (10, 15, 25)}
    run = evacuate(rooms, doors, {"p": {"count": 150, "in": "first", "movement": "leave"}})

    def density_before(x):
        near = f"NOT away AND x BETWEEN {x - 2} AND {x} AND y BETWEEN 4 AND 6"
        return (
            one(run, f"SELECT count(*) FROM positions WHERE {near} AND t(time) BETWEEN 20 AND 79")
            / 240
        )

    assert density_before(10) > 3
    assert density_before(25) < 1


@pytest.mark.parametrize(
    ("density", "juelich"), [(0.5, 1.34), (1.14, 1.20), (1.68, 0.96), (2.06, 0.66), (3.06, 0.34)]
)
def test_speed_falls_with_density_between_weidmann_and_the_juelich_experiments(density, juelich):
    crowd = {"count": round(density * 1200), "movement": "leave"}
    doors = {"end": {"at": [300, 2], "width": 4}}
    run = evacuate({"way": [0, 0, 300, 4]}, doors, {"p": crowd}, duration="41s")
    speed = one(
        run,
        """SELECT avg(b.x - a.x) / 30 FROM positions a JOIN positions b USING (agent)
        WHERE t(a.time) = 10 AND t(b.time) = 40 AND a.x BETWEEN 80 AND 200""",
    )
    weidmann = 1.34 * (1 - math.exp(-1.913 * (1 / density - 1 / 5.4)))
    assert min(weidmann, juelich) - 0.15 <= speed <= max(weidmann, juelich) + 0.15
