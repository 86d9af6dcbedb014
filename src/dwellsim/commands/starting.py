"""Starts a scenario of the user's own, from a bundled example or as a generated home."""

import json
import secrets
from pathlib import Path

from dwellsim.core.errors import InputError, unknown
from dwellsim.core.textfiles import read_text
from dwellsim.core.textfiles.drafts import write_new_files
from dwellsim.examples import SCENARIO_FILE, examples
from dwellsim.options.model import takes
from dwellsim.options.scenarios import NewOptions
from dwellsim.scenario.schema import json_schema

_SCHEMA_FILE = "scenario.schema.json"
_SEEDS = 10**9  # short enough to type again


@takes(NewOptions)
def new(options: NewOptions) -> list[Path]:
    """Copy an example or generate a home, and return the files, the scenario first.

    One of them is the schema that lets an editor complete and check it.
    """
    name, texts = _random_home(options) if options.random else _example(options.example)
    texts[SCENARIO_FILE] = f"# yaml-language-server: $schema={_SCHEMA_FILE}\n{texts[SCENARIO_FILE]}"
    texts[_SCHEMA_FILE] = json.dumps(json_schema(), indent=1) + "\n"
    return write_new_files(Path(options.out or name), texts)


def _example(given: str | None) -> tuple[str, dict[str, str]]:
    name, bundled = given or "starter", examples()
    if name not in bundled:
        raise InputError.at("new", unknown("example", name, bundled))
    files = sorted(bundled[name].glob("*.*"), key=lambda file: (file.name != SCENARIO_FILE, file))
    return name, {file.name: read_text(file) for file in files}


def _random_home(options: NewOptions) -> tuple[str, dict[str, str]]:
    from dwellsim.homes import generate_home

    seed = secrets.randbelow(_SEEDS) if options.seed is None else options.seed
    home = generate_home(seed, options, timezone=options.timezone)
    return f"home-{seed}", {SCENARIO_FILE: home.text}
