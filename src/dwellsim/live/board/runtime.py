"""Runs one node against the wall clock, and prints its signals for `dwellsim import`."""

import gc
import json
import sys

from dwellsim.core.values import columns
from dwellsim.devices.node import Node
from dwellsim.devs import SECOND, PacedClock, Simulator
from dwellsim.live.board.uplink import Uplink
from dwellsim.messages.mqtt import Publish, Subscribe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from dwellsim.devs.ports import Listener, Port

#: Starts each line of the log.
MARK = "@dwellsim "
_WAITS_FOR_PEERS = 10 * SECOND


def main(folder: str, seconds: "float | None" = None) -> None:
    """Run the node. On anything but an ESP32, the pins are simulated and there is no Wi-Fi."""
    simulator, uplink, peers = assemble(folder)
    gc.threshold(4_000)  # type: ignore[attr-defined]  # so that a small heap stays in one piece
    client = simulator.top.client

    def deliver(packet: Publish) -> None:
        simulator.inject(client.from_broker, packet)

    for topic in peers + [subscription[0] for subscription in client.subscriptions]:
        uplink.send(0, Subscribe(topic))  # before it says that it is there, so it misses nothing
    _wait_for(peers, uplink, deliver)
    uplink.on_message = deliver
    simulator.run(1 << 80 if seconds is None else round(seconds * SECOND))


class _ListeningClock(PacedClock):
    def wait(self, now: int, until: int, called: "Callable[[], bool]") -> int:
        self.wall.sleep(0)  # a node that is behind the clock would otherwise never listen
        return super().wait(now, until, called)


def assemble(folder: str, paced: bool = True) -> "tuple[Any, Uplink, list[str]]":
    """The node's simulator, its uplink and its peers' status topics. Nothing is connected yet.

    Only a `paced` one ever connects. The files' contents are freed on return, to spare the heap.
    """
    settings, secrets = _read(folder + "settings.json"), _read(folder + "secrets.json")
    print(MARK + json.dumps(settings.pop("header")))
    broker, kinds = settings["broker"], settings["kinds"]
    broker["password"] = secrets["mqtt"]
    for key in ("ca_file", "cert_file", "key_file"):
        broker[key] = broker[key] and folder + broker[key]
    for kind in sorted(kinds, key=lambda kind: kind != "base"):  # the largest, while there is room
        module, name = kinds[kind]
        gc.collect()
        kinds[kind] = getattr(__import__(module, None, None, [name]), name)
    board, online = None, lambda: True
    if sys.platform == "esp32":
        from dwellsim.live.board.esp32 import Esp32, Wifi

        board, online = Esp32(settings["pins"]), Wifi(settings["wifi"], secrets["wifi"]).joined
    gc.collect()
    blueprint = _read(folder + "node.json")
    node = Node(blueprint, kinds, settings["seed"], board)
    logged = blueprint["logged"]
    blueprint.clear()
    uplink = Uplink(
        broker, settings["status"], online, settings["repeated"], settings["run_status"]
    )
    simulator = Simulator(node, _ListeningClock(1, uplink) if paced else None)
    while logged:
        port = node.port(logged.pop(), False)
        simulator.listen(port, _logger(port))
    for end, value in settings["initial"]:
        if end[0] in node.models:
            simulator.inject(node.port(end, True), value)
    simulator.listen(node.client.to_broker, uplink.send)
    return simulator, uplink, settings["peers"]


def _read(name: str) -> "Any":
    with open(name) as file:
        return json.load(file)


def _logger(port: "Port") -> "Listener":
    def log(time: int, value: object) -> None:
        print(MARK + json.dumps((time, port.model.name, port.name) + columns(value)))

    return log


def _wait_for(peers: "list[str]", uplink: Uplink, deliver: "Callable[[Publish], None]") -> None:
    """Wait for the peers, so that all nodes take their samples together."""
    absent = set(peers)

    def note(packet: Publish) -> None:
        if packet.topic in peers and packet.payload == "online":
            absent.discard(packet.topic)
        elif packet.retain or not absent:
            deliver(packet)

    uplink.on_message = note
    give_up = uplink.read() + _WAITS_FOR_PEERS
    while (absent or not uplink.transport) and uplink.read() < give_up:
        uplink.sleep(2_000)
