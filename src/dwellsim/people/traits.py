"""Draws the lasting traits that set one person apart from others with the same routine."""

import math
from typing import NamedTuple

from dwellsim.core.units import HOUR
from dwellsim.devs import Stream
from dwellsim.people.personas import Persona
from dwellsim.people.spec import PersonSpec, Tendency

_MOST_DEVIATIONS = 2.2
_SLEEP_SPREAD = 0.65  # times the spread of `late`
#: The standard deviation of the logarithm of each trait that is a factor.
_LOG_SPREADS = {
    "speed": 0.12,
    "irregular": 0.35,
    "restless": 0.7,
    "goes_out": 0.9,
    "cooks": 0.9,
    "up_at_night": 1.0,
    "leaves_open": 0.7,
    "eats_on_sofa": 1.5,
}
_SPEED_SPREAD = 0.1


class Traits(NamedTuple):
    """One person's traits, as TraitsSpec describes them. The defaults change nothing."""

    late: float = 0.0
    sleep: float = 0.0
    irregular: float = 0.0
    speed: float = 1.0
    speed_spread: float = 0.0
    restless: float = 1.0
    goes_out: float = 1.0
    cooks: float = 1.0
    up_at_night: float = 1.0
    leaves_open: float = 0.0
    eats_on_sofa: float = 0.0
    stays_out: float = 0.0

    def chance(self, usual: float, tendency: Tendency | None) -> float:
        """The probability whose odds are those of `usual`, times the trait."""
        if tendency is None:
            return usual
        weighted: float = usual * getattr(self, tendency)
        return weighted and weighted / (weighted + 1 - usual)

    def rounded(self) -> dict[str, float]:
        """By name, with all times in hours."""
        in_hours = self._replace(irregular=self.irregular / HOUR)
        return {name: round(value, 2) for name, value in in_hours._asdict().items()}


def draw_traits(seed: int, name: str, spec: PersonSpec, persona: Persona | None) -> Traits:
    """Those that are given, and the rest drawn for the persona. Giving one changes no other."""
    drawn = {}
    if persona:
        stream = Stream(seed, name, "traits")

        def deviation() -> float:
            return max(-_MOST_DEVIATIONS, min(stream.normal(), _MOST_DEVIATIONS))

        drawn["late"] = persona.spread * deviation()
        drawn["sleep"] = persona.spread * _SLEEP_SPREAD * deviation()
        for trait, spread in _LOG_SPREADS.items():
            drawn[trait] = getattr(persona, trait, 1.0) * math.exp(spread * deviation())
        drawn["stays_out"] = persona.working_spread * deviation()
        drawn["speed_spread"] = _SPEED_SPREAD if spec.speed is None else 0
    given = {**dict(spec.traits or ()), "speed": spec.speed, "speed_spread": spec.speed_spread}
    return Traits(**drawn | {trait: float(v) for trait, v in given.items() if v is not None})
