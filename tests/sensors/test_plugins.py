import pytest

import dwellsim
from dwellsim.scenario.schema import json_schema
from tests.homes import corridor, problems, rows, tiles, write

PLUGIN = '''\
from dwellsim.sensors import PeriodicSensor


class HeadCountSensor(PeriodicSensor):
    """Counts heads."""

    properties = {"heads": "people in its area", "state": "FULL or FREE"}
    seats: int = 1

    def read(self, samples):
        full = samples.people >= self.seats
        return {"heads": samples.people, "state": ["FULL" if f else "FREE" for f in full]}
'''
SENSORS = {"count": {"type": "head_count", "tiles": tiles(2, 3), "period": "2s"}}


def test_a_kind_from_a_file_runs_and_joins_the_schema():
    plugin = write("my kinds.py", PLUGIN)
    run = dwellsim.run(corridor("goto(4, 0);", SENSORS), plugins=[plugin])
    assert rows(run, "readings", "value", property="heads") == [0, 1, 0]
    assert rows(run, "readings", "text", property="state") == ["FREE", "FULL", "FREE"]
    assert "seats" in json_schema([plugin])["$defs"]["HeadCountSensor"]["properties"]


def test_a_kind_is_known_only_where_its_file_is_given():
    dwellsim.load(corridor("wait(1);", SENSORS), plugins=[write("kinds.py", PLUGIN)])
    (message,) = problems("corridor.json")
    assert 'there is no sensor type named "head_count"' in message


@pytest.mark.parametrize("target", ["heads", "heads:HeadCountSensor"])
def test_a_kind_from_an_installed_package_is_found_by_its_entry_point(monkeypatch, target):
    write("site/heads.py", PLUGIN)
    write("site/heads-1.0.dist-info/METADATA", "Name: heads\nVersion: 1.0\n")
    write("site/heads-1.0.dist-info/entry_points.txt", f"[dwellsim.sensors]\nheads = {target}\n")
    monkeypatch.syspath_prepend("site")
    assert dwellsim.run(corridor("wait(4);", SENSORS)).summary["sensors"] == {"count": 3}


def test_a_kind_sets_its_own_default_period():
    plugin = write(
        "kinds.py", "from dwellsim.sensors import Period\n" + PLUGIN + '    period: Period = "3s"'
    )
    scenario = corridor("wait(7);", {"count": {"type": "head_count"}})
    assert rows(dwellsim.run(scenario, plugins=plugin), "readings", "time", property="heads") == [
        0,
        3,
        6,
    ]


def test_an_active_kind_that_returns_its_state_is_told_so():
    code = "from dwellsim.sensors.linac import Toilet\nclass Loo(Toilet):\n"
    code += "    def obey(self, state, command, seconds): return {}"
    scenario = corridor("interact(s, FLUSH);", {"s": {"type": "loo", "tiles": tiles(0)}})
    with pytest.raises(dwellsim.RunError, match="must change `state` in place"):
        dwellsim.run(scenario, plugins=[write("kinds.py", code)])


def test_a_kinds_own_settings_are_checked():
    scenario = corridor("wait(1);", {"count": SENSORS["count"] | {"seets": 3}})
    (message,) = problems(scenario, plugins=[write("kinds.py", PLUGIN)])
    assert message.endswith('there is no key named "seets". Did you mean "seats"?')


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x = 1\ndef (", "kinds.py:2: this plug-in fails to load: SyntaxError"),
        ("x = 1\nimport nothing_such", "kinds.py:2: this plug-in fails to load: ModuleNotFound"),
        (PLUGIN.replace("seats: int = 1", "period: float = 10"), "kinds.py:4: this plug-in fails"),
        ("x = 1", "kinds.py: this plug-in defines no kind of sensor, model or simulator."),
    ],
)
def test_a_plugin_that_cannot_load_says_where(text, expected):
    (message,) = problems(corridor("wait(1);"), plugins=[write("kinds.py", text)])
    assert message.startswith(expected)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("self.seats", "self.chairs", r'kinds\.py:11: the sensor "count", .*chairs'),
        ('"heads": samples', '"head": samples', r"it gave \['head', 'state'\]"),
        ('"heads": samples.people', '"heads": [1, 2]', 'the sensor "count"'),
    ],
)
def test_a_fault_in_a_kind_names_the_sensor_and_leaves_a_run_that_opens(old, new, expected):
    plugin = write("kinds.py", PLUGIN.replace(old, new))
    with pytest.raises(dwellsim.RunError, match=expected):
        dwellsim.run(corridor("wait(9);", SENSORS), plugins=[plugin], out="run")
    assert not dwellsim.open_run("run").complete
