"""The gauge that a person wears, which follows their incidents and activities."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from dwellsim.core.specs import Name
from dwellsim.core.specs.base import Names
from dwellsim.core.specs.durations import Period
from dwellsim.messages.home import IntervalMark, SensorInfo
from dwellsim.sensors.gauges.base import Gauge
from dwellsim.sensors.gauges.sources import (
    CountSource,
    GaugeInputs,
    SensorInput,
    SourceContext,
    TrueValueSource,
    TrueValueSteps,
)
from dwellsim.sensors.kinds import Properties
from dwellsim.sensors.mounting import MountedSensor
from dwellsim.space import Plan


class WearerSource(CountSource):
    """A source that counts the incidents and activities of its wearer that each gauge detects."""

    takes: ClassVar[tuple[type, ...]] = (IntervalMark,)

    def __init__(self, gauges: Mapping[int, MountedSensor], context: SourceContext) -> None:
        super().__init__(gauges, context)
        self.site = context.site
        #: The number and the delay of each gauge, by its wearer and what it detects.
        self.detectors: dict[tuple[str, str], list[tuple[int, int]]] = {}
        for number, mounted in gauges.items():
            gauge: Any = mounted.sensor
            for label in set(gauge.detects):
                self.detectors.setdefault((gauge.wearer, label), []).append((number, gauge.delay))

    def take(self, now: int, message: SensorInput) -> bool:
        assert isinstance(message, IntervalMark)
        detectors = self.detectors.get((message.subject, message.name), ())
        for number, delay in detectors:
            change, wearer = 1 if message.starts else -1, self.site.agent_numbers[message.subject]
            self.schedule(number, np.array([[message.time + delay], [change], [wearer]]))
        return bool(detectors)

    def advance(self, inputs: GaugeInputs) -> Iterator[tuple[int, TrueValueSteps]]:
        return self.apply_scheduled(inputs.until)


class WearableSensor(Gauge):
    """A fall detector, a call button or the like: ALARM while its wearer does what it `detects`."""

    properties: ClassVar[Properties] = {"alarm": "ALARM or CLEAR"}
    states: ClassVar[tuple[str, ...]] = ("CLEAR", "ALARM")
    source: ClassVar[type[TrueValueSource]] = WearerSource
    ways: ClassVar[tuple[str, ...]] = ("wearer",)
    device_class: ClassVar[str | None] = "safety"

    wearer: Name = Field(description="The person who wears it.")
    detects: Names = Field(
        ["fall"], description="The kinds of incident, or the activities, that set it off."
    )
    delay: Period = Field("2s", description="How long it takes to notice a start or an end.")  # type: ignore[assignment]

    def reaction_time(self) -> tuple[int, int]:
        return 0, self.jitter  # its source counts the delay from the time that a mark gives

    def sees_people(self) -> bool:
        return False

    def sensor_info(self, plan: Plan) -> SensorInfo:
        return super().sensor_info(plan)._replace(wearer=self.wearer)
