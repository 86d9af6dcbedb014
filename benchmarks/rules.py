"""A day of 1,000 nodes that each have a rule, in several shapes, beside a day of 100."""

import tempfile
from pathlib import Path

from ruamel.yaml import YAML

from benchmarks import rule_cases
from benchmarks.processes import measure
from benchmarks.table import Row, at_most
from benchmarks.yardstick import yardstick

NODES = 1_000  # the most that a scenario may have
CASES = {
    "a motion light in each of 1,000 rooms": rule_cases.lights,
    "the same, with a crowd of 100 for an hour": rule_cases.lights_and_crowd,
    "a CO2 fan in each room": rule_cases.fans,
    "the same, polled by an ADC each minute": rule_cases.polled_fans,
    "one for each of a fleet's scooters": rule_cases.scooters,
}


def saved(scenario, file):
    yaml = YAML(typ="safe")
    yaml.width, yaml.representer.sort_base_mapping_type_on_output = 4096, False
    yaml.dump(scenario, file)
    return file


def rows():
    with tempfile.TemporaryDirectory() as folder:
        for name, case in CASES.items():
            few = saved(case(NODES // 10), Path(folder, "few.yaml"))
            all_of_them = saved(case(NODES), Path(folder, "all.yaml"))
            measure("run", few)  # fills the compile cache
            small, large = measure("run", few), measure("run", all_of_them)
            ours = f"{large.cpu_seconds:.2f} CPU s, {large.megabytes:,.0f} MB"
            score = at_most(15, large.cpu_seconds / yardstick(), "yardsticks")
            yield Row(f"1,000 rule nodes for a day: {name}", ours, score)
            growth = at_most(12, large.cpu_seconds / small.cpu_seconds, "times")
            yield Row("The same, beside 100", f"{small.cpu_seconds:.2f} CPU s for 100", growth)
