"""What goes into and comes out of one sensor."""

from collections import namedtuple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NamedTuple

    class Command(NamedTuple):
        """`cause`, a person's name or None, tells an active sensor to do something."""

        sensor: str
        command: str
        cause: str | None

    class Reading(NamedTuple):
        """One message from a sensor. Times are microseconds from the start of the run."""

        time: int
        sensor: str
        seq: int
        values: dict[str, float | str]
        cause: str | None
        #: By the sensor's own clock.
        reported: int

else:
    Command = namedtuple("Command", ("sensor", "command", "cause"))
    Reading = namedtuple("Reading", ("time", "sensor", "seq", "values", "cause", "reported"))
