"""What MQTT clients and a broker exchange. Runs on MicroPython."""

from collections import namedtuple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NamedTuple

    class Publish(NamedTuple):
        topic: str
        payload: str
        retain: bool

    class Subscribe(NamedTuple):
        """`topic` is a filter."""

        topic: str

else:
    Publish = namedtuple("Publish", ("topic", "payload", "retain"))
    Subscribe = namedtuple("Subscribe", ("topic",))
