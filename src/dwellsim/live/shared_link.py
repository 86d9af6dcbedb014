"""The link from many homes in one process to one broker."""

import time
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, Self

from dwellsim.core.options import Option
from dwellsim.core.system import allow_open_files, peak_memory_mb
from dwellsim.live import home_assistant
from dwellsim.live.bridge import BrokerBridge
from dwellsim.live.embedded.process import BrokerProcess, broker_process
from dwellsim.live.link import Mqtt, make_room_for_sockets
from dwellsim.live.lockstep.protocol import clock_topic
from dwellsim.live.rate_limit import DEFAULT_RATE, RateLimit
from dwellsim.live.session import BrokerSession
from dwellsim.nodes.mqtt_spec import MqttSpec

#: The default limit on the rate grows by this many messages a second for each home.
_RATE_FOR_A_HOME = 5
#: The homes share the memory for topics and commands that they have seen, but each keeps so many.
_FEWEST_REMEMBERED = 300
#: From this many homes on, the embedded broker has its own process, to use another core.
_HOMES_FOR_A_PROCESS = 50


class SharedLink:
    """A link on which each home has its own client, status and last will.

    The homes share the limit on the rate, and the embedded broker. Use it in a `with` block.
    """

    def __init__(self, link: Mqtt, name: str, homes: int, is_paced: bool) -> None:
        self.name = name
        self.link, self.homes, self.is_paced = link, homes, is_paced
        self.sessions: list[BrokerSession] = []
        self._signed_off = False
        self.broker: BrokerProcess | None = None

    def __enter__(self) -> Self:
        make_room_for_sockets(self.homes, Option.COPIES)
        allow_open_files(4 * self.homes + 256)  # in Zigbee2MQTT's dialect, a home has two clients
        with ExitStack() as stack:
            link, port = self.link, self.link.embedded_port()
            # In this process, the broker would see to the steps of lock-step, but for one home.
            if port is not None and (self.homes >= _HOMES_FOR_A_PROCESS or link.lockstep):
                self.broker = stack.enter_context(broker_process(port))
                url = f"mqtt://127.0.0.1:{self.broker.port}"
                link = replace(link, url=url, max_rate=link.max_rate or 0)
            self.connections = connections = link.connections(stack)
            stack.callback(lambda: connections.close(politely=self._signed_off))
            self._stack = stack.pop_all()
        if broker := self.broker:  # it disconnects a subscriber that holds it up for too long
            connections.is_worth_waiting = lambda: broker.worker.alive
        if connections.rate.is_default:
            connections.rate = RateLimit(
                None, default=max(DEFAULT_RATE, _RATE_FOR_A_HOME * self.homes)
            )
        if not self.link.client_per_sensor:
            connections.fewer_clients_advice = f"Lower {Option.COPIES}"
        return self

    def __exit__(self, *error: Any) -> None:
        self._stack.__exit__(*error)

    def connect(self, info: dict[str, Any]) -> BrokerBridge:
        """Connect one more home. `info` is from `LiveRun.describe`."""
        connections, known = self.connections, len(self.connections.all)
        if self.link.client_per_sensor:
            make_room_for_sockets(
                max(known, self.homes) + len(info["sensors"]), Option.CLIENT_PER_SENSOR
            )
        spec = MqttSpec.model_validate(info["mqtt"])
        if spec.zigbee2mqtt:  # the bridge's last will takes a second client
            make_room_for_sockets(2 * self.homes, Option.COPIES)
        session = self.link.session_on(connections, info, spec, commandable=True)
        bridge = self.link.bridge(session, info, clock_topic(self.name, spec.home))
        bridge.most_remembered = max(bridge.most_remembered // self.homes, _FEWEST_REMEMBERED)
        filters = session.publisher.main.filters
        session.is_alone, connections.rate.is_paced = False, lambda: self.is_paced
        if home_assistant.CONFIGS in filters:  # or every home would be sent every other's
            filters.remove(home_assistant.CONFIGS)
        if self.sessions:
            for connection in connections.all[known:]:
                connections.connect_client(connection)
            bridge.publisher.check_sizes()
        else:
            session.connect(f", and likewise up to home {self.homes - 1}" * (self.homes > 1))
        self.sessions.append(session)
        connections.pump()
        return bridge

    def wait_for_subscribers(self, wait_s: float) -> None:
        connections, start = self.connections, time.monotonic() + wait_s
        while time.monotonic() < start and not connections.stopping():
            connections.pump(0.05)
            for session in self.sessions:
                session.publisher.send_pending()
        for session in self.sessions if wait_s and not connections.features.retain else ():
            session.publisher.repeat_states()

    def finish(self) -> None:
        """Return once the broker has all that the homes have sent."""
        self.connections.deliver()
        if self.broker:
            self.connections.wait_for(self.broker.deliver().done)
        self._signed_off = not self.connections.abandoned

    def notes(self) -> list[str]:
        of_broker = self.broker.report()[0] if self.broker else []
        return self.connections.notes + self.connections.rate.notes() + of_broker

    def peak_mb(self) -> int:
        """The most memory that this process has held, with that of a broker's process."""
        return peak_memory_mb() + (self.broker.report()[1] if self.broker else 0)
