"""Small inputs that would explode, and large ones that would take hours, if read carelessly."""

import dwellsim
from dwellsim.runs.logs import read_logs
from dwellsim.runs.logs.importing import import_logs
from tests.limits.cases import Case, load, log, many, scripted, text

_TOO_MANY = "limit of 2,000,000 values"


def doubling(first, step, count=40):
    return first + "".join(step.format(n=n, m=n + 1) for n in range(count))


def slips():
    sensors = many(2_000, {"type": "presence", "at": [1, 1]}, "sensor_number_")()
    return load(sensors=sensors, people=scripted("goto(sensor_number_1234x);" * 5))


def overlapping():
    marks = ((1, "begin"), (2, "end"))
    rows = (f"2025-01-0{day} 00:00,M1,ON,a{n} {mark}" for day, mark in marks for n in range(3_000))
    return max(import_logs([log(*rows)], "run").activities["depth"].to_pylist())


def causes():
    rows = (f"2025-01-01 00:00,M1,ON,{a},p{n}" for a in ("work", "") for n in range(3_000))
    return read_logs([log("time,sensor,value,activity,cause", *rows)]).activities.num_rows


def wide():
    """Its rows must not be filled up to the width of its headings."""
    headings = ",".join(f"c{n}" for n in range(30_000))
    log(f"time,{headings}", *(f"{n},1" for n in range(30_000)))
    tape = {"type": "replay", "file": "log.csv", "column": "c0"}
    return list(load(nodes={"n": {"models": {"tape": tape}}}).file_texts)


def fast_sensors():
    settings = {"sensors": many(4, {"type": "presence", "object": "bed", "period": "1ms"})()}
    script = log("wait(9d);")
    return dwellsim.run("starter", settings=settings, script=script, duration="250s").summary[
        "rows"
    ]


CASES = {
    "aliases": text(
        "s.yaml", lambda: doubling("a0: &a0 [x]\n", "a{m}: &a{m} [*a{n}, *a{n}]\n"), _TOO_MANY
    ),
    "aliases of a long text": text(
        "s.yaml",
        lambda: doubling(f"a0: &a0 {'x' * 9_999}\n", "a{m}: &a{m} [*a{n}, *a{n}]\n", 15),
        _TOO_MANY,
    ),
    "a long parameter": Case(
        lambda: load(parameters={"p": "x" * 100_000}, about=["$p"] * 1_000), _TOO_MANY
    ),
    "macros": Case(
        lambda: dwellsim.run(
            load(
                people=scripted(
                    doubling("macro(m0){wait(1);}m40();", "macro(m{m}){{m{n}();m{n}();}}")
                )
            )
        ),
        "a script runs past the limit",
    ),
    "macros with many arguments": Case(
        lambda: load(people=scripted(doubling(f"macro(m,t){{{'wait(t);' * 99}}}", "m({m});"))),
        "limit of 1,000 statements",
        {"VALUES": 1_000},
    ),
    "deep blocks": Case(lambda: load(people=scripted("repeat{" * 9_999 + "}" * 9_999)), "of 40"),
    "slips among many names": Case(slips, 'Did you mean "sensor_number_1234"?'),
    "overlapping activities": Case(overlapping, "2999"),
    "many causes": Case(causes, "3000"),
    "a wide series": Case(wide, "log.csv"),
    "tiny periods": Case(fast_sensors, "'readings': 1000000"),
}
