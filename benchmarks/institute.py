"""A day of a real building with 300 people and 200 meshed sensors, and its report.

The building is KIT's Institute, of five storeys. Each of its rooms has a motion sensor and a CO2
sensor, and 40 doors have a contact. All of them are on batteries, and `place` proposes their mesh.
"""

import tempfile
from pathlib import Path

from ruamel.yaml import YAML

from benchmarks.needs import samples
from benchmarks.processes import measure
from benchmarks.table import Row, at_most
from benchmarks.yardstick import yardstick

PEOPLE, SENSORS = 300, 200


def equip(file):
    """Add people, sensors and a border router to the imported plan."""
    yaml = YAML()
    data = yaml.load(file)
    rooms, doors = (list(data["plan"][key]) for key in ("rooms", "doors"))
    sensors = {kind: {"type": kind, "rooms": "all"} for kind in ("motion", "co2")}
    for door in doors[: SENSORS - 2 * len(rooms)]:
        sensors[f"{door}_contact"] = {"type": "contact", "door": door}
    data.update(
        start="2025-03-04",
        duration="1d",
        people={"staff": {"count": PEOPLE, "routine": "employee"}},
        sensors=sensors,
        radios={
            "border": {"type": "thread", "hub": True, "at": rooms[0]},
            "mote": {"type": "thread", "sensors": "all", "battery": 2400},
        },
    )
    yaml.width = 4096
    yaml.dump(data, file)


def rows():
    [model] = samples("plans").glob("*Institute*.ifczip")
    with tempfile.TemporaryDirectory() as name:
        plan, planned, run = (Path(name, each) for each in ("plan.yaml", "planned", "run"))
        yield Row("The Institute: `import`", str(measure("import", model, "--out", plan)))
        equip(plan)
        measure("run", plan, "--for", "9h")  # fills the compile cache
        placing = measure("place", plan, "--target", "devices", "--seeds", 1, "--out", planned)
        yield Row("Its mesh, by `place`", str(placing))
        day = measure("run", planned, tries=3)
        measure("run", planned, "--out", run)
        report = measure("report", run, tries=3)
        query = "SELECT count(*), round(100 * count(received) / count(*), 1) FROM packets"
        printed = measure("query", run, query).printed
    packets, share = printed.splitlines()[-1].split(",")
    ours = f"{day.cpu_seconds:.1f} + {report.cpu_seconds:.1f} CPU s, "
    ours += f"{share} % of {int(packets):,} packets delivered"
    score = at_most(20, (day.cpu_seconds + report.cpu_seconds) / yardstick(), "yardsticks")
    yield Row("A day of 300 people and 200 sensors in the Institute, and the report", ours, score)
