"""The sensor that counts people."""

from typing import ClassVar

from dwellsim.sensors.kinds import PeriodicSensor, Phase, Properties, Values
from dwellsim.sensors.views import Samples


class CounterSensor(PeriodicSensor):
    """A sensor that counts the people in its area, as a camera overhead does.

    Give it `noise` to miscount.
    """

    properties: ClassVar[Properties] = {"people": "How many are there"}
    needs_place: ClassVar[bool] = True
    watches: ClassVar[bool] = True
    has_own_clock: ClassVar[bool] = True

    phase: Phase = None

    def read(self, samples: Samples) -> Values:
        return {"people": samples.people}
