"""The topics of a scenario, and how users' names and templates become parts of one."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Annotated, NamedTuple

from pydantic import AfterValidator

from dwellsim.core import limits
from dwellsim.core.errors import quoted, unknown

FIELD = re.compile(r"\{(\w+)\}")
_SENSOR_FIELDS = ("base", "scenario", "home", "sensor", "type", "room", "property")


@lru_cache(4_096)
def level(name: str) -> str:
    """A name as one level of a topic. Two names never give the same level."""
    return "".join(
        character
        if character.isprintable() and character not in "/+#%$"
        else "".join(f"%{byte:02X}" for byte in character.encode(errors="surrogatepass"))
        for character in name
    )


def with_home(template: str, home: int | None) -> str:
    """The template with `{home}` filled in. A home that runs alone is number 0."""
    return template.replace("{home}", str(home or 0))


def _checker(*fields: str, wildcards: bool = False) -> Callable[[str], str]:
    def check(topic: str) -> str:
        if not 0 < len(topic) <= limits.TOPIC_LENGTH or not topic.isprintable():
            raise ValueError(f"a topic has 1 to {limits.TOPIC_LENGTH:,} printable characters.")
        for field in FIELD.findall(topic):
            if field not in fields:
                raise ValueError(unknown("field", field, fields))
        plain = re.sub(r"(^|(?<=/))(\+(?=/|$)|#$)", "", topic) if wildcards else topic
        if "+" in plain or "#" in plain:
            rule = (
                "stand only for a whole level, # for the last" if wildcards else "are not allowed"
            )
            raise ValueError(f"in {quoted(topic)}, + and # {rule}.")
        if topic.startswith("$") and not wildcards:
            raise ValueError("topics that start with $ are the broker's own.")
        return topic

    return check


check_filter = _checker("base", "home", wildcards=True)
BaseTopic = Annotated[str, AfterValidator(_checker("scenario", "home"))]
TopicName = Annotated[str, AfterValidator(_checker("base", "home"))]
TopicFilter = Annotated[str, AfterValidator(check_filter)]
SensorTopic = Annotated[str, AfterValidator(_checker(*_SENSOR_FIELDS))]
ActuatorTopic = Annotated[
    str, AfterValidator(_checker("base", "scenario", "home", "actuator", "type", "room"))
]


class MqttTopics(NamedTuple):
    """The MQTT topics of one scenario."""

    base: str
    scenario: str
    template: str
    #: The number of this home among several, if it is one.
    home: int | None = None

    @classmethod
    def of(cls, scenario: str, base: str, template: str, home: int | None = None) -> "MqttTopics":
        base, template = with_home(base, home), with_home(template, home)
        return cls(
            base.replace("{scenario}", level(scenario)).rstrip("/"), scenario, template, home
        )

    def own(self, *names: str) -> str:
        """A topic under the base, with a level for each name."""
        return "/".join([self.base, *map(level, names)])

    def given(self, topic: str) -> str:
        """A topic or filter from the scenario. One of several homes keeps them under its base."""
        if self.home is not None and not re.search(r"^\$|\{base\}|\{home\}", topic):
            base_alone = self.base.removesuffix(f"/{self.home}")
            topic = "{base}/" + topic.removeprefix(f"{base_alone}/")
        return with_home(topic, self.home).replace("{base}", self.base)

    def sensor(self, name: str, about: Mapping[str, object], quantity: str) -> str:
        """`about` has the sensor's type and room."""
        names = {"scenario": self.scenario, "sensor": name, "property": quantity}
        names |= {"type": str(about["type"]), "room": str(about.get("room") or "building")}
        fields = {key: level(text) for key, text in names.items()} | {"base": self.base}
        return FIELD.sub(lambda found: fields[found[1]], self.template)

    def actuator(self, template: str, name: str, kind: str, room: str | None) -> str:
        """One of the user's topics for an actuator."""
        names = {"scenario": self.scenario, "actuator": name, "type": kind}
        names["room"] = room or "building"
        return FIELD.sub(lambda found: level(names.get(found[1], found[0])), self.given(template))

    def filter_for(self, template: str) -> str:
        """The filter that matches all topics of such a template."""
        levels = self.given(template).replace("{scenario}", level(self.scenario)).split("/")
        return "/".join("+" if FIELD.search(each) else each for each in levels)

    def command(self, actuator: str) -> str:
        return self.own("actuators", actuator, "set")

    def status(self, node: str) -> str:
        return self.own("nodes", node, "status")
