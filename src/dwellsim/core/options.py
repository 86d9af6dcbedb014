"""How a message names an option, so that each front end can spell it in its own way.

`f"Give it a duration ({Option.DURATION})."` holds a mark, which `spelled` turns into `duration=`
in Python, `--for` in the terminal and the field's label in the studio. An error keeps its marks
until it is shown. Any other text, such as a note, goes through `spelled` where it is made.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum, auto
from typing import NamedTuple

# Unicode reserves these characters for a program's own use, and `quoted` and `repr` escape them.
_OPEN, _NEXT, _CLOSE = "\ufdd0", "\ufdd1", "\ufdd2"
_PART = f"([^{_OPEN}-{_CLOSE}]*)"
_MARK = re.compile(_OPEN + _NEXT.join([_PART] * 3) + _CLOSE)
_TYPING_ADVICE = re.compile(rf" ?\([^()\n]*?{_MARK.pattern}[^()\n]*\)")
_LONGEST_VALUE = 80


class Mention(NamedTuple):
    """An option as a message names it. `key` and `value` are written as in Python, or empty."""

    field: str
    key: str = ""
    value: str = ""

    def __str__(self) -> str:
        return _OPEN + _NEXT.join(self) + _CLOSE


def mark(field: str) -> str:
    """The mark of the option of that name."""
    return str(Mention(field))


class Option(StrEnum):
    """The mark of each option that messages name. As a problem's place, it is the one at fault.

    The studio leaves out brackets that hold a mark, so advice on what to type goes in brackets.
    """

    @staticmethod
    def _generate_next_value_(name: str, *_: object) -> str:
        return mark(name.lower())

    ACCESS_POINTS = auto()
    ACTIVITIES = auto()
    ACTIVITY = auto()
    ALLOW = auto()
    AT = auto()
    CA_FILE = auto()
    CERT_FILE = auto()
    CLIENT_PER_SENSOR = auto()
    COPIES = auto()
    COPY = auto()
    COSIM = auto()
    COSIM_TIMEOUT_S = auto()
    COUNT = auto()
    COUNTERMEASURE = auto()
    DATE_ORDER = auto()
    DENSE = auto()
    DURATION = auto()
    END = auto()
    EVENTS = auto()
    FOLLOW = auto()
    FORMAT = auto()
    HOME_ASSISTANT = auto()
    HOST = auto()
    HOUSEHOLD = auto()
    HTTP = auto()
    INPUTS = auto()
    KEEP = auto()
    KEY_FILE = auto()
    LAYERS = auto()
    LEARN = auto()
    LEARN_SEEDS = auto()
    LINK = auto()
    LOCKSTEP = auto()
    LOCKSTEP_TIMEOUT_S = auto()
    MAX_RATE = auto()
    MODEL = auto()
    MOMENTS = auto()
    MQTT = auto()
    NUMBER = auto()
    OUT = auto()
    PAGE = auto()
    PASSWORD_FILE = auto()
    PAYLOAD = auto()
    PLAN = auto()
    PLUGINS = auto()
    PORT = auto()
    PREDICTOR = auto()
    PROGRAMS = auto()
    RADIO = auto()
    RANDOM = auto()
    REDUNDANT = auto()
    RESIDENTS = auto()
    RETAIN = auto()
    ROUTERS = auto()
    SAMPLE = auto()
    SCALE = auto()
    SCHEDULER = auto()
    SCRIPT = auto()
    SEED = auto()
    SEEDS = auto()
    SENSORS = auto()
    SETTINGS = auto()
    SHARE = auto()
    SIZE = auto()
    SPEED = auto()
    START = auto()
    TARGET = auto()
    TIMEZONE = auto()
    TOPIC = auto()
    UNIT = auto()
    VARY = auto()
    VERSION = auto()
    WIFI = auto()
    WINDOW = auto()

    def set_to(self, value: object) -> str:
        """The mark of this option with a value: `speed=60`, or `--speed 60`."""
        return str(Mention(self.name.lower(), value=_literal(value)))

    def entry(self, key: str, value: object = ...) -> str:
        """The mark of one entry of a mapping: `settings={'pace': 2}`, or `--set pace=2`."""
        return str(Mention(self.name.lower(), _literal(key), _literal(value)))


def _literal(value: object) -> str:
    if value is ...:
        return ""
    if isinstance(value, str):
        return repr(value if len(value) <= _LONGEST_VALUE else f"{value[:_LONGEST_VALUE]}…")
    return _literal(" ".join(repr(value).split()))[1:-1].replace("\\'", "'")


def unquoted(literal: str) -> str:
    """A mention's key or value as it was typed."""
    return re.sub(r"\\([\\'])", r"\1", literal[1:-1]) if literal.startswith(("'", '"')) else literal


def mentions(text: str) -> list[Mention]:
    return [Mention(*parts) for parts in _MARK.findall(text)]


def replace_marks(text: str, spell: Callable[[Mention], str]) -> str:
    return _MARK.sub(lambda found: spell(Mention(*found.groups())), text)


def without_typing_advice(text: str) -> str:
    """The text without the brackets that hold a mark."""
    return _TYPING_ADVICE.sub("", text)


#: These options are short for the keys of the same names in a scenario's `mqtt`.
MQTT_KEYS = ("activities", "outside", "payload", "qos", "retain", "topic", "zigbee2mqtt")
#: In Python these go to `dwellsim.Mqtt`.
_MQTT_ARGUMENTS = {"mqtt": "url"} | {
    name: name
    for name in (
        *("url", "version", "ca_file", "cert_file", "key_file", "password_file"),
        *("lockstep", "lockstep_timeout_s", "programs"),
        *("client_per_sensor", "home_assistant", "forget", "max_rate", "wait"),
    )
}


def _as_argument(mention: Mention) -> str:
    field, key, value = mention
    if field in MQTT_KEYS:
        field, key = "settings", repr(f"mqtt.{field}")
    if field == "plugins" and value:
        value = f"[{value}]"
    if field in _MQTT_ARGUMENTS:
        return f"Mqtt({_MQTT_ARGUMENTS[field]}={value})"
    return f"{field}={{{key}: {value or '...'}}}" if key else f"{field}={value}"


def for_python(text: str) -> str:
    return replace_marks(text, _as_argument)


def for_any_reader(text: str) -> str:
    """For text that is stored, by a process that does not know which front end it serves."""
    return replace_marks(without_typing_advice(text), lambda each: each.field.replace("_", " "))


_spellings: list[Callable[[str], str]] = [for_python]


def spelled(text: str) -> str:
    """The text with its options spelled for the front end that this process serves."""
    return _spellings[-1](text)


@contextmanager
def spelling(spell: Callable[[str], str]) -> Iterator[None]:
    """Inside this block, `spelled` and errors use `spell` in place of Python's spelling."""
    _spellings.append(spell)
    try:
        yield
    finally:
        _spellings.remove(spell)
