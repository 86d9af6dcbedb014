"""Short commands, which are mostly start-up, and the loading of large scenario files."""

import json
import tempfile
from pathlib import Path

from benchmarks.flats import block
from benchmarks.processes import measure, warm
from benchmarks.table import Row, at_most, untargeted
from benchmarks.yardstick import yardstick
from dwellsim.core.textfiles.yaml_writing import YamlEntry, yaml_text


def rows():
    warm("starter")
    measure("check", "apartment")
    unit = yardstick()
    for words in (("run", "starter"), ("check", "apartment")):
        cost = measure(*words, tries=5)
        score = at_most(1.1, cost.cpu_seconds / unit, "yardsticks")
        yield Row(f"`{' '.join(words)}`", str(cost), score)
    for form in ("yaml", "json"):
        few, many = (checking(flats, form) for flats in (50, 500))
        score = untargeted(few.cpu_seconds / unit, "yardsticks")
        yield Row(f"`check` of 100 furnished rooms in {form.upper()}", str(few), score)
        score = at_most(12, many.cpu_seconds / few.cpu_seconds, "times")
        yield Row("1,000 rooms", str(many), score)


def checking(flats, form):
    """The cost of checking that many flats of two rooms, where nobody lives."""
    plan = block(flats, "retiree")["plan"]
    plan = {key: {n: YamlEntry(e) for n, e in entries.items()} for key, entries in plan.items()}
    scenario = {"parameters": {"length": "1d"}, "duration": "$length", "plan": plan}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, f"flats.{form}")
        file.write_text(yaml_text(scenario) if form == "yaml" else json.dumps(scenario))
        return measure("check", file)
