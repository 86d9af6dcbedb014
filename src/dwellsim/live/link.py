"""The link from a run to an MQTT broker."""

import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from dwellsim.core import limits
from dwellsim.core.errors import InputError
from dwellsim.core.options import Option
from dwellsim.core.specs import parse_duration
from dwellsim.core.system import WINDOWS, allow_open_files
from dwellsim.live.access import BrokerAccess, BrokerAddress, password_for
from dwellsim.live.bridge import BrokerBridge
from dwellsim.live.connections import BrokerConnections
from dwellsim.live.home_assistant import Discovery
from dwellsim.live.lockstep.clock import LockstepClock
from dwellsim.live.publisher import Publisher
from dwellsim.live.rate_limit import DEFAULT_RATE, RateLimit
from dwellsim.live.session import BrokerSession
from dwellsim.nodes.mqtt_spec import MqttSpec
from dwellsim.options.running import BrokerOptions

#: Python can wait for only 512 sockets there.
_CLIENTS_ON_WINDOWS = 500


class Mqtt(BrokerOptions):
    """A link to an MQTT broker. Hand it to `dwellsim.run` as `link`.

    Its arguments are the broker's options in `dwellsim run --help`. `notify` is called with a line
    for the user whenever the connection changes.
    """

    def check_together(self) -> None:
        self.access()
        if self.programs and not self.lockstep:
            message = f"programs are waited for only in lock-step. Add {Option.LOCKSTEP}."
            raise InputError.at(Option.PROGRAMS, message)

    def access(self, port: int = 1883) -> BrokerAccess:
        """The checked address and credentials. `port` is that of the embedded broker."""
        if self.embedded_port() is None:
            address = BrokerAddress.parse(self.url)
        else:
            address = BrokerAddress("mqtt", "127.0.0.1", port)
        files = self.password_file, self.ca_file, self.cert_file, self.key_file
        password, *certificates = (None if file is None else Path(file) for file in files)
        return BrokerAccess(address, self.version, password_for(address, password), *certificates)

    @contextmanager
    def connected(self, info: dict[str, Any]) -> Iterator[BrokerBridge]:
        with self.session(info, MqttSpec.model_validate(info["mqtt"]), commandable=True) as session:
            bridge = self.bridge(session, info)
            session.connect()
            yield bridge

    def bridge(
        self, session: BrokerSession, info: Mapping[str, Any], clock: str | None = None
    ) -> BrokerBridge:
        """`clock` is the topic of its steps in lock-step, if that is not the usual one."""
        bridge = BrokerBridge(session, info["subscribes"])
        if self.lockstep:
            waiting = self.programs, self.lockstep_timeout_s
            bridge.lockstep = LockstepClock(session, bridge.watcher, *waiting, clock)
        return bridge

    @contextmanager
    def session(
        self, info: Mapping[str, Any], spec: MqttSpec, commandable: bool
    ) -> Iterator[BrokerSession]:
        if self.client_per_sensor:
            make_room_for_sockets(len(info["sensors"]), Option.CLIENT_PER_SENSOR)
        with ExitStack() as stack:
            connections = self.connections(stack)
            session = self.session_on(connections, info, spec, commandable)
            stack.callback(lambda: connections.close(politely=session.signed_off))
            yield session

    def session_on(
        self,
        connections: BrokerConnections,
        info: Mapping[str, Any],
        spec: MqttSpec,
        commandable: bool,
    ) -> BrokerSession:
        """Add one home's clients to these connections. They are not connected yet."""
        topics = spec.topics(info["name"])
        discovery = Discovery(info, topics, commandable) if self.home_assistant else None
        publisher = Publisher(connections, info, spec, self.client_per_sensor, discovery)
        return BrokerSession(publisher, parse_duration(self.wait) / 1e6, self.forget)

    def connections(self, stack: ExitStack) -> BrokerConnections:
        """The connections, with no client yet. An embedded broker lasts as long as `stack`."""
        if (port := self.embedded_port()) is None:
            return BrokerConnections(self.access(), self.notify, RateLimit(self.max_rate))
        from dwellsim.live.embedded import embedded_broker

        after_the_broker = stack.enter_context(ExitStack())
        broker = stack.enter_context(embedded_broker(port))
        rate = RateLimit(self.max_rate or 0)  # this broker makes the run wait for its subscribers
        connections = BrokerConnections(self.access(broker.port), self.notify, rate, broker)
        broker.stopping = lambda: connections.abandoned or connections.stopping()
        after_the_broker.callback(connections.relay_notes)
        return connections

    def limited_at_any_speed(self) -> "Mqtt":
        """A copy whose default rate limit also holds in a paced run.

        It is for runs whose speed the user did not choose.
        """
        is_default = self.max_rate is None and not (self.is_embedded or self.lockstep)
        return replace(self, max_rate=DEFAULT_RATE) if is_default else self

    @property
    def is_embedded(self) -> bool:
        return self.embedded_port() is not None

    def embedded_port(self) -> int | None:
        found = re.fullmatch(r"embedded(?::(.*))?", self.url.strip(), re.IGNORECASE)
        port = found and (found[1] or "1883")
        if port and not (re.fullmatch(r"[0-9]{1,5}", port) and int(port) < 65536):
            raise InputError.at(Option.MQTT, "after embedded: comes a port, as in embedded:1884.")
        return int(port) if port else None


def as_link(given: Mqtt | str) -> Mqtt:
    return given if isinstance(given, Mqtt) else Mqtt(given)


def make_room_for_sockets(clients: int, option: Option) -> None:
    most = _CLIENTS_ON_WINDOWS if WINDOWS else limits.CLIENTS
    if clients > most:
        message = f"this would make more than the limit of {most:,} clients."
        raise InputError.at(option, message)
    allow_open_files(2 * clients + 256)  # the embedded broker holds the other end of each
