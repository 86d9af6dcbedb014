"""Finds the nodes that only have rules, and the models that several of them have in common."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from dwellsim.devices.adc import CONVERSION, Adc
from dwellsim.devices.rule import Rule
from dwellsim.messages.sharing import shared
from dwellsim.nodes.blueprints import Blueprint

#: A sensor's name, and one of its properties'.
SensorProperty = tuple[str, str]


class ModelUse(NamedTuple):
    """One model of one node, and where its output goes."""

    #: The node's place among the nodes, and the model's in its node.
    ranks: tuple[int, int]
    node: str
    model: str
    is_logged: bool
    actuators: list[str]
    #: (topic, retain)
    topics: list[tuple[str, bool]]


class CommonModel(NamedTuple):
    """A rule or an ADC, which stands for all that have the same settings and the same inputs."""

    kind: type
    settings: dict[str, Any]
    #: (port, what feeds it): a sensor's property, or the number of an ADC.
    inputs: list[tuple[str, SensorProperty | int]]
    uses: list[ModelUse]


@shared
class RuleWiring(NamedTuple):
    """The distinct models of some nodes, each known by its number. Read-only."""

    models: list[CommonModel]
    #: For each sensor's property and each ADC, (model, place of the port, port) of what it feeds.
    targets: dict[SensorProperty | int, list[tuple[int, int, str]]]


def plain_rule_nodes(
    nodes: Mapping[str, Blueprint], excluded: Collection[str]
) -> dict[str, Blueprint]:
    """The nodes that need no simulator of their own.

    Those that work one actuator are either all among them or none is, so that their orders keep
    their sequence within an instant.
    """
    plain = {name: node for name, node in nodes.items() if name not in excluded and _is_plain(node)}
    workers = defaultdict(list)
    for name, node in plain.items():
        for _, actuator, _ in node.works:
            workers[actuator].append(name)
    others = [node for name, node in nodes.items() if name not in plain]
    while others:
        for _, actuator, _ in others.pop().works:
            others += [plain.pop(name) for name in workers.pop(actuator, ()) if name in plain]
    return plain


def _is_plain(node: Blueprint) -> bool:
    """Whether it has only rules, which read either sensors or ADCs that sample them as they are."""
    data = node.data
    if node.faults or node.installed or data["subscribes"]:
        return False
    rules, adcs = {}, set()
    for name, kind, settings, _ in data["models"]:
        if node.kinds[kind] is Rule:
            rules[name] = settings
        elif node.kinds[kind] is Adc and _holds_its_sample(settings):
            adcs.add(name)
        else:
            return False
    sensing = {model for *_, (model, _) in node.senses}
    acting = {model for (model, _), *_ in (*node.works, *data["publishes"])}
    return not (acting & adcs) and all(
        source in adcs and target in rules.keys() - sensing and not rules[target]["pulses"]
        for (source, _), (target, _) in data["wires"]
    )


def _holds_its_sample(settings: Mapping[str, Any]) -> bool:
    """Whether an ADC gives the same sample in each period, until its input changes."""
    return not (settings.get("driver") or settings.get("noise")) and settings["period"] > CONVERSION


def common_wiring(nodes: Iterable[Blueprint]) -> RuleWiring:
    wiring, numbers = RuleWiring([], {}), dict[str, int]()
    for rank, node in enumerate(nodes):
        data, own = node.data, dict[str, int]()
        models = enumerate(data["models"])
        for place, (name, kind, settings, _) in sorted(
            models, key=lambda each: node.kinds[each[1][1]] is Rule
        ):
            inputs: list[tuple[str, SensorProperty | int]] = [
                (port, (sensor, prop))
                for sensor, prop, (model, port) in node.senses
                if model == name
            ]
            inputs += [
                (port, own[adc]) for (adc, _), (model, port) in data["wires"] if model == name
            ]
            own[name] = number = numbers.setdefault(repr((kind, settings, inputs)), len(numbers))
            if number == len(wiring.models):
                wiring.models.append(CommonModel(node.kinds[kind], settings, inputs, []))
                for port, source in inputs:
                    order = settings["sources"].index(port) if "sources" in settings else 0
                    wiring.targets.setdefault(source, []).append((number, order, port))
            use = ModelUse(
                (rank, place),
                data["name"],
                name,
                any(model == name for model, _ in data["logged"]),
                [actuator for (model, _), actuator, _ in node.works if model == name],
                [(topic, keep) for (model, _), topic, keep in data["publishes"] if model == name],
            )
            wiring.models[number].uses.append(use)
    return wiring
