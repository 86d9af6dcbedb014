"""What a broker can do, where MQTT lets brokers differ."""

from collections.abc import Iterator
from typing import Any, NamedTuple

KEEP_ALIVE_S = 60


class BrokerFeatures(NamedTuple):
    """A broker's limits. MQTT 5 announces them; under 3.1.1 we learn them by being refused."""

    announced: bool = False
    max_qos: int = 2
    retain: bool = True
    packet_bytes: int | None = None
    keep_alive_s: int = KEEP_ALIVE_S

    @classmethod
    def from_connack(cls, properties: Any) -> "BrokerFeatures":
        return cls(
            True,
            getattr(properties, "MaximumQoS", 2),
            bool(getattr(properties, "RetainAvailable", True)),
            getattr(properties, "MaximumPacketSize", None),
            getattr(properties, "ServerKeepAlive", 0) or KEEP_ALIVE_S,
        )

    def fallbacks(self, qos: int, retain: bool) -> Iterator["BrokerFeatures"]:
        """The features that a broker may have if it refuses these flags, the fullest first."""
        for max_qos in (self.max_qos, *reversed(range(qos))):
            for has_retain in (True, False) if retain else (self.retain,):
                if (fewer := self._replace(max_qos=max_qos, retain=has_retain)) != self:
                    yield fewer


def publish_bytes(topic: str, text: str, qos: int, version: str | None) -> int:
    """The size of a whole PUBLISH packet with no properties (MQTT 5.0, 2.1.4 and 3.3)."""
    remaining = 2 + len(topic.encode()) + 2 * (qos > 0) + (version == "5") + len(text.encode())
    return 1 + (remaining.bit_length() + 6) // 7 + remaining
