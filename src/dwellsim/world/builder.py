"""Puts the models of all layers into one coupled model, and connects them by topic."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.devs import Coupled, Port, WiringError
from dwellsim.messages import Reading, topics
from dwellsim.messages.air import AirModel
from dwellsim.messages.sharing import shared
from dwellsim.messages.topics import Topic
from dwellsim.space.site import Site
from dwellsim.world.days import DayRecorder
from dwellsim.world.declarations import Declarations
from dwellsim.world.intervals import IntervalRecorder
from dwellsim.world.live_readings import ReadingStage
from dwellsim.world.news import NewsRecorder
from dwellsim.world.outside import OutsideSimulator
from dwellsim.world.position_recorder import PositionRecorder
from dwellsim.world.queues import QueueRecorder

if TYPE_CHECKING:
    from dwellsim.devs.models import AnyModel

#: The key on INTERVALS of a sender that writes its own rows.
ALREADY_RECORDED = "already recorded"


@shared
class _Keys(frozenset[Hashable]):
    """A set of keys that the copies of a simulation share."""


class Connection(NamedTuple):
    """A port that sends or receives on a topic. With no `keys`, it is for the whole topic."""

    port: Port
    keys: frozenset[Hashable] | None


class WorldOptions(NamedTuple):
    """What the caller of a run needs of its world."""

    #: The sensors whose readings are to be sent as they happen.
    announced: Collection[str] = ()
    #: Whether MQTT messages may come from outside.
    is_open: bool = False
    #: The simulators in other processes, by name.
    outside: Mapping[str, OutsideSimulator] = {}
    #: The microseconds for which it is to run, or 0 if that is not known.
    length: int = 0


class WorldBuilder:
    """What a layer builds its models with.

    A sender and a receiver on one topic are connected, unless both give `keys` and have none in
    common. That is decided once, here, so a model is never woken by what does not concern it.
    """

    def __init__(
        self, world: Coupled, site: Site, declared: Declarations, seed: int, options: WorldOptions
    ) -> None:
        self.world, self.site, self.declared = world, site, declared
        self.seed, self.options = seed, options
        self.senders: dict[Topic[Any], list[Connection]] = defaultdict(list)
        self.receivers: dict[Topic[Any], list[Connection]] = defaultdict(list)
        #: The sensors whose readings are needed as they happen.
        self.wanted = set(options.announced)
        self._delayed: Collection[str] = ()
        self._later: list[Callable[[], object]] = []

        #: Makes the model of the indoor air. Get that from `take_air`.
        self.air: Callable[[], AirModel] | None = None
        #: The radios, if the rows of the building's sensors must pass through them.
        self.reading_stage: ReadingStage | None = None
        #: When each of a fleet's "things" and "sensors" appears.
        self.appearances: dict[str, NDArray[np.int64]] = {}

        agents, self.queues = declared.agents, QueueRecorder(site.plan)
        self.positions = self.add(PositionRecorder("positions", agents.names, site.plan.layout))
        recorded = [role for role in agents.roles if role.is_recorded]
        self.receive(topics.MOVEMENT, self.positions.movement, recorded)
        self.intervals = self.add(IntervalRecorder("intervals", self.positions))
        self.receive(topics.INTERVALS, self.intervals.marks, keys=())
        self.receive(topics.NOTICES, self.add(NewsRecorder("news")).notices)
        self.receive(topics.DAYS, self.add(DayRecorder("days")).reports)

    def add(self, model: "AnyModel") -> "AnyModel":
        """Make a model a part of the world, and return it."""
        return self.world.add(model)

    def take_air(self) -> AirModel | None:
        """The model of the indoor air, for the first who asks. They must advance it."""
        make, self.air = self.air, None
        return make() if make else None

    def send(self, topic: Topic[Any], port: Port, keys: Iterable[Hashable] | None = None) -> None:
        """Put what leaves an output port on a topic."""
        self.senders[topic].append(connection(topic, port, keys, is_input=False))

    def receive(
        self, topic: Topic[Any], port: Port, keys: Iterable[Hashable] | None = None
    ) -> None:
        """Bring what is sent on a topic to an input port."""
        self.receivers[topic].append(connection(topic, port, keys, is_input=True))

    def receive_readings(
        self, port: Port, sensors: Collection[str], topic: Topic[Reading] = topics.READINGS
    ) -> None:
        """Bring these sensors' readings to a port as they happen. Others' may come with them.

        With DELIVERED as the `topic`, each comes when it has arrived by radio, if it does.
        """
        self.wanted.update(sensors)
        self.receive(topic, port, sensors)

    def send_readings(self, port: Port, sensors: Collection[str]) -> None:
        """Put these sensors' readings on their topics. Call it from `later`."""
        self.send(topics.READINGS, port, sensors)
        if not any(sensor in self._delayed for sensor in sensors):
            self.send(topics.DELIVERED, port, sensors)

    def delay_readings(self, taken: Port, delivered: Port, sensors: Collection[str]) -> None:
        """Have these sensors' readings pass through a model before they count as delivered."""
        self._delayed = sensors
        self.receive(topics.READINGS, taken, sensors)
        self.send(topics.DELIVERED, delivered, sensors)

    def later(self, build: Callable[[], object]) -> None:
        """Call this once all layers have built, for a model that depends on what they need."""
        self._later.append(build)

    def connect(self) -> None:
        """Finish the world. The layers have built."""
        for build in self._later:
            build()
        for topic, receivers in self.receivers.items():
            senders = self.senders.get(topic, [])
            by_key = defaultdict(list)
            for sender in senders:
                for key in (None,) if sender.keys is None else sender.keys:
                    by_key[key].append(sender)
            for port, keys in receivers:
                keyed = (each for key in (None, *(keys or ())) for each in by_key.get(key, ()))
                for source in dict.fromkeys(s.port for s in (senders if keys is None else keyed)):
                    self.world.connect(source, port)


def connection(
    topic: Topic[Any], port: Port, keys: Iterable[Hashable] | None, is_input: bool
) -> Connection:
    check_topic(topic)
    if not isinstance(port, Port) or port.is_input != is_input:
        needed = "receive on an input" if is_input else "send from an output"
        raise WiringError(f"A model must {needed} port, and {port!r} is not one.")
    return Connection(port, None if keys is None else _Keys(keys))


def check_topic(topic: object) -> None:
    if not isinstance(topic, Topic):
        raise WiringError(f"{topic!r} is not a topic. Take one from {topics.__name__}.")
