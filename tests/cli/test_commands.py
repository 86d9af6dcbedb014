import csv
import io
import json
import os
import pty
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import dwellsim
from dwellsim.cli import main
from tests.homes import FLAT, flat, linac_plan, write


@pytest.fixture
def cli(monkeypatch, capsys):
    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["dwellsim", *map(str, arguments)])
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code, *capsys.readouterr()

    return call


def on_a_terminal(*arguments):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "dwellsim", *arguments]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        try:
            while data := os.read(ours, 65536):
                shown += data
        except OSError:  # how Linux says that the other end has closed
            pass
    os.close(ours)
    return shown.decode()


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "dwellsim", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "numba", "pyarrow", "pydantic", "duckdb"}


def test_run_prints_a_summary_or_json(cli):
    code, out, _ = cli("run", flat("goto(bath); wait(11);"), "--seed", "3")
    assert code == 0
    assert "readings  3 from 1 of 2 sensors" in out
    assert "silent    tv" in out
    _, out, _ = cli(
        "run", "home.yaml", "--for", "1h", "--set", "name=x", "--out", "there", "--json"
    )
    printed = json.loads(out)
    assert (printed["status"], printed["name"]) == ("complete", "x")
    assert dwellsim.open_run(printed["path"]).summary["simulated_s"] == 3600


def test_on_a_terminal_run_shows_a_bar_and_query_a_table_with_names_as_text():
    flat("goto(bath); wait(11);", FLAT.replace("M1", "'[red]M1'"))
    assert "100%" in on_a_terminal("run", "home.yaml", "--out", "run")
    table = on_a_terminal("query", "run", "SELECT sensor, seq FROM readings, range(100)")
    assert "───" in table
    assert table.count("[red]M1") == 200
    assert "These are the first 200 rows." in table


def test_a_piped_query_is_csv_in_which_text_stays_text(cli):
    name = '=HYPERLINK("x"), é'
    cli("run", flat("goto(bath);", FLAT.replace("M1", f"'{name}'")), "--out", "run")
    query = "SELECT sensor, text, -value AS v, time::DATE AS v, '-5' AS \"@\" FROM readings"
    code, out, _ = cli("query", "run", query)
    assert code == 0
    header, row = csv.reader(io.StringIO(out))
    assert (header[:3], header[4]) == (["sensor", "text", "v"], "'@")
    assert row == [f"'{name}", "", "-1.0", "2020-01-01", "-5"]
    assert cli("query", "run", "SELECT kind FROM incidents")[1] == "kind\n"


def test_a_query_of_an_incomplete_run_says_so_beside_its_answer(cli):
    run = dwellsim.run(flat())
    write(run.path / "run.json", run.info | {"status": "incomplete"})
    code, out, err = cli("query", run.path, "SELECT count(*) AS n FROM positions")
    assert (code, out) == (0, "n\n1\n")
    assert "This run is incomplete" in err


def test_check_draws_the_plan(cli):
    text = "plan:\n  tile: 1\n  rooms: {a: {rect: [0, 0, 2, 2]}, b: {rect: [2, 0, 1, 2]}}\n"
    text += "  doors: {d: {at: [2, 1.5]}, out: {at: [0, 1.5]}}\n"
    text += "  objects: {box: {at: [0, 0]}}\n"
    text += "people: {ada: {tile: [2, 0]}}"
    code, out, _ = cli("check", write("s.yaml", text))
    assert code == 0
    assert out.splitlines()[:6] == [
        "      0  1  2",
        "    ┌─────┬──┐",
        "  0 │▒▒  ·│ @│",
        "    │     ╵  │",
        "  1 │ E  ·  ·│",
        "    └────────┘",
    ]


def test_check_draws_what_is_sound_of_a_faulty_scenario(cli):
    text = "plan:\n  tile: 1\n  rooms: {a: {rect: [0, 0, 2, 1]}}\n"
    text += "sensors: {M1: {type: motion, room: attic}}\npeople: {ada: {at: loft}}"
    code, out, _ = cli("check", write("s.yaml", text), "--picture", "s.png")
    assert 's.yaml:4: there is no room named "attic"' in code
    assert "┌─────┐" in out and "no problems" not in out
    assert Path("s.png").read_bytes().startswith(b"\x89PNG")


def test_a_long_plan_is_not_printed_beside_its_picture(cli):
    file = write("s.yaml", "duration: 1h\nplan: {tile: 1, rooms: {a: {rect: [0, 0, 2, 60]}}}")
    assert "┌" in cli("check", file)[1]
    assert "┌" not in cli("check", file, "--picture", "s.png")[1]


def test_a_picture_takes_any_name_as_text(cli):
    name = "<b>$\\frac$</b>"
    assert (
        cli("check", flat(text=FLAT.replace("fridge", f"'{name}'")), "--picture", "p.svg")[0] == 0
    )
    assert not [
        element for element in ElementTree.parse("p.svg").iter() if element.tag.endswith("}b")
    ]


def test_a_picture_replaces_no_file(cli):
    Path("plan.png").write_text("mine")
    assert "plan.png: this exists already" in cli("check", flat(), "--picture", "plan.png")[0]
    assert Path("plan.png").read_text() == "mine"


def test_new_copies_an_example_once(cli):
    assert "apartment" in cli("examples")[1]
    assert cli("new", "apartment")[0] == 0
    scenario = Path("apartment/scenario.yaml")
    scenario.write_text(scenario.read_text().replace("duration: 7d", "duration: 1h"))
    assert "1h simulated" in cli("run", "apartment")[1]
    assert "exists already" in cli("new", "apartment")[0]
    assert "duration: 1h" in scenario.read_text()


def test_import_then_run(cli):
    script = write("walk.txt", "agent(A){goto(2,0);}")
    assert cli("import", linac_plan("A.."), script, "--out", "home.yaml")[0] == 0
    assert "A 2 m" in cli("run", "home.yaml")[1]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["run", "apartmnt"], 'Did you mean "apartment"?'),
        (["run", "home.yml"], 'Did you mean "home.yaml"?'),
        (["import", "home.yaml", "--out", "x"], "is a dwellsim scenario already"),
        (["run", "ada.ail"], "A script goes after --script"),
        (["run", "home.yaml", "--script", "none.ail"], "none.ail: cannot read this file"),
        (["run", "home.yaml", "--for", "30"], "--for: the duration 30 needs a unit"),
        (["run", "home.yaml", "--speed", "0"], "--speed: speed must be"),
        (["run", "home.yaml", "--seed", "-1"], "--seed: a seed is a whole number"),
        (["run", "home.yaml", "--set", "pace"], "write KEY=VALUE"),
        (["run", "home.yaml", "--out", "ada.ail/x"], "cannot make the run folder"),
        (["run", "home.yaml", "--plugin", "none.py"], "none.py: this plug-in fails to load"),
        (["check", "home.yaml", "--picture", "plan.doc"], "end the picture's name in .png"),
        (["check", "home.yaml", "--picture", "no/plan.png"], "No such file or directory"),
        (["new", "castle"], 'there is no example named "castle"'),
        (["import", "ada.ail", "--out", "x.yaml"], "a Linac floor plan (JSON) must be among"),
        (["query", "nowhere", "SELECT 1"], "nowhere: this is not a run folder"),
        (["query", "run", "SELECT * FROM reading"], "The tables are readings, positions"),
        (["query", "run", "SELECT agent::INT FROM positions"], "The query failed."),
    ],
)
def test_bad_input_ends_with_a_message_and_leaves_nothing(cli, arguments, expected):
    dwellsim.run(flat(), out="run")
    assert expected in cli(*arguments)[0]
    assert sorted(path.name for path in Path().iterdir()) == ["ada.ail", "home.yaml", "run"]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("starter --copies 2", "--copies: this needs a broker"),
        ("starter --copies 0 --mqtt embedded:0", "--copies: "),
        ("starter --copies 2 --mqtt embedded:0 --http 0", "--http: this serves one home"),
        ("starter --copies 2 --mqtt embedded:0 --kit grid", "--kit: this is for generated homes"),
        ("starter --copies 2 --mqtt embedded:0 --topic {hom}", 'Did you mean "home"?'),
        ("starter --kit grid", "--kit: this is for `dwellsim run random --copies N`"),
        ("random", "Add --copies N"),
    ],
)
def test_options_that_do_not_fit_many_homes_are_refused(words, said, cli, tmp_path):
    message, *_ = cli("run", *words.split())
    assert said in message and not list(tmp_path.iterdir())


def test_check_warns_of_each_reason_for_having_no_route(cli):
    radios = {"hub": {"hub": True, "at": [0, 0], "children": 1}, "far": {"at": [9000, 0]}}
    radios |= {name: {"at": [5, 0], "battery": 100} for name in ("first", "second")}
    radios = {name: {"type": "thread", **radio} for name, radio in radios.items()}
    code, out, _ = cli("check", write("mesh.json", {"duration": "1h", "radios": radios}))
    assert code == 0
    assert "Warning: second has no Thread route. Every parent in range is full." in out
    assert "Warning: far has no Thread route. No router with a route is in range." in out
