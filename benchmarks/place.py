"""`place` beside grids, random layouts and exhaustive search, all run on fresh seeds.

Usage: python -m benchmarks.place [exhaustive] [baselines] [recognition] [cost]
"""

import itertools
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import dwellsim
from benchmarks.place_cases import TEXTS
from dwellsim.radio.standards import STANDARDS
from dwellsim.study.place.baselines import grids, random_layouts
from dwellsim.study.place.drafts import draft_of
from dwellsim.study.place.hubs import HubTask
from dwellsim.study.place.motion import MotionTask
from dwellsim.study.place.placing import HUB_RUNS, SENSOR_RUNS, trials_for
from dwellsim.study.place.proposals import counts_for
from dwellsim.study.place.search import search

SEED, SEEDS, SITES = 100, 3, 600
#: The plan, the kind of device, the length of a run if not its own, and the budgets.
BASELINES = [
    ("apartment", "motion", "2d", (3, 6, 12)),
    ("workshop", "motion", "1d", (3, 6)),
    ("clinic", "motion", None, (5, 20)),
    ("clinic", "wifi", "3min", (2, 4)),
    ("clinic", "802.15.4", "3min", (3,)),
    ("hotspot", "wifi", "1min", (2,)),
    ("cabin", "wifi", "1min", (1,)),
    ("office-fire", "wifi", "1min", (2,)),
]
EXHAUSTIVE = [("cabin", "motion", "1d", (1, 2)), ("sheds", "wifi", None, (1, 2, 3))]
RECOGNITION = [("apartment", "motion", "2d", (3, 6, 12)), ("workshop", "motion", "1d", (3, 6))]
#: The plan, the sensors, the access points and the seeds. The peak is the process's, so far.
COST = [
    ("apartment", 6, 0, 5),
    ("office-fire", 0, 3, 5),
    ("large", 0, 12, 1),
    ("large", 100, 0, 1),
]


def scenario_of(name, folder):
    if name not in TEXTS:
        return name
    (file := Path(folder, f"{name}.yaml")).write_text(TEXTS[name])
    return file


def proposals(cases):
    """For each budget: the first cells of a row, the task, and what `place` chooses."""
    for name, kind, duration, budgets in cases:
        with tempfile.TemporaryDirectory() as folder:
            scenario = dwellsim.load(scenario_of(name, folder))
            draft = draft_of(scenario, {}, True, Path(folder), set())
            longest = SENSOR_RUNS if kind == "motion" else HUB_RUNS
            runs = trials_for(scenario, SEED, SEEDS, duration, longest)
            if kind == "motion":
                task = MotionTask(draft, runs, False, 4, SITES)
            else:
                task = HubTask(draft, runs, False, scenario.kinds[STANDARDS].kinds[kind], SITES)
            for budget in budgets:
                *_, chosen = search(task.estimate, counts_for(budget, task.fewest), SEED)
                yield [f"`{name}`", f"{budget} {kind}"], task, chosen


def row(*cells):
    shown = (f"{100 * cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(shown)} |", flush=True)


def head(*columns):
    row(*columns)
    print("|---" * len(columns) + "|")


def rivals(task, count):
    """All grids, and the random layouts."""
    even = grids(task.scenario.plan.layout, task.candidates, count)
    return even, random_layouts(task.candidates, count, SEED)


def baselines():
    head("Plan", "Budget", "`place`", "Best grid", "Best of 100 random", "Median random")
    for cells, task, chosen in proposals(BASELINES):
        even, random = rivals(task, len(chosen))
        own, *others = task.judge([chosen, *even, *random])[..., 0].mean(axis=1)
        of_grids, of_random = others[: len(even)], others[len(even) :]
        row(*cells, own, max(of_grids), max(of_random), np.median(of_random))


def exhaustive():
    head("Plan", "Budget", "Layouts", "`place`", "The best", "Short by, % of it")
    for cells, task, chosen in proposals(EXHAUSTIVE):
        every = list(itertools.combinations(range(len(task.candidates)), len(chosen)))
        benefits = task.judge(every)[..., 0].mean(axis=1)
        own, best = benefits[every.index(chosen)], benefits.max()
        row(*cells, f"{len(every):,}", own, best, 1 - own / best)


def minutes(scenario, seed, layouts):
    """From a run folder: each sensor's ONs in each minute, and each person's activity then."""
    with tempfile.TemporaryDirectory() as folder:
        run = dwellsim.run(scenario, seed=seed, out=folder)
        start, count = run.start.timestamp(), int((run.end - run.start).total_seconds() // 60)
        ons = {name: np.zeros(count) for names in layouts for name in names}
        query = f"SELECT sensor, floor((epoch(time) - {start}) / 60)::INT AS minute FROM readings"
        for each in run.sql(f"{query} WHERE text = 'ON'").to_pylist():
            if each["sensor"] in ons:
                ons[each["sensor"]][each["minute"]] += 1
        doing = {name: np.full(count, "", object) for name in scenario.spec.people}
        for each in run.sql("FROM activities ORDER BY depth").to_pylist():
            first, last = (
                round((each[key].timestamp() - start) / 60) for key in ("start_time", "end_time")
            )
            doing[each["agent"]][first:last] = each["activity"]
    return [np.column_stack([ons[name] for name in names]) for names in layouts], doing


def recognition():
    """A measure that the search knows nothing of: a classifier that has only the readings."""
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.metrics import recall_score

    head("Plan", "Budget", "`place`", "Grid", "Best of 100 random")
    for cells, task, chosen in proposals(RECOGNITION):
        others = [max(each, key=task.estimate.value) for each in rivals(task, len(chosen))]
        sensors, layouts = {}, []
        for number, layout in enumerate([chosen, *others]):
            own = {f"{name}_{number}": entry for name, entry in task.entries(layout).items()}
            sensors, layouts = sensors | own, [*layouts, list(own)]
        scenario = task.draft.with_section("sensors", sensors).load()
        known, fresh = (
            [minutes(scenario, seed, layouts) for seed in seeds]
            for seeds in (task.trials.known, task.trials.fresh)
        )
        recalls = np.zeros((len(layouts), len(scenario.spec.people)))
        for number, (column, person) in itertools.product(
            range(len(layouts)), enumerate(scenario.spec.people)
        ):
            x, new_x = (np.concatenate([ons[number] for ons, _ in runs]) for runs in (known, fresh))
            y, new_y = (np.concatenate([d[person] for _, d in runs]) for runs in (known, fresh))
            forest = RandomForestClassifier(
                20, min_samples_leaf=5, class_weight="balanced", random_state=0
            )
            guessed = forest.fit(x[y != ""], y[y != ""]).predict(new_x[new_y != ""])
            truth = new_y[new_y != ""]
            recalls[number, column] = recall_score(
                truth, guessed, labels=np.unique(truth), average="macro"
            )
        row(*cells, *recalls.mean(axis=1))


def cost():
    head("Plan", "Sensors", "Access points", "Seeds", "One plain run, CPU s", "CPU s", "Peak MB")
    for name, sensors, hubs, seeds in COST:
        with tempfile.TemporaryDirectory() as folder:
            began, file = time.process_time(), scenario_of(name, folder)
            budget = {"sensors": sensors, "access_points": hubs, "seeds": seeds}
            dwellsim.place(file, **budget, out=Path(folder, "placed"))
            took = time.process_time() - began
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000
            plain = dwellsim.run(file, out=Path(folder, "run")).summary["cpu_s"]
            row(f"`{name}`", *budget.values(), f"{plain:.1f}", round(took), peak)


if __name__ == "__main__":
    for part in (exhaustive, baselines, recognition, cost):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
            print()
