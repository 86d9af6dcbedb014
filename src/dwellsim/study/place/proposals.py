"""Finds the best layouts for one kind of device, and judges them beside the baselines."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dwellsim.core.errors import InputError
from dwellsim.core.options import Option
from dwellsim.space import Layout
from dwellsim.study.place.baselines import RANDOM_LAYOUTS, grids, random_layouts
from dwellsim.study.place.search import Choice, search
from dwellsim.study.place.tasks import PlacementTask, Scores

_CURVE_STEPS = 8
#: A difference in benefit below CLOSE counts as none, and one above FAR as large.
CLOSE, FAR = 0.005, 0.05


class Proposal(NamedTuple):
    """The best layout found for one kind of device, with its scores and those of its rivals."""

    task: PlacementTask
    chosen: Choice
    #: The curve: numbers of new devices, and for each the estimate and the scores.
    counts: list[int]
    estimates: list[float]
    scores: Scores
    #: The scores of other layouts, by name.
    rivals: dict[str, Scores]

    @property
    def enough(self) -> int:
        """The fewest new devices that do about as well as all."""
        benefits = self.scores[..., 0].mean(axis=1)
        return self.counts[int(np.argmax(benefits >= benefits[-1] - CLOSE))]


def counts_for(budget: int, fewest: int = 0) -> list[int]:
    """The numbers of devices on the curve: all up to a small budget, or else a selection."""
    if budget <= _CURVE_STEPS:
        return list(range(fewest, budget + 1))
    steps = np.linspace(0, 1, _CURVE_STEPS + 1)
    counts = np.floor(steps * _CURVE_STEPS + steps**2 * (budget - _CURVE_STEPS)).astype(int)
    return sorted({max(count, fewest) for count in counts.tolist()})


def check_room(option: str, budget: int, room: int) -> None:
    if budget > room:
        raise InputError.at(option, f"this plan has places for {room:,}, not for {budget:,}.")


def propose(
    task: PlacementTask,
    layout: Layout,
    budget: int,
    seed: int,
    option: str,
    say: Callable[[str], object],
) -> Proposal:
    check_room(option, budget, sum(each.facing is None for each in task.candidates))
    if budget < task.fewest:
        raise InputError.at(
            option,
            f"the scenario relies on the names {', '.join(task.existing.named)}, and each needs "
            f"a new {task.noun} to take it over. Ask for {task.fewest} or more, or keep those "
            f"that are there ({Option.KEEP}).",
        )
    counts, value = counts_for(budget, task.fewest), task.estimate.value
    layouts = []
    for chosen in search(task.estimate, counts, seed):
        layouts.append(chosen)
        say(f"{task.noun}s: searching, {len(chosen)} of {budget}")
    rivals: dict[str, Choice | None] = {
        "an even grid": max(grids(layout, task.candidates, budget), key=value),
        f"the best of {RANDOM_LAYOUTS} random layouts": max(
            random_layouts(task.candidates, budget, seed), key=value
        ),
    }
    if task.existing.going:
        rivals[f"the old layout of {len(task.existing.going)}"] = None
    say(f"{task.noun}s: judging on fresh seeds")
    scores = task.judge([*layouts, *rivals.values()])
    others = dict(zip(rivals, scores[len(layouts) :], strict=True))
    estimates = [value(chosen) for chosen in layouts]
    return Proposal(task, layouts[-1], counts, estimates, scores[: len(layouts)], others)
