"""Each command has one options model and one function, which all front ends use."""

import inspect
import pkgutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import dwellsim
from dwellsim.cli.commands import COMMANDS, load_command
from dwellsim.export.formats import FORMATS, export
from dwellsim.options.logs import LEARNING_TRIALS
from dwellsim.options.results import ExportOptions
from dwellsim.options.running import BrokerOptions, RunOptions
from dwellsim.options.studies import BatchOptions
from dwellsim.server.app import api
from dwellsim.study.learn.tuning import TRIALS

#: `import` is a keyword, and `examples`, `export` and `homes` are subpackages.
OTHER_NAMES = {"import": "import_", "examples": "list_examples", "homes": "make_homes"}
#: The terminal gathers these into a link, settings or cosim, or they choose how it prints.
SHORTHAND = {*BrokerOptions.fields(), "qos", "retain", "activities", "topic", "payload"}
SHORTHAND |= {"outside", "ns3", "as_json", "zigbee2mqtt"}


def function_of(command):
    return export if command == "export" else getattr(dwellsim, OTHER_NAMES.get(command, command))


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_a_listed_function_that_takes_its_options(command):
    assert OTHER_NAMES.get(command, command) in dir(dwellsim) or hasattr(dwellsim.Run, command)
    function = function_of(command)
    in_terminal = {parameter.name for parameter in load_command(command).params} - SHORTHAND
    if command == "run":  # with --copies it is another function
        for_copies = in_terminal - RunOptions.fields().keys()
        assert for_copies <= inspect.signature(dwellsim.run_copies).parameters.keys()
        in_terminal -= for_copies
    assert in_terminal <= inspect.signature(function).parameters.keys()
    assert all(f"\n    {name}: " in function.__doc__ for name in in_terminal)


def test_no_listed_name_is_hidden_by_importing_a_subpackage():
    subpackages = {module.name for module in pkgutil.iter_modules(dwellsim.__path__)}
    assert {"export", "examples"} <= subpackages and not subpackages & set(dwellsim.__all__)
    assert all(callable(getattr(dwellsim, name)) for name in dwellsim.__all__)


def test_a_signature_shows_plain_types_and_defaults():
    assert "*, sensors: int = 0, access_points: int = 0," in str(inspect.signature(dwellsim.place))
    with pytest.raises(TypeError, match=r"^place\(\) got an unexpected keyword argument 'sensor'"):
        dwellsim.place("starter", sensor=1)


@pytest.mark.parametrize(
    ("words", "unwanted"), [(["--help"], "dwellsim.options"), (["run", "--help"], "numpy")]
)
def test_help_loads_no_more_than_it_shows(words, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "dwellsim", *words]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Usage:" in done.stdout and "typer" in done.stderr and unwanted not in done.stderr


def test_all_wrong_arguments_are_named_together_and_nothing_is_written():
    with pytest.raises(dwellsim.InputError) as caught:
        dwellsim.run("starter", seed=True, duration=30, speed="fast", settings=[1], link="embedded")
    places = {str(problem.place) for problem in caught.value.problems}
    assert places == {"seed=", "duration=", "speed=", "settings=", "link="}
    assert "--" not in str(caught.value) and not Path("runs").exists()


def test_arguments_may_be_numpy_numbers_generators_or_one_value_for_a_list():
    options = BatchOptions("x", out="o", seeds=np.arange(2), workers=np.int64(3), plugins="a.py")
    assert (options.seeds, options.workers, options.plugins) == ([0, 1], 3, ["a.py"])
    assert RunOptions("x", plugins=(name for name in "ab")).plugins == ["a", "b"]
    assert RunOptions("x", cosim_timeout_s="2min").cosim_timeout_s == 120


def test_a_steering_hears_that_its_run_was_refused_for_an_argument():
    steering = dwellsim.Steering(paused=True)
    with ThreadPoolExecutor() as pool:
        refused = pool.submit(dwellsim.run, "starter", seed=-1, steering=steering)
        with pytest.raises(dwellsim.RunError):
            steering.step(1).result(timeout=10)
    assert isinstance(refused.exception(), dwellsim.InputError)


def test_a_request_has_the_default_limits_and_help_of_the_command():
    seeds = api().openapi()["components"]["schemas"]["BatchRequest"]["properties"]["seeds"]
    flag = next(each for each in load_command("batch").params if each.name == "seeds")
    assert (seeds["default"], seeds["minimum"], seeds["maximum"]) == (10, 1, 100_000)
    assert flag.help == f"{seeds['description']} By default 10."


def test_the_help_agrees_with_the_code_that_it_cannot_import():
    assert len(TRIALS) == LEARNING_TRIALS
    assert all(name in ExportOptions.fields()["format"].help for name in FORMATS)


def test_a_new_scenario_is_checked_run_queried_and_compared_from_python():
    scenario, *_ = dwellsim.new("starter", out="mine")
    assert "starter" in dwellsim.list_examples()
    run = dwellsim.run(dwellsim.check(scenario), duration="2h", out="run")
    (count,) = dwellsim.query("run", "SELECT count(*) AS n FROM readings")["n"].to_pylist()
    assert count == run.readings.num_rows > 0
    log = run.export("casas", "log.txt")
    assert dwellsim.import_(log, "imported").readings.num_rows > 0
    assert dwellsim.compare(run, log).kind == "compare"


@pytest.mark.parametrize(
    ("call", "place"),
    [
        (lambda: dwellsim.batch({"duration": "1s"}, out="out"), "scenario="),
        (lambda: dwellsim.query(3, "SELECT 1"), "folder="),
        (lambda: dwellsim.deploy("starter", "n", "out", seed=-1), "seed="),
        (lambda: dwellsim.serve(port=70_000), "port="),
        (lambda: dwellsim.Mqtt("embedded", wait="soon"), "Mqtt(wait=)"),
    ],
)
def test_an_error_in_python_names_the_argument(call, place):
    with pytest.raises(dwellsim.InputError) as caught:
        call()
    assert [str(problem.place) for problem in caught.value.problems] == [place]


def test_check_takes_a_dict():
    assert (
        dwellsim.check({"name": "box", "plan": {"rooms": {"a": {"rect": [0, 0, 2, 2]}}}}).name
        == "box"
    )


def test_check_raises_a_metric_s_fault_together_with_the_other_problems():
    settings = {"metrics": {"m": "SELECT nothing"}, "people.ada.at": "moon"}
    with pytest.raises(dwellsim.InputError) as caught:
        dwellsim.check("starter", settings=settings)
    assert '"moon"' in str(caught.value) and 'the metric "m" fails' in str(caught.value)
