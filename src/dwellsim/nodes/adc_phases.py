"""Gives nodes that send by radio a clock of their own, so that they do not all send at once."""

from collections.abc import Collection

from dwellsim.devices.adc import Adc
from dwellsim.devs import Stream
from dwellsim.nodes.blueprints import Blueprint


def with_own_phase(blueprint: Blueprint, on_radios: Collection[str], seed: int) -> Blueprint:
    """The node, with its ADCs polling at a random share of their periods.

    Nodes that agree share the draw, so that they sample together. A node is left as it is if it
    has no radio and agrees with none that has, or if any of its ADCs is given a `phase`.
    """
    data, group = blueprint.data, {blueprint.data["name"], *blueprint.peers}
    adcs = {
        name: settings for name, kind, settings, _ in data["models"] if blueprint.kinds[kind] is Adc
    }
    if not any(node in on_radios for node in group) or any("phase" in s for s in adcs.values()):
        return blueprint
    share = Stream(seed, min(group), "node clock").uniform()
    phased = {name: s | {"phase": int(share * s["period"])} for name, s in adcs.items()}
    models = [(name, kind, phased.get(name, s), more) for name, kind, s, more in data["models"]]
    return blueprint._replace(data=data | {"models": models})
