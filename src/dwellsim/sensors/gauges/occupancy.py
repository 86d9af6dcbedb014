"""Gauges that follow the number of people in their area."""

from collections.abc import Iterator, Mapping
from typing import ClassVar

import numpy as np

from dwellsim.compiled import compiled
from dwellsim.messages.movement import TileEntries
from dwellsim.sensors.gauges.base import NumberGauge
from dwellsim.sensors.gauges.sources import (
    CountSource,
    GaugeInputs,
    Integers,
    SourceContext,
    TrueValueSource,
    TrueValueSteps,
)
from dwellsim.sensors.mounting import MountedSensor
from dwellsim.sensors.tile_index import TileSensorIndex, span_of, watches
from dwellsim.space.tiles import OUTSIDE


class OccupancySource(CountSource):
    """A source that counts the people in the interact area of each gauge."""

    is_local: ClassVar[bool] = True

    def __init__(self, gauges: Mapping[int, MountedSensor], context: SourceContext) -> None:
        super().__init__(gauges, context)
        areas = {number: each.footprint.interact for number, each in gauges.items()}
        self.index = TileSensorIndex.of(areas, context.site.plan.frame.size)
        self.tile_of = np.full(len(context.site.agents), OUTSIDE)

    def advance(self, inputs: GaugeInputs) -> Iterator[tuple[int, TrueValueSteps]]:
        crossings = _crossings(self.index, inputs.entries, self.tile_of)
        for number in set(crossings[0].tolist()):
            self.schedule(number, self.counted(number, crossings[1:, crossings[0] == number]))
        return self.apply_scheduled(inputs.until)

    def counted(self, number: int, crossings: Integers) -> Integers:
        """The events for a gauge, given those of people entering and leaving its area."""
        return crossings


@compiled
def _crossings(index: TileSensorIndex, entries: TileEntries, tile_of: Integers) -> Integers:
    """Rows of the gauge, time, change and agent of each step into or out of an area.

    It brings `tile_of`, the tile of each agent, up to date.
    """
    found = [(0, 0, 0, 0)][:0]
    for entry in range(len(entries.time)):
        time, agent, tile = entries.time[entry], entries.agent[entry], entries.tile[entry]
        before, tile_of[agent] = tile_of[agent], tile
        for here, there, change in ((tile, before, 1), (before, tile, -1)):
            for position in range(*span_of(index.first, here)):
                if not watches(index, index.sensors[position], there):
                    found.append((index.sensors[position], time, change, agent))
    rows = np.empty((4, len(found)), np.int64)
    for column in range(len(found)):
        rows[0, column], rows[1, column], rows[2, column], rows[3, column] = found[column]
    return rows


class OccupancyGauge(NumberGauge):
    """A gauge whose `true_value` is given the number of people in its area."""

    source: ClassVar[type[TrueValueSource]] = OccupancySource
    watches: ClassVar[bool] = True
