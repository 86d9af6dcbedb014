"""Faults of the sensors that are not gauges, which act on their finished readings."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dwellsim.messages.rows import NOTHING, Labels
from dwellsim.sensors import faults
from dwellsim.sensors.batches import FALSE_TRIGGER, ReadingBatch, naming_failures
from dwellsim.sensors.faults import FaultPeriods
from dwellsim.sensors.kinds import ActiveSensor, PassiveSensor
from dwellsim.sensors.mounting import MountedSensor
from dwellsim.sensors.views import Pulses
from dwellsim.space import TileGrid
from dwellsim.space.tiles import union


class FaultInjector:
    """The stage that applies the faults of one sensor to its readings.

    A false trigger repeats its latest reading. An active sensor that is installed, or whose
    dropout or sticking ends, reports its state if that is not what it last sent.
    """

    def __init__(self, number: int, mounted: MountedSensor, frame: TileGrid) -> None:
        self.number, self.mounted = number, mounted
        sensor, footprint = mounted.sensor, mounted.footprint
        values: Mapping[str, Any] | None = None
        with naming_failures(mounted):
            if isinstance(sensor, ActiveSensor):
                values = sensor.initial_state()
            elif isinstance(sensor, PassiveSensor) and len(footprint.interact):
                zero = np.zeros(1, np.int64)
                values = sensor.read(
                    Pulses(frame, footprint, zero, footprint.interact[:1], zero + 1)
                )
            #: Its latest values: the true ones, those after its faults, and those last sent.
            #: Each is None before there are any.
            self.true = self.shown = self.sent = (
                None if values is None else self._table(values, 1)[0]
            )

    def apply(
        self, batch: ReadingBatch | None, episodes: Sequence[FaultPeriods], since: int, until: int
    ) -> ReadingBatch | None:
        none = np.empty(0, np.int64)
        time, cause = (batch.time, batch.cause) if batch else (none, none)
        with naming_failures(self.mounted):
            table = self._table(batch.values if batch else None, len(time))
        starts = [each.start for each in episodes if each.fault.type == "false_trigger"]
        false_triggers = np.concatenate([none, *starts])
        false_triggers = false_triggers[false_triggers >= since]
        if self.true is None:
            false_triggers = false_triggers[false_triggers > time[0]] if len(time) else none
        recoveries = self._recoveries(episodes, since, until)
        repeats = np.concatenate([false_triggers, recoveries])
        if not len(time) and not len(repeats):
            return None
        order = np.concatenate([repeats, time]).argsort(kind="stable")
        time = np.concatenate([repeats, time])[order]
        causes = np.repeat([FALSE_TRIGGER, NOTHING], [len(false_triggers), len(recoveries)])
        cause = np.concatenate([causes, cause])[order]
        table = np.vstack([table[0] if self.true is None else self.true, table])
        table = table[(order >= len(repeats)).cumsum()]
        self.true = table[-1].copy()

        error = faults.error(episodes, time)
        for column, name in enumerate(self.mounted.sensor.properties):
            for row in np.flatnonzero(error).tolist() if name != "triggered" else ():
                if not isinstance(table[row, column], str | None):
                    table[row, column] += error[row]
        table = np.vstack([table[0] if self.shown is None else self.shown, table])
        table = table[faults.frozen(faults.during("stuck", episodes, time))]
        self.shown = table[-1].copy()
        kept = ~faults.during("dropout", episodes, time)
        for row in np.flatnonzero((order >= len(false_triggers)) & (order < len(repeats))).tolist():
            earlier = np.flatnonzero(kept[:row])
            sent: Any = table[earlier[-1]] if len(earlier) else self.sent
            kept[row] &= list(table[row]) != list(sent)
        if kept.any():
            self.sent = table[kept][-1].copy()
        values = dict(zip(self.mounted.sensor.properties, table[kept].T, strict=True))
        return ReadingBatch(self.number, time[kept], cause[kept], values) if kept.any() else None

    def _recoveries(self, episodes: Sequence[FaultPeriods], since: int, until: int) -> Any:
        """The times at which an active sensor can show its state again."""
        active = isinstance(self.mounted.sensor, ActiveSensor)
        ends = union(e.end for e in episodes if active and e.fault.type in ("dropout", "stuck"))
        return ends[(ends >= since) & (ends < until)]

    def _table(self, values: Mapping[str, Any] | None, count: int) -> Any:
        """A row of Python objects for each reading."""
        table = np.empty((count, len(self.mounted.sensor.properties)), object)
        for column, name in enumerate(self.mounted.sensor.properties if values else ()):
            given = (values or {})[name]
            labelled = isinstance(given, Labels)
            table[:, column] = (
                np.array([*given.words, None], object)[given.codes] if labelled else given
            )
        return table
