"""The commands in docs/explanation/systems.md are sound. Most take too long to run here."""

import re
import shlex
from pathlib import Path

from typer.main import get_command

import dwellsim
from dwellsim.cli import options
from dwellsim.cli.commands import app
from dwellsim.core.specs import parse_duration
from dwellsim.examples import examples

PAGE = Path(__file__).parent.parent / "docs/explanation/systems.md"
#: What the page tells its reader to bring.
BROUGHT = {"floorplan.json", "input.json", "bedroom.csv", "everything_else.csv"}
READ = ("scenario", "script", "plan", "folder", "files", "log", "first", "second", "ranking")


def test_each_command_parses_reads_only_what_is_there_and_loads_its_scenario_with_its_settings():
    commands = re.findall(r"`dwellsim ([^`]+)`", PAGE.read_text(encoding="utf-8"))
    assert len(commands) > 40
    there, group = BROUGHT | set(examples()), get_command(app)
    for command in commands:
        name, *words = shlex.split(command)
        given = group.commands[name].make_context(name, words).params
        for value in filter(None, map(given.get, READ)) if name != "serve" else ():
            for path in value if isinstance(value, tuple | list) else [value]:
                assert Path(path).parts[0] in there, command
        if out := given.get("out"):
            assert str(out) not in there, command
            there.add(str(out))
        if given.get("duration"):
            assert parse_duration(given["duration"]) > 0
        if given.get("scenario") in examples():
            varied = [entry.partition(",")[0] for entry in given.get("vary") or ()]
            settings = options.settings([*(given.get("settings") or ()), *varied])
            dwellsim.load(given["scenario"], settings=settings)
