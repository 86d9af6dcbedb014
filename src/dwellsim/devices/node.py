"""Builds a node from its blueprint, the same way in a simulation and on a board."""

from dwellsim.devices.client import Client
from dwellsim.devs import Coupled, Stream
from dwellsim.devs.models import ports_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from dwellsim.devs import Port

#: The names of the two models that every node has.
CLIENT, SIMULATED_BOARD = "mqtt", "bench"


class Node(Coupled):
    """A node's models, coupled as its blueprint says.

    A blueprint is plain data, in which a port is [model, port]:

    models       [name, kind, settings, further arguments: "board" or "stream"]
    parts        the driver of each model that reads a pin or a UART
    wires        [port, port]
    subscribes   [filter, what the port takes, keys into the payload, port]
    publishes    [port, topic, retain]
    logged       ports

    `kinds` gives the class for each kind. With no `board`, the pins are simulated.
    """

    def __init__(
        self, blueprint: "Mapping[str, Any]", kinds: "Mapping[str, Any]", seed: int, board: "Any"
    ) -> None:
        super().__init__(blueprint["name"])
        self.client = self.add(Client(CLIENT))
        self.models: dict[str, Any] = {CLIENT: self.client}
        if board is None and any("board" in model[3] for model in blueprint["models"]):
            from dwellsim.devices.simulated_board import SimulatedBoard

            board = self.models[SIMULATED_BOARD] = self.add(
                SimulatedBoard(SIMULATED_BOARD, blueprint["parts"])
            )
        for name, kind, settings, further in blueprint["models"]:
            arguments = dict(settings)
            if "board" in further:
                arguments["board"] = board
            if "stream" in further:
                arguments["stream"] = Stream(seed, self.name, "model " + name)
            self.models[name] = self.add(kinds[kind](name, **arguments))
        for source, target in blueprint["wires"]:
            if target[0] in self.models:
                self.connect(self.port(source, False), self.port(target, True))
        for topic, takes, keys, target in blueprint["subscribes"]:
            if target[0] in self.models:
                self.connect(self.client.subscribe(topic, takes, keys), self.port(target, True))
        for source, topic, retain in blueprint["publishes"]:
            self.connect(self.port(source, False), self.client.publish(topic, retain))

    def port(self, end: "Any", is_input: bool) -> "Port":
        ports = ports_of(self.models[end[0]])
        return next(port for port in ports if port.name == end[1] and port.is_input == is_input)
