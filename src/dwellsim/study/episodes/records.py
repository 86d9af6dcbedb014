"""What a run holds of an episode, in ticks from the start of its replay."""

from typing import NamedTuple

from dwellsim.core.units import SECOND
from dwellsim.runs import Run
from dwellsim.runs.states import NUMBER_SQL
from dwellsim.study.compare.streams import motion_numbers
from dwellsim.study.episodes.evidence import Pulse
from dwellsim.study.episodes.spots import TICK

_SHORT = round(2 / TICK)


class EpisodeLabel(NamedTuple):
    activity: str
    start: int
    end: int
    #: The sensors that went ON with its two marks, where there are such.
    begun_at: int | None
    ended_at: int | None


class EpisodeRecords:
    """`sensors` has a number for each name in the run that is a motion sensor of the plan."""

    def __init__(self, run: Run, sensors: dict[str, int], start: int, end: int) -> None:
        self.run, self.sensors, self.start, self.end = run, sensors, start, end
        self.ticks = round((end - start) / TICK)

    def pulses(self) -> list[Pulse]:
        """One whose ON or OFF was lost is short. A sensor's first OFF ends one from the start."""
        rows = self.run.sql(
            "SELECT sensor, value, text, epoch_us(time) AS at FROM readings "
            "WHERE received NOT NULL "
            f"AND time >= to_timestamp({self.start}) "
            f"AND time < to_timestamp({self.end}) ORDER BY time, seq"
        )
        found: list[Pulse] = []
        since: dict[int, int | None] = {}
        names, times = rows["sensor"].to_pylist(), rows["at"].to_pylist()
        for name, on, time in zip(names, motion_numbers(rows).tolist(), times, strict=True):
            if (sensor := self.sensors.get(name)) is None or on not in (0, 1):
                continue
            began, tick = since.get(sensor, None if on else 0), self._tick(time)
            if began is not None:
                found.append((sensor, began, began if on else tick))
            elif not on:
                found.append((sensor, max(tick - _SHORT, 0), tick))
            since[sensor] = tick if on else None
        return found + [(sensor, on, self.ticks) for sensor, on in since.items() if on is not None]

    def labels(self) -> dict[str, list[EpisodeLabel]]:
        """All of each agent's, in order of their starts."""
        marked = f"(SELECT list(sensor) FROM readings WHERE {NUMBER_SQL} = 1 AND time = {{}})"
        rows = self.run.sql(
            "SELECT agent, activity, epoch_us(start_time) AS since, epoch_us(end_time) AS until, "
            f"{marked.format('start_time')} AS begun, {marked.format('end_time')} AS ended "
            "FROM activities ORDER BY since, depth"
        )
        found: dict[str, list[EpisodeLabel]] = {}
        for agent, activity, start, end, *marks in zip(*rows.to_pydict().values(), strict=True):
            # Of several at one instant, there is no telling which had the mark.
            begun, ended = (self.sensors.get(m[0]) if m and len(m) == 1 else None for m in marks)
            label = EpisodeLabel(activity, self._tick(start), self._tick(end), begun, ended)
            found.setdefault(agent, []).append(label)
        return found

    def _tick(self, time: int) -> int:
        """The middle of its second, since a log's fractions are often unreliable."""
        return round((time // SECOND - self.start + 0.5) / TICK)
