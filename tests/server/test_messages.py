"""What the server says is fit for a page: it names fields, and never a command-line flag."""

import ast
import json
import re
from pathlib import Path

import pytest

import dwellsim
from dwellsim.cli.commands import COMMANDS, load_command
from dwellsim.cli.spelling import flag_of, for_terminal
from dwellsim.core.options import Option, for_python
from dwellsim.server.spelling import for_studio

FLAG = re.compile(r"(?<![\w-])--([a-z]|$)")
#: These give flags to other programs, or read comments in SQL.
NO_MESSAGES = {"--quiet", "--editable", "--"}
#: This is for the terminal in which the server was started.
NO_MESSAGES.add("To connect there, the server must be started with --allow ")


def texts_in(file):
    """Its strings, but for docstrings."""
    nodes = list(ast.walk(ast.parse(file.read_text())))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = (node for node in nodes if isinstance(node, ast.Constant))
    return [n.value for n in constants if isinstance(n.value, str) and n not in docstrings]


def test_only_the_command_line_writes_out_a_flag():
    package = Path(dwellsim.__file__).parent
    found = [
        (file.name, text)
        for file in package.rglob("*.py")
        if file.relative_to(package).parts[0] != "cli"
        for text in texts_in(file)
        if FLAG.search(text) and text not in NO_MESSAGES
    ]
    assert found == []


def test_each_option_is_a_flag_of_some_command():
    commands = map(load_command, COMMANDS)
    flags = {flag for c in commands for p in c.params for flag in p.opts + p.secondary_opts}
    assert {flag_of(option.name.lower()) for option in Option} <= flags


@pytest.mark.parametrize("path", ["schema", "palette", "openapi.json", "scenarios"])
def test_no_description_names_a_flag(server, path):
    assert not FLAG.findall(json.dumps(server.get(path)))


@pytest.mark.parametrize(
    ("text", "python", "terminal", "studio"),
    [
        (f"End it ({Option.DURATION}).", "End it (duration=).", "End it (--for).", "End it."),
        (f"more {Option.SEEDS}", "more seeds=", "more --seeds", 'more "seeds"'),
        (Option.MAX_RATE.set_to(0), "Mqtt(max_rate=0)", "--max-rate 0", '"max rate" 0'),
        (
            Option.RETAIN.set_to(False),
            "settings={'mqtt.retain': False}",
            "--no-retain",
            '"mqtt.retain: false"',
        ),
        (
            f"No. (Try {Option.SETTINGS.entry('a', 'f(1)')}.)",
            "No. (Try settings={'a': 'f(1)'}.)",
            "No. (Try --set a=f(1).)",
            "No.",
        ),
    ],
)
def test_each_front_end_spells_an_option_in_its_own_way(text, python, terminal, studio):
    assert (for_python(text), for_terminal(text), for_studio(text)) == (python, terminal, studio)


@pytest.mark.parametrize(
    "text", ['no room named "--for" (or --set).', "--for.yaml: duration= is --count", "\ufdd0x"]
)
def test_text_that_only_looks_like_an_option_stays_as_it_is(text):
    assert for_python(text) == for_terminal(text) == for_studio(text) == text


@pytest.mark.parametrize(
    ("asked", "field", "message"),
    [
        ({"seed": "x"}, "seed", 'seed should be a whole number, not "x".'),
        ({"seed": -1}, "seed", "a seed is a whole number from 0"),
        ({"duration": "30"}, "duration", "the duration 30 needs a unit"),
        ({"settings": {"pace": "fast"}}, "settings.pace", 'not "fast"'),
        ({"sede": 1}, "sede", 'there is no key named "sede".'),
        ({"mqtt": "mqtt://127.0.0.1/topic"}, "mqtt", "the URL ends after the port."),
        ({"mqtt": "mqtt://ada@127.0.0.1:1"}, "mqtt", "may not connect to 127.0.0.1:1"),
        ({"cosim": {"fire": ["tcp://"]}}, "cosim.fire", "tcp://HOST:PORT"),
    ],
)
def test_a_refused_run_names_the_field_at_fault(server, asked, field, message):
    answer = server.api.post("runs", json={"scenario": "example:starter"} | asked).json()
    first = answer["problems"][0]
    assert first["fields"][0] == field and message in first["message"]
    assert not FLAG.search(first["file"] + " " + first["message"])


def test_no_refusal_has_a_flag_or_the_validators_wording(server):
    run = server.run("starter", duration="1s")
    record = server.folder / "runs" / server.run("starter", duration="1s") / "run.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"seed": "x"}))
    study = {"scenario": "example:starter"}
    posts = [
        ("studies", study),
        ("studies", study | {"kind": "survey"}),
        ("studies", study | {"kind": "batch", "seeds": "x", "vary": [1], "sample": 1.5}),
        ("studies", study | {"kind": "place", "keep": "maybe"}),
        ("scenarios", {"name": 3}),
        ("scenarios", []),
        (f"runs/{run}/control", {"do": "jump", "speed": "fast"}),
        (f"runs/{run}/edits", {"do": "add_person"}),
        (f"runs/{run}/edits", {"do": "move_person", "name": "ada", "to": [1, "x"]}),
        (f"runs/{run}/sql", {"sql": None}),
    ]
    gets = ["frame?at=-1", "curve", "download/csv?window=1min", "download/xes?events=some"]
    answers = [server.api.post(path, json=body) for path, body in posts]
    answers += [server.api.get(f"runs/{run}/{path}") for path in gets]
    assert {answer.status_code for answer in answers} == {422}
    said = [answer.json()["message"] for answer in answers]
    said.append(server.get(f"runs/{record.parent.name}")["cause"])
    server.api.delete(f"runs/{record.parent.name}")
    for text in ("sensors: {a: {type: sonar}}\nnodes: {}", "[1]"):
        checked = server.post("scenarios/example:starter/check", text=text)
        said += [problem["message"] for problem in checked["problems"]]
    jargon = re.compile(rf"{FLAG.pattern}|body\b|query\.|Input |Field required|function-")
    assert [message for message in said if jargon.search(message)] == []
