"""Every layer at once: a week of `care-home`, ten weeks, and its radio cut as Ada falls."""

import tempfile

from benchmarks.processes import measure, warm
from benchmarks.table import Row, at_least, at_most
from benchmarks.yardstick import yardstick

CUT_S = 300


def nurse_comes_after_s(cut):
    import dwellsim  # only now, or its memory would count as that of the processes

    scenario = dwellsim.load("care-home", settings={"radio_cut": cut})
    with tempfile.TemporaryDirectory() as folder:
        run = dwellsim.run(scenario, duration="4h", out=folder)
        return run.sql(scenario.spec.metrics["nurse_comes_after_s"].sql).columns[0][0].as_py()


def rows():
    warm("care-home")
    unit, week = yardstick(), measure("run", "care-home")
    ours = f"{week.cpu_seconds:.2f} CPU s, {week.megabytes:,.0f} MB"
    yield Row("`care-home`, a week", ours, at_most(6, week.cpu_seconds / unit, "yardsticks"))
    ten = measure("run", "care-home", "--for", "70d")
    yield Row("Ten weeks, time", str(ten), at_most(12, ten.cpu_seconds / week.cpu_seconds, "times"))
    yield Row("The same, memory", "", at_most(1.2, ten.megabytes / week.megabytes, "times"))
    sound, cut = (nurse_comes_after_s(lasts) for lasts in ("0s", f"{CUT_S}s"))
    ours = f"the nurse comes after {cut:.0f} s, not {sound:.0f} s"
    yield Row("Its radio cut for 5 min at the fall", ours, at_least(1, cut - sound, "s later"))
