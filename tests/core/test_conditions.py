"""Scripts, end conditions, alerts, expectations and rules all decide a condition alike."""

import pytest

from dwellsim.core.conditions import ValueRange, ValueTest, parse_comparison
from tests.homes import one, problems, simulate, write

KEYS = {"==": "is", "!=": "is_not", ">": "above", ">=": "at_least", "<": "below", "<=": "at_most"}


@pytest.mark.parametrize(
    ("operator", "wanted", "passing", "failing"),
    [
        ("==", "on", ["ON", "Open", "ALARM", 1, True], ["OFF", 0, 2, "ECO", None]),
        ("==", "1", ["ON", 1.0], ["OFF", "ECO", None]),
        ("==", "eco", ["ECO", "eco"], ["ON", 1, None]),
        ("==", "PLAYING", ["playing"], ["ON", 1]),
        ("!=", "ON", ["OFF", "ECO", 0, 2], ["ON", "OPEN", 1, None, "unavailable"]),
        ("!=", "5", [4, "ON"], [5, "ECO", None]),
        ("!=", "eco", ["ON", "BOOST"], ["Eco", 5, None, "unknown"]),
        (">", "0", [0.1, "ON"], [0, -1, "OFF", "ECO", None, float("nan")]),
        (">=", "5", [5, 6], [4.9, "ON", None]),
        ("<", "-1.5", [-2], [-1.5, "OFF", None]),
        ("<=", "1e3", [1000, "OFF"], [1001, "ECO", None]),
    ],
)
def test_both_spellings_pass_the_same_values(operator, wanted, passing, failing):
    name, in_a_script = parse_comparison(f"a.b {operator} {wanted}")
    assert name == "a.b"
    for test in (in_a_script, ValueTest.model_validate({KEYS[operator]: wanted})):
        assert [value for value in passing + failing if test.passes(value)] == passing


@pytest.mark.parametrize(
    ("keys", "possible"),
    [
        ({"at_least": 100}, True),
        ({"above": 100}, False),
        ({"at_most": 0}, True),
        ({"above": 3, "below": 3.001}, True),
        ({"at_least": 100, "is_not": 100}, False),
        ({"at_least": 99, "is_not": 100}, True),
        ({"is": 50, "below": 50}, False),
        ({"is": "OFF"}, True),
        ({"is_not": "damp"}, False),
    ],
)
def test_a_range_knows_which_tests_some_number_in_it_passes(keys, possible):
    assert ValueRange(low=0, high=100).can_pass(ValueTest.model_validate(keys)) == possible


def home(handler="", **more):
    """The volume starts at 5, and goes up by one every ten seconds or so."""
    turns = "repeat(4) { wait(10); interact(tv, VOLUME_UP); } wait(10);"
    return {
        "plan": {"rooms": {"den": {"rect": [0, 0, 3, 3]}}},
        "sensors": {
            "tv": {"type": "television", "at": [1, 1]},
            "smoke": {"type": "smoke", "room": "den"},
            "pir": {"type": "motion", "room": "den"},
        },
        "people": {
            "ada": {"script": f"interact(tv, ON); {turns}"},
            "ben": {"script": f"{handler} wait(100);"},
        },
        "duration": "100s",
        **more,
    }


@pytest.mark.parametrize(
    ("operator", "wanted", "volume"), [(">=", 7, 7), (">", 7, 8), ("!=", 5, 6)]
)
def test_every_user_of_a_condition_acts_on_the_same_reading(operator, wanted, volume):
    test = {KEYS[operator]: wanted}
    rule = {"type": "rule", "input": "tv.volume", **test}
    run = simulate(
        home(
            f"on(tv.volume {operator} {wanted}) {{ activity(wince) {{ wait(1); }} }}",
            alerts={"loud": {"when": {"tv.volume": test}}},
            nodes={"box": {"models": {"rule": rule}}},
        )
    )
    then = one(
        run, f"SELECT min(t(time)) FROM readings WHERE property = 'volume' AND value = {volume}"
    )
    for query in (
        "SELECT t(start_time) FROM activities WHERE activity = 'wince'",
        "SELECT t(start_time) FROM incidents WHERE kind = 'alert'",
        "SELECT min(t(time)) FROM signals WHERE text = 'ON'",
    ):
        assert one(run, query) == pytest.approx(then, abs=0.1)
    ended = simulate(home(until={"reading": {"tv.volume": test}}))
    assert (ended.end - ended.start).total_seconds() == pytest.approx(then, abs=0.1)


@pytest.mark.parametrize(
    ("name", "operator", "wanted", "message"),
    [
        ("smoke", "==", "FIRE", '"smoke" is ALARM or CLEAR, never "FIRE".'),
        ("pir", "!=", "OF", '"pir" is OFF or ON, never "OF".'),
        ("smoke", ">", 1, '"smoke" is ALARM or CLEAR, never "above 1".'),
        ("tv.volum", ">", 1, 'no property of "tv" named "volum". Did you mean "volume"?'),
        ("tv.volume", ">=", 11, '"tv.volume" is a number from 0 to 10, never "at least 11".'),
    ],
)
def test_both_spellings_are_refused_in_the_same_words(name, operator, wanted, message):
    in_a_script = home(f"if({name} {operator} {wanted}) {{ wait(1); }}")
    as_keys = home(until={"reading": {name: {KEYS[operator]: wanted}}})
    for scenario in (in_a_script, as_keys):
        [problem] = problems(write("s.json", scenario))
        assert message in problem


def test_a_rule_with_limits_that_cross_is_refused():
    rule = {"type": "rule", "input": "tv.volume", "at_least": 5, "below": 5}
    [problem] = problems(write("s.json", home(nodes={"box": {"models": {"rule": rule}}})))
    assert "nothing is at least 5 and below 5." in problem


def test_a_forecast_pattern_refuses_is_not():
    forecast = {"patterns": {"odd": {"reading": {"tv.volume": {"is_not": 5}}}}}
    assert "takes no is_not" in problems(write("s.json", home(forecast=forecast)))[0]
