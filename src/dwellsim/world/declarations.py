"""What the layers of a scenario tell one another while it is checked, as plain data."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dwellsim.core.errors import KeyPath
from dwellsim.messages.home import SensorInfo
from dwellsim.messages.sharing import shared
from dwellsim.world.agents import AgentRegistry
from dwellsim.world.mqtt_topics import MqttTopics

#: The reason to leave of those who set out with no message.
RUN_START = "start of the run"


class TimedEvent(NamedTuple):
    """Something that a scenario declares, with the earliest time at which it can happen."""

    path: KeyPath
    #: As the subject of a sentence, such as "ada's fall".
    what: str
    time: int
    #: How to make it come sooner.
    advice: str = "Make it earlier"
    #: False if the user chose no time for it, such as for what comes at random.
    is_planned: bool = True


class ScheduledChange(NamedTuple):
    """A change by which someone joins, is moved or is removed, or a device is installed: a row of
    `incidents`.
    """

    kind: str
    subject: str
    time: int


class RadioInfo(NamedTuple):
    """What other layers know of a radio."""

    name: str
    #: Its name in the scenario, which may stand for many.
    group: str
    carrier: str | None
    node: str | None
    is_hub: bool
    #: Why no packet can be sent to it, such as "is BLE, and so can only advertise"; or None.
    cannot_receive: str | None


class StationCounter(NamedTuple):
    """A sensor that counts things. Each of `places` has one, which is named PLACE.NAME."""

    name: str
    property: str
    period: int
    places: range


class Stations(NamedTuple):
    """The places of a fleet, by number. Those in `groups` can hold things."""

    names: Sequence[str]
    groups: dict[str, range]
    #: Infinite where there is no limit.
    seats: Sequence[float]
    counters: Sequence[StationCounter]


@shared
@dataclass
class Declarations:
    """What the layers of one scenario know of one another. It is read-only once that is loaded."""

    agents: AgentRegistry = field(default_factory=AgentRegistry)
    #: The people who are outside at the start, and come in later.
    arriving: set[str] = field(default_factory=set)
    #: The tile of each person whom nothing of their own moves, so that another layer may.
    idle: dict[str, int] = field(default_factory=dict)
    #: The activities and incidents that each person with a script can be labelled with.
    labels: dict[str, set[str]] = field(default_factory=dict)

    #: The sensors that can be listened to: a building's, and those of a fleet that are mentioned.
    sensors: dict[str, SensorInfo] = field(default_factory=dict)
    #: The texts that may name a sensor. A fleet has too many sensors to declare them all.
    mentions: set[str] = field(default_factory=set)
    #: The nodes that run inside the simulation.
    nodes: list[str] = field(default_factory=list)
    radios: list[RadioInfo] = field(default_factory=list)
    #: The radios' names in the scenario, each of which stands for any number of them.
    radio_groups: list[str] = field(default_factory=list)
    stations: Stations | None = None
    #: How many rows of `entities` of each level are numbered before those of the building.
    entity_counts: Counter[str] = field(default_factory=Counter)

    mqtt_topics: MqttTopics = field(init=False)
    #: The MQTT filters that layers listen to, besides those of nodes.
    mqtt_filters: set[str] = field(default_factory=set)

    #: For each message, the people who act on it.
    reacting: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    #: The messages at which someone is to leave the building. RUN_START if some leave unbidden.
    reasons_to_leave: set[str] = field(default_factory=set)
    #: For each alert, whether it is a call for help: one that comes again, or goes to one person.
    alerts: dict[str, bool] = field(default_factory=dict)
    #: Each message that is listened for, with where.
    listened_for: list[tuple[KeyPath, str]] = field(default_factory=list)
    #: The messages that can be sent to people.
    messages: set[str] = field(default_factory=set)
    #: The messages, activities and kinds of incident that can begin, and so end a run.
    events: set[str] = field(default_factory=set)
    #: The kinds of incident that are recorded only afterwards, and so cannot end one.
    late_events: set[str] = field(default_factory=set)
    #: Whether code that we do not know can send messages and begin events of any name.
    has_any_events: bool = False

    timed_events: list[TimedEvent] = field(default_factory=list)
    changes: list[ScheduledChange] = field(default_factory=list)

    def mention(self, data: Iterable[object]) -> None:
        """Add all texts in some nested lists and mappings to `mentions`."""
        for value in data:
            if isinstance(value, str):
                self.mentions.add(value)
            elif isinstance(value, dict):
                self.mention([*value, *value.values()])
            elif isinstance(value, list):
                self.mention(value)
