"""Keeps the topics of many homes apart."""

from dwellsim.nodes.mqtt_spec import MqttSpec
from dwellsim.world.mqtt_topics import FIELD

_HOME = "{home}"


def topic_settings(spec: MqttSpec, name: str | None = None) -> dict[str, str]:
    """The scenario's topics as settings, with `{home}` wherever a message would not show its home.

    A `name` stands for `{scenario}` in them, for homes whose scenarios have different names.
    """
    tells_home = _HOME in spec.payload or "{base}" in spec.topic
    topics = {
        "base": _with_home_level(spec.base),
        "topic": spec.topic if tells_home else _with_home_level(spec.topic),
        "xes_base": _with_home_level(spec.xes_base),
    }
    if spec.zigbee2mqtt:
        topics["zigbee2mqtt_base"] = _with_home_level(spec.zigbee2mqtt_base)
    for key, topic in (("command_topic", spec.command_topic), ("state_topic", spec.state_topic)):
        if topic and "{base}" not in topic:
            topics[key] = _with_home_level(topic)
    return {
        f"mqtt.{key}": topic.replace("{scenario}", name) if name else topic
        for key, topic in topics.items()
    }


def _with_home_level(topic: str) -> str:
    """`{home}` goes after the levels that never change, so that `home/#` still matches all."""
    if _HOME in topic:
        return topic
    levels = topic.rstrip("/").split("/")
    varying = (n for n, level in enumerate(levels) if {*FIELD.findall(level)} - {"scenario"})
    place = next(varying, len(levels))
    return "/".join([*levels[:place], _HOME, *levels[place:]])
