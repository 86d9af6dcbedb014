"""How long a compiled script is, worked out without running it."""

import math
from graphlib import TopologicalSorter
from typing import NamedTuple

from dwellsim.core.distributions import FIXED
from dwellsim.people import steps
from dwellsim.people.blocks import StepBlock


class ScriptSize(NamedTuple):
    """The fewest steps and least waiting in one run of a block. An endless one has infinities."""

    steps: float
    waiting: float


def _times(amount: float, times: float) -> float:
    """The product, capped so that it is infinite only if a factor is."""
    return amount * times if math.inf in (amount, times) else min(amount * times, 1e100)


def blocks_within(main: StepBlock) -> dict[StepBlock, list[tuple[StepBlock, float]]]:
    """It and all blocks that it may run, each with those that it runs itself, and how often."""
    inside: dict[StepBlock, list[tuple[StepBlock, float]]] = {}
    ahead = [main]
    while ahead:
        if (block := ahead.pop()) not in inside:
            inside[block] = [body for step in block.steps for body in step.bodies()]
            ahead += [body for body, _ in inside[block]]
    return inside


def size_of(main: StepBlock) -> ScriptSize:
    inside = blocks_within(main)
    sizes: dict[StepBlock, ScriptSize] = {}
    for block in TopologicalSorter({b: [i for i, _ in inside[b]] for b in inside}).static_order():
        legs = [step.legs for step in block.steps if isinstance(step, steps.WalkPlan)]
        inner = [(sizes[body], times) for body, times in inside[block] if times]
        waits = sum(float(row["a"][row["distribution"] == FIXED].sum()) for row in legs)
        sizes[block] = ScriptSize(
            len(block.steps) + sum(_times(max(size.steps, 1), times) for size, times in inner),
            waits + sum(_times(size.waiting, times) for size, times in inner if size.waiting),
        )
    return sizes[main]
