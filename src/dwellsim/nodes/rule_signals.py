"""Turns the outputs of models that many nodes have in common into rows of `signals`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.values import columns
from dwellsim.devices.adc import Adc
from dwellsim.messages.rows import SIGNALS, Labels, Rows, labels
from dwellsim.messages.sharing import shared
from dwellsim.nodes.rule_wiring import RuleWiring

Integers = NDArray[np.int64]


@shared
class _LoggedUses(NamedTuple):
    """The names under which each model is logged. Those of a model are in a row. Read-only."""

    #: For each model, the place of its first, and how many it has.
    first: Integers
    sizes: Integers
    model: Labels
    port: Labels
    node: Labels


class RuleSignals:
    """The outputs that have yet to become rows. A series of equal samples is one entry."""

    def __init__(self, wiring: RuleWiring) -> None:
        logged = [[use for use in each.uses if use.is_logged] for each in wiring.models]
        #: How many rows each output of each model makes.
        self.sizes = [len(uses) for uses in logged]
        sizes, uses = np.array(self.sizes), [use for each in logged for use in each]
        ports = np.array([each.kind is Adc for each in wiring.models], np.int64)
        self.uses = _LoggedUses(
            sizes.cumsum() - sizes,
            sizes,
            labels([f"{use.node}.{use.model}" for use in uses]),
            Labels(ports.repeat(sizes), ["action", "sample"]),
            labels([use.node for use in uses]),
        )
        self.series: list[tuple[int, int, int, int, float | None, str | None]] = []
        #: How many rows they make.
        self.waiting = 0

    def add(self, model: int, time: int, value: object, count: int = 1, period: int = 0) -> None:
        """Note that a model outputs a value `count` times, from `time` on."""
        if size := self.sizes[model] * count:
            self.series.append((model, time, count, period, *columns(value)))
            self.waiting += size

    def take_rows(self) -> Rows:
        """Call it only while some are `waiting`."""
        *numbers, values, texts = zip(*self.series, strict=True)
        model, first, count, period = np.array(numbers, np.int64)
        self.series, self.waiting, uses, words = [], 0, self.uses, labels(texts)
        series, nth = _spread(count)
        time = first[series] + nth * period[series]
        order = time.argsort(kind="stable")
        series, time = series[order], time[order]
        output, nth = _spread(uses.sizes[model[series]])
        series = series[output]
        use = uses.first[model[series]] + nth
        return Rows(
            SIGNALS.table,
            {
                "time": time[output],
                "model": Labels(uses.model.codes[use], uses.model.words),
                "port": Labels(uses.port.codes[use], uses.port.words),
                "value": np.array(values, float)[series],
                "text": Labels(words.codes[series], words.words),
                "node": Labels(uses.node.codes[use], uses.node.words),
            },
        )


def _spread(counts: Integers) -> tuple[Integers, Integers]:
    """Each position as often as its count says, and the number of each repeat."""
    positions = np.arange(len(counts)).repeat(counts)
    return positions, np.arange(len(positions)) - (counts.cumsum() - counts)[positions]
