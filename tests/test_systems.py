"""The commands in docs/explanation/systems.md are sound. Most take too long to run here."""

import re
import shlex
from pathlib import Path

import dwellsim
from dwellsim.cli.commands import load_command
from dwellsim.core.specs import parse_duration
from dwellsim.examples import examples

PAGE = Path(__file__).parent.parent / "docs/explanation/systems.md"
#: What the page tells its reader to bring.
BROUGHT = {"floorplan.json", "input.json", "bedroom.csv", "everything_else.csv"}
READ = ("scenario", "script", "plan", "folder", "run", "files", "log", "first", "second", "ranking")


def test_each_command_parses_reads_only_what_is_there_and_loads_its_scenario_with_its_settings():
    commands = re.findall(r"`dwellsim ([^`]+)`", PAGE.read_text(encoding="utf-8"))
    assert len(commands) > 40
    there = BROUGHT | set(examples())
    for command in commands:
        name, *words = shlex.split(command)
        given = load_command(name).make_context(name, words).params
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
            settings = dict(
                each.split("=", 1) for each in (*(given.get("settings") or ()), *varied)
            )
            dwellsim.load(given["scenario"], settings=settings)
