"""Fits everything that a twin is written from: its residents, and its sensors' timing."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from dwellsim.study.arrays import Integers
from dwellsim.study.evidence.labels import LabelledEpisode
from dwellsim.study.evidence.motion import MotionPulses
from dwellsim.study.learn.activity_patterns import ActivityPattern, FittedLength, fit_manners
from dwellsim.study.learn.bands import Band, fit_bands
from dwellsim.study.learn.diaries import diary_of
from dwellsim.study.learn.habits import FittedHabit, fit_habits
from dwellsim.study.learn.home_log import HomeLog
from dwellsim.study.learn.sensor_map import SensorMap
from dwellsim.study.learn.stays import ResidentTrack
from dwellsim.study.learn.tracking import distinct, track
from dwellsim.study.learn.uses import uses_by

_ENOUGH_PULSES = 30
#: The hold is about this share of the mean of the shortest tenth of pulses.
_HOLD_SHARE = 0.9


@dataclass
class FittedResident:
    name: str
    track: ResidentTrack
    habits: list[FittedHabit]
    #: One for each of the labels of their diary.
    manners: list[ActivityPattern]
    speed: float = 0.7


@dataclass
class FittedHousehold:
    ground: SensorMap
    evidence: HomeLog
    zones: Integers
    bands: list[Band]
    residents: list[FittedResident]
    #: In seconds, by the name of the sensor. Empty if the log has too few OFFs to tell.
    holds: dict[str, float]
    #: What every hold is multiplied by, and how much it varies.
    hold: FittedLength = field(default_factory=lambda: FittedLength(1, 0.5))
    #: Of a small movement.
    stir: FittedLength = field(default_factory=lambda: FittedLength(3.5, 1.2))
    #: Walks add pulses that no stop can take away, so stops aim at the log over this factor.
    excess: float = 1.12


def fit_household(
    evidence: HomeLog,
    ground: SensorMap,
    logged: Mapping[str, str],
    episodes: Mapping[str, list[LabelledEpisode]],
) -> FittedHousehold:
    """`logged` has the log's name for the plan's sensors, and `episodes` all the residents."""
    every = evidence.pulses([logged[each.name] for each in ground.sensors])
    pulses, holds = distinct(every, ground), _holds(every, ground)
    diaries = [diary_of(own, evidence) for own in episodes.values()]
    who = track(pulses, diaries, ground, evidence.causes(pulses, list(episodes)))
    tracks = [
        ResidentTrack(pulses.take(who == n), diary, ground) for n, diary in enumerate(diaries)
    ]
    zones = ground.zones(np.bincount(pulses.sensor, minlength=len(ground.sensors)).astype(float))
    hold_s = float(np.median(list(holds.values()) or [2]))
    residents = []
    for name, own, uses in zip(
        episodes, tracks, uses_by(tracks, evidence, ground, logged), strict=True
    ):
        habits, manners = fit_habits(own.diary, evidence), fit_manners(own, zones, uses, hold_s)
        residents.append(FittedResident(name, own, habits, manners))
    return FittedHousehold(ground, evidence, zones, fit_bands(pulses.on), residents, holds)


def _holds(pulses: MotionPulses, ground: SensorMap) -> dict[str, float]:
    """Sensors are taken to be alike, but for one that is far from the rest."""

    def hold_s(own: MotionPulses) -> float | None:
        lengths = np.sort((own.off - own.on)[own.ended])
        if len(lengths) < _ENOUGH_PULSES:
            return None
        return max(_HOLD_SHARE * float(lengths[: len(lengths) // 10].mean()), 0.1)

    if (overall := hold_s(pulses)) is None:
        return {}
    own = [hold_s(pulses.take(pulses.sensor == n)) or overall for n in range(len(ground.sensors))]

    return {
        sensor.name: hold if hold > 2.5 * overall else overall
        for sensor, hold in zip(ground.sensors, own, strict=True)
    }
