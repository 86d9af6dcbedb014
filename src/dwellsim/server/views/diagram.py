"""A scenario's nodes as boxes and wires."""

from itertools import islice
from typing import Any

from dwellsim.devices.node import SIMULATED_BOARD
from dwellsim.devices.topics import topic_matches
from dwellsim.nodes.checked import CheckedNodes

_MOST_NODES = 40


def diagram(checked: CheckedNodes) -> dict[str, Any]:
    """A model's box is named as in `signals`, NODE.MODEL. Wires join boxes by their numbers."""
    boxes: dict[tuple[str, str], dict[str, Any]] = {}
    wires: dict[tuple[int, int], None] = {}

    def box(section: str, name: str, kind: str = "", node: str | None = None) -> int:
        about = {"section": section, "name": name, "kind": kind, "node": node, "id": len(boxes)}
        return int(boxes.setdefault((section, name), about)["id"])

    nodes = dict(islice(checked.nodes.items(), _MOST_NODES))
    published = [topic for node in nodes.values() for _, topic, _ in node.data["publishes"]]
    for name, node in nodes.items():
        own = {m: box("models", f"{name}.{m}", kind, name) for m, kind, *_ in node.data["models"]}
        feeds = [(own[source], end) for (source, _), end in node.data["wires"]]
        feeds += [(box("sensors", sensor), end) for sensor, _, end in node.senses]
        for wanted, _, _, end in node.data["subscribes"]:
            topics = [topic for topic in published if topic_matches(wanted, topic)] or [wanted]
            feeds += [(box("topics", topic), end) for topic in topics]
        for source, (model, port) in feeds:
            if (target := own.get(port if model == SIMULATED_BOARD else model)) is not None:
                wires[source, target] = None
        for (model, _), topic, _ in node.data["publishes"]:
            if model in own:
                wires[own[model], box("topics", topic)] = None
        for (model, _), actuator, _ in node.works:
            wires[own[model], box("actuators", actuator)] = None
    return {"boxes": list(boxes.values()), "wires": list(wires), "node_count": len(checked.nodes)}
