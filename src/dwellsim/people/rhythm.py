"""Moves the times of a person's days by their traits, and by chance from day to day."""

from datetime import date

from dwellsim.core.units import DAY, HOUR
from dwellsim.devs import Stream
from dwellsim.people.routine_fit import DAWN
from dwellsim.people.traits import Traits

#: No time is moved further than this.
MOST_SHIFT = 4 * HOUR
#: The share of the trait `late` that is left in the afternoon, and at bedtime.
_AFTERNOON, _EVENING = 0.5, 0.85
#: The share of a late night that is slept off.
_CARRIED_OVER = 0.4
#: People stay up late far more readily than they go to bed early. Beyond this, a shift counts less.
_EARLY_NIGHT = -1.5 * HOUR
_ILL_LIE_IN = 1.5 * HOUR
#: The shift changes gradually from that of the morning to that of the afternoon between the first
#: two of these times, and to that of the evening between the last two.
_MORNING_ENDS, _AFTERNOON_BEGINS, _AFTERNOON_ENDS, _EVENING_BEGINS = (
    hours * HOUR for hours in (9, 13, 19, 21.5)
)


class Rhythm:
    """How much later than their routine says a person does things, on one day after another."""

    def __init__(self, seed: int, person: str, traits: Traits) -> None:
        self.stream, self.traits = Stream(seed, person, "rhythm"), traits
        self.morning = self.afternoon = self.evening = self.next_morning = 0.0

    def begin(self, day: date, weekend_h: float, is_ill: bool) -> None:
        """Draw the day's evening, and the morning after it."""
        late, half_sleep = self.traits.late * HOUR, self.traits.sleep * HOUR / 2
        night, morning = (self.stream.normal(0, self.traits.irregular) for _ in range(2))
        self.morning, self.afternoon = self.next_morning, _AFTERNOON * late
        self.evening = _EVENING * late - half_sleep + night
        self.evening = max(self.evening, _EARLY_NIGHT + (self.evening - _EARLY_NIGHT) / 4)
        self.next_morning = late + half_sleep + _CARRIED_OVER * night + 0.7 * morning
        self.next_morning += weekend_h * HOUR * (day.weekday() in (4, 5)) + _ILL_LIE_IN * is_ill

    def shifted(self, clock: float) -> int:
        """`clock` counts from the day's midnight, and may reach into the next morning."""
        if clock >= DAY + DAWN:
            shift = self.next_morning
        elif clock < _AFTERNOON_BEGINS:
            share = max(clock - _MORNING_ENDS, 0) / (_AFTERNOON_BEGINS - _MORNING_ENDS)
            shift = self.morning + share * (self.afternoon - self.morning)
        else:
            share = min(max(clock - _AFTERNOON_ENDS, 0) / (_EVENING_BEGINS - _AFTERNOON_ENDS), 1)
            shift = self.afternoon + share * (self.evening - self.afternoon)
        return round(clock + max(-MOST_SHIFT, min(shift, MOST_SHIFT)))
