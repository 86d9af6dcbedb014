"""The link from a run to an MQTT broker."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import KW_ONLY, dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

from dwellsim import limits
from dwellsim.errors import InputError
from dwellsim.live.access import Access, Address, password_for
from dwellsim.live.bridge import Bridge
from dwellsim.live.connections import Connections
from dwellsim.live.home_assistant import Discovery
from dwellsim.live.publisher import Publisher
from dwellsim.live.session import Session
from dwellsim.nodes.mqtt_spec import MqttSpec
from dwellsim.specs import parse_duration

_BACKLOG = 100  # messages in the embedded broker


@dataclass(frozen=True)
class Mqtt:
    """Hand this to `dwellsim.run` as `link`. The options are those of `dwellsim run`.

    `notify` gets a line for the user whenever the connection changes.
    """

    url: str
    _: KW_ONLY
    version: str = "3.1.1"
    password_file: str | Path | None = None
    ca_file: str | Path | None = None
    cert_file: str | Path | None = None
    key_file: str | Path | None = None
    client_per_sensor: bool = False
    home_assistant: bool = False
    forget: bool = False
    wait: str | timedelta = "0s"
    notify: Callable[[str], object] = lambda line: None

    def __post_init__(self) -> None:
        self.access()

    def access(self, port: int = 1883) -> Access:
        """`port` is the embedded broker's."""
        if self._embedded_port() is None:
            address = Address.parse(self.url)
        elif self.version == "5":
            raise InputError.at("--mqtt", "the embedded broker speaks 3.1.1. For 5, use Mosquitto.")
        else:
            address = Address("mqtt", "127.0.0.1", port)
        files = self.password_file, self.ca_file, self.cert_file, self.key_file
        password, *certificates = (None if file is None else Path(file) for file in files)
        return Access(address, self.version, password_for(address, password), *certificates)

    @contextmanager
    def connected(self, info: dict[str, Any]) -> Iterator[Bridge]:
        with self.session(info, MqttSpec.model_validate(info["mqtt"]), commandable=True) as session:
            bridge = Bridge(session, info["subscribes"])
            session.connect()
            yield bridge

    @contextmanager
    def session(
        self, info: Mapping[str, Any], spec: MqttSpec, commandable: bool
    ) -> Iterator[Session]:
        try:
            wait_s = parse_duration(self.wait) / 1e6
        except ValueError as error:
            raise InputError.at("--wait", str(error)) from None
        if self.client_per_sensor:
            _make_room_for_sockets(len(info["sensors"]))
        with ExitStack() as stack:
            connections, backlog = self.connections(stack)
            topics = spec.topics(info["name"])
            discovery = Discovery(info, topics, commandable) if self.home_assistant else None
            publisher = Publisher(connections, info, spec, self.client_per_sensor, discovery)
            session = Session(publisher, wait_s, self.forget, backlog)
            stack.callback(lambda: connections.close(politely=session.signed_off))
            yield session

    def connections(self, stack: ExitStack) -> tuple[Connections, Callable[[], int]]:
        """As yet with no client; and the broker's backlog. An embedded one lasts with `stack`."""
        port = self._embedded_port()
        backlog: Callable[[], int] = int  # which is 0: that of a real broker cannot be seen
        if port is not None:
            from dwellsim.live.embedded import embedded_broker

            broker = stack.enter_context(embedded_broker(port))
            port, backlog = broker.port, broker.backlog
        connections = Connections(self.access(port or 0), self.notify)
        connections.congested = lambda: backlog() > _BACKLOG
        return connections, backlog

    def _embedded_port(self) -> int | None:
        found = re.fullmatch(r"embedded(?::(.*))?", self.url.strip(), re.IGNORECASE)
        port = found and (found[1] or "1883")
        if port and not (re.fullmatch(r"[0-9]{1,5}", port) and int(port) < 65536):
            raise InputError.at("--mqtt", "after embedded: comes a port, as in embedded:1884.")
        return int(port) if port else None


def _make_room_for_sockets(clients: int) -> None:
    if clients > limits.CLIENTS:
        message = f"this would make more than the limit of {limits.CLIENTS:,} clients."
        raise InputError.at("--client-per-sensor", message)
    try:
        import resource
    except ImportError:  # Windows has no such limit
        return
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2 * clients + 256  # the embedded broker holds the other end of each
    if soft != resource.RLIM_INFINITY and soft < wanted:
        most = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))
