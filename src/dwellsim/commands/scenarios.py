"""Checks a scenario, lists the examples, and gives the schema of the scenario file."""

from pathlib import Path
from typing import Any

from dwellsim.core.errors import InputError
from dwellsim.core.textfiles import read_text
from dwellsim.core.textfiles.document import Document
from dwellsim.examples import SCENARIO_FILE, examples
from dwellsim.options.model import takes
from dwellsim.options.scenarios import CheckOptions, SchemaOptions
from dwellsim.scenario import Scenario
from dwellsim.scenario.loading import load_with_problems
from dwellsim.scenario.schema import json_schema


class DraftError(InputError):
    """The problems of a scenario. `draft` holds its sound parts, which can be drawn but not run."""

    draft: Scenario


@takes(CheckOptions)
def check(options: CheckOptions) -> Scenario:
    """Load a scenario, and try the queries of its metrics too.

    Raises InputError with every problem. The picture is drawn even then, of what is sound.
    """
    scenario, problems = load_with_problems(
        options.scenario, options.script, options.settings, options.plugins
    )
    if options.picture:
        from dwellsim.export.plan_picture import save_plan_picture  # matplotlib is slow to load

        save_plan_picture(scenario, Path(options.picture))
    if scenario.spec.metrics:
        from dwellsim.runs.metrics import add_metric_faults  # and so is DuckDB

        add_metric_faults(scenario, problems)
    if problems.found:
        error = DraftError(problems.error().marked_problems)
        error.draft = scenario
        raise error
    return scenario


def list_examples() -> dict[str, str]:
    """What each bundled example is about, by the name that `run`, `load` and `new` take."""
    files = {name: folder / SCENARIO_FILE for name, folder in examples().items()}
    return {name: Document(read_text(f), str(f)).data["about"] for name, f in files.items()}


@takes(SchemaOptions)
def schema(options: SchemaOptions) -> dict[str, Any]:
    """The JSON Schema of the scenario file."""
    found = json_schema(options.plugins)
    if options.xml:
        from dwellsim.retrieval.tree import write_schemas

        write_schemas(Path(options.xml))
    return found
