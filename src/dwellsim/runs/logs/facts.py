"""What a log's files say of a sensor, apart from its readings."""

from collections.abc import Callable
from typing import NamedTuple


class SensorFacts(NamedTuple):
    """What a key, a column or the user's table states of one sensor. None is for not stated."""

    type: str | None = None
    room: str | None = None
    object: str | None = None
    on_exit: bool | None = None
    #: English words that describe it, from which more may be worked out.
    description: str | None = None
    #: What the rows call it, if that is not its name.
    id: str | None = None

    def over(self, lesser: "SensorFacts") -> "SensorFacts":
        """These facts, and those of `lesser` where these say nothing."""
        return lesser._replace(**{k: v for k, v in self._asdict().items() if v is not None})


NO_FACTS = SensorFacts()
#: Gives the type that the user states for the sensor with this name or id, if any.
StatedType = Callable[[str, str | None], str | None]
