"""Every bundled example, with one value replaced by an odd one, passes `check` or is refused."""

import json
import shutil
from functools import cache
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

import dwellsim
from dwellsim.core.textfiles import read_text
from dwellsim.core.textfiles.document import Document
from dwellsim.examples import SCENARIO_FILE, examples
from dwellsim.runs.metrics import check_metrics
from tests.mutations import ODD, changed, paths_in
from tests.runs.test_format_1 import KEPT

#: The stored scenario spells out every default, and so has keys that no example has.
FOLDERS = examples() | {"stored": KEPT / "run"}


@cache
def data_of(name):
    return Document(read_text(FOLDERS[name] / SCENARIO_FILE), name).data


def mutant(name, path, value):
    """The checked scenario, or None if it is refused as it should be."""
    if not Path(name).exists():
        shutil.copytree(FOLDERS[name], name)
    file = Path(name, "mutant.json")
    file.write_text(json.dumps(changed(data_of(name), path, value)))
    try:
        if (scenario := dwellsim.load(file)).spec.metrics and "metrics" in path:
            check_metrics(scenario)
        return scenario
    except dwellsim.InputError as error:
        assert error.problems and all(problem.place.file for problem in error.problems)
        return None


@settings(max_examples=5 * len(FOLDERS))
@given(st.sampled_from(list(FOLDERS)), st.sampled_from(ODD), st.data())
def test_an_example_with_any_value_replaced_is_checked_or_refused(name, value, data):
    scenario = mutant(name, data.draw(st.sampled_from(paths_in(data_of(name)))), value)
    assert scenario is None or scenario.name
