import pytest

import dwellsim
from tests.homes import seconds, simulate, write

PLUGIN = """
from dwellsim.simulators import SECOND, Simulation, SimulatorSpec, Walk

class Social(SimulatorSpec):
    def build(self, name, site, seed):
        return Steps()

class Steps(Simulation):
    next_time = 0

    def step(self, now):
        steps = {steps!r}
        self.next_time = min((s * SECOND for s in steps if s * SECOND > now), default=None)
        for person, to, end in steps.get(now / SECOND, ()):
            yield Walk(person, to, end and end * SECOND)
"""


def walked(steps, **more):
    """Ada starts at (0.25, 0.25) in a corridor, with a mat from 4 to 5 m."""
    scenario = {
        "duration": "100s",
        "plan": {"rooms": {"hall": {"rect": [0, 0, 200, 1]}}},
        "sensors": {
            "mat": {"type": "pressure", "rect": [4, 0, 1, 1]},
            "pir": {"type": "motion", "rect": [0, 0, 20, 1], "hold": "1s"},
        },
        "people": {"ada": {"at": [0.25, 0.25]}, "ben": {"at": [199, 0.5], "script": "wait(1);"}},
        "simulators": {"social": {"type": "social"}},
    }
    return simulate(scenario | more, plugins=[write("social.py", PLUGIN.format(steps=steps))])


def changes(run, sensor):
    return seconds(run, f"SELECT t(time) FROM readings WHERE sensor = '{sensor}' ORDER BY seq")


def test_a_mat_feels_a_walk_at_a_metre_a_second_when_distance_over_speed_says():
    there, stays, back = (
        ("ada", (10.25, 0.25), 10),
        ("ada", (10.25, 0.25), 30),
        ("ada", (0.25, 0.25), 40),
    )
    run = walked({0: [there, stays], 2: [back]})
    assert changes(run, "mat") == pytest.approx([3.75, 4.75, 35.25, 36.25], abs=0.13)
    assert changes(run, "pir") == pytest.approx([0, 11, 30, 41], abs=0.26)
    query = "SELECT t(time), x FROM positions WHERE agent = 'ada' ORDER BY time"
    assert seconds(run, query) == [(0, 0.25), (10, 10.25), (30, 10.25), (40, 0.25)]
    assert run.summary["people"]["ada"]["walked_m"] == 20


def test_someone_is_put_on_a_mat_taken_out_and_brought_back():
    run = walked(
        {5: [("ada", (4.5, 0.5), None)], 9: [("ada", None, None)], 20: [("ada", (4.5, 0.5, 0), 25)]}
    )
    assert changes(run, "mat") == pytest.approx([5, 9, 20], abs=1e-5)
    query = "SELECT round(t(time)), x, away FROM positions WHERE agent = 'ada' ORDER BY time"
    assert seconds(run, query) == [
        *[(0, 0.25, False), (5, 0.25, False), (5, 4.5, False)],
        *[(9, 4.5, True), (20, 4.5, False)],
    ]


def test_a_phone_loses_its_router_where_the_loss_of_the_log_distance_model_says():
    radios = {
        "router": {"type": "wifi", "hub": True, "at": [0.25, 0.25], "power": 16},
        "phone": {"type": "wifi", "carrier": "ada", "sensitivity": -82},
    }
    air = {"exponent": 3, "shadowing": 0, "fading": False}
    run = walked({0: [("ada", (100.25, 0.25), 100)]}, radios=radios, propagation=air)
    [lost] = seconds(run, "SELECT t(time) FROM links WHERE event = 'disconnected'")
    assert lost == pytest.approx(10 ** ((16 + 82 - 40.05) / 30) + 1.024, abs=0.5)  # ten beacons


@pytest.mark.parametrize(
    ("walk", "complaint"),
    [
        (("adda", (1, 0.5), 1), 'Did you mean "ada"'),
        (("ben", (1, 0.5), 1), "only people with no script"),
        (("ada", (1, 50), 1), "off the plan"),
        (("ada", (1,), 1), r"leads to \(x, y\)"),
        (("ada", (1, 0.5), -1), "sets out at 0 s, and cannot arrive at -1 s"),
    ],
)
def test_a_walk_that_makes_no_sense_names_its_simulator(walk, complaint):
    with pytest.raises(dwellsim.RunError, match=f'"social" failed at 0 s: .*{complaint}'):
        walked({0: [walk]})
