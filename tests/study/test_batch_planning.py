"""What a batch makes of its options, and what it refuses before anything starts."""

import re
import sys
from pathlib import Path

import pytest

import dwellsim
from dwellsim.core import limits
from dwellsim.options.studies import BatchOptions
from dwellsim.study.batch.planning import plan
from dwellsim.study.batch.values import points, read_values
from dwellsim.study.batch.writer import locked_folder
from tests.homes import write

SCENARIO = """\
duration: 5s
parameters:
  level: {default: 1, max: 9}
nodes:
  box: {models: {tape: {type: replay, values: [[1s, $level]]}}}
metrics:
  total: SELECT sum(value) FROM signals
"""


@pytest.fixture(autouse=True)
def scenario(in_empty_folder):
    write("box.yaml", SCENARIO)


def refusal(**options):
    with pytest.raises(dwellsim.InputError) as caught:
        dwellsim.batch("box.yaml", out="out", **options)
    assert not Path("out").exists()
    return str(caught.value)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a, b", ["a", "b"]),
        ("[a,b],uniform(1, 2),{x: 1, y: 2}", ["[a,b]", "uniform(1, 2)", "{x: 1, y: 2}"]),
        ("-1..2", ["-1", "0", "1", "2"]),
        ("0..0.3:0.1", ["0", "0.1", "0.2", "0.3"]),
        ("100..350:100", ["100", "200", "300"]),
        ("0..2min:1min", ["0s", "1min", "2min"]),
        ("a..b", ["a..b"]),
    ],
)
def test_values_are_a_list_or_a_range(text, values):
    assert list(read_values("key", text, sampled=False)) == values


def test_a_sample_has_one_point_in_each_tenth_of_each_range():
    axes = {"a": read_values("a", "0..999", True), "b": read_values("b", "0.0..0.9999", True)}
    chosen = points(axes, 10, seeds=1)
    assert [int(point["a"]) // 100 for point in chosen] == list(range(10))
    tenths = [int(float(point["b"]) * 10) for point in chosen]
    assert sorted(tenths) == list(range(10)) != tenths


def test_a_sample_repeats_no_combination():
    chosen = points({"a": ["1", "2", "3"], "b": ["x", "y"]}, 6, seeds=1)
    assert [point["a"] + point["b"] for point in chosen] == ["1x", "1y", "2x", "2y", "3x", "3y"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"vary": {"levl": "1,2"}},
            '}: there is no parameter or key named "levl". Did',
        ),
        ({"vary": {"level": [1, 12, 2]}}, "'level': '12'}: the parameter level must be at most 9"),
        ({"vary": {"level": "1..10"}}, "'level': '10'}: the parameter level must be at most 9"),
        ({"vary": {"level": "0.5..2"}}, "needs a step"),
        ({"vary": {"level": "1..2:0"}}, "above 0"),
        ({"vary": {"level": "1,1.0"}}, "given twice"),
        ({"vary": {"level": []}}, "a value is missing"),
        ({"vary": {"level": "1,2"}, "settings": {"level": 1}}, "given by settings= already"),
        ({"vary": {"level": "1,2"}, "sample": 3}, "only 2 to choose from"),
        ({"vary": {"level": "0..1:1e-12"}}, "more than the limit of 100,000"),
        ({"seeds": 0}, "seeds=: give a whole number"),
        ({"seeds": [1, 1]}, "given twice"),
        ({"settings": {"duration": ""}}, "nothing would end this run"),
        ({"scheduler": ""}, "write tcp://HOST:PORT"),
    ],
)
def test_bad_options_are_refused_before_a_folder_is_made(options, message):
    assert message in refusal(**options)


def test_each_bad_metric_is_refused_with_its_line(monkeypatch):
    monkeypatch.setattr(limits, "QUERY_SECONDS", 0.5)
    bad = {
        "SELECT max(valeu) FROM signals": '"valeu" not found',
        "SELECT 1, 2": "not 2 columns",
        "SELECT max(text) FROM signals": "not VARCHAR",
        "FROM range(2)": "not many rows",
        "DROP VIEW signals; SELECT 1": "must be one SELECT",
        "SELECT count(*) FROM read_text('box.yaml')": "the run's tables and nothing else",
        "SELECT sum(hash(range)) FROM range(1000000000000000)": "longer than the limit",
    }
    write("box.yaml", SCENARIO + "".join(f"  m{n}: {sql}\n" for n, sql in enumerate(bad)))
    for n, (line, message) in enumerate(zip(refusal().splitlines(), bad.values(), strict=True)):
        assert line.startswith(f'box.yaml:{8 + n}: the metric "m{n}"') and message in line


def test_without_dask_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert re.search(r"pip install .*\[cluster\]", refusal(scheduler="tcp://127.0.0.1:1"))


def test_a_folder_with_another_batch_or_with_other_files_is_refused():
    with locked_folder(Path("out"), plan(BatchOptions("box.yaml", out="out", seeds=2))[0]):
        before = Path("out/batch.json").read_bytes()
    with pytest.raises(dwellsim.RunError, match="another seeds=; another duration="):
        dwellsim.batch("box.yaml", seeds=3, duration="1s", out="out")
    write("box.yaml", SCENARIO.replace("[[1s", "[[2s"))
    with pytest.raises(dwellsim.RunError, match="another scenario"):
        dwellsim.batch("box.yaml", seeds=2, out="out")
    assert Path("out/batch.json").read_bytes() == before
    with pytest.raises(dwellsim.RunError, match="never overwritten"):
        dwellsim.batch("box.yaml", out=".")
