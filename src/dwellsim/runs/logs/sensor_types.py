"""Works out the type of a log's sensor from its name and from what it reports."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.errors import unknown
from dwellsim.core.units import MINUTE, SECOND
from dwellsim.core.values import state_number
from dwellsim.core.words import words_of
from dwellsim.runs.logs.cells import RowContent
from dwellsim.runs.logs.places import object_kind
from dwellsim.world.states import DOOR_STATES

MOTION, OTHER = "motion", "other"


def _by_word(**words_of_type: str) -> dict[str, str]:
    return {word: kind for kind, words in words_of_type.items() for word in words.split()}


#: The letters that CASAS puts before a sensor's number.
_STATE_LETTERS = _by_word(motion="M MA", contact="D", item="I", light="L LL")
_NUMBER_LETTERS = _by_word(temperature="T", power="P", illuminance="LS", light="L LL")
#: What stands before the dot in an entity of Home Assistant. Of `sensor` and `binary_sensor`, only
#: the rest of the name tells more.
_DOMAINS = _by_word(
    light="light",
    switch="switch fan input_boolean",
    contact="cover",
    other="""alarm_control_panel automation button calendar camera climate counter device_tracker
    event group humidifier image input_button input_datetime input_number input_select input_text
    lock media_player number person remote scene schedule script select siren sun text timer update
    vacuum valve water_heater weather zone""",
)
#: Words for what a two-state sensor senses. Most are Home Assistant's device classes.
_STATE_WORDS = _by_word(
    motion="motion movement pir occupancy presence",
    contact="contact opening reed",
    pressure="pressure mat",
    light="light lights lamp",
    switch="switch plug socket outlet relay",
    smoke="smoke",
    other="""battery tamper connectivity problem update running charging power lock gas co monoxide
    moisture leak flood vibration sound heat cold safety button doorbell bell led enabled""",
)
#: Words for what it is on, which count only if none says what it senses.
_FIXTURE_WORDS = _by_word(contact="door window gate", other="water rain fire")
_SEATS = {"bed", "chair", "sofa", "couch", "seat"}
_NUMBER_WORDS = _by_word(
    temperature="temperature temp",
    humidity="humidity",
    co2="co2 dioxide",
    illuminance="illuminance lux",
    power="power watts",
    other="""battery voltage current energy factor signal rssi linkquality count duration timeout
    sensitivity calibration offset target setpoint""",
)
_STATES = _by_word(
    motion="DETECTED MOTION NO_MOTION OCCUPIED UNOCCUPIED",
    contact=" ".join(DOOR_STATES),
    item="PRESENT ABSENT",
)
#: CASAS also names its motion sensors after the place that they watch, and nothing else.
_PLACE = re.compile(
    r"(guest|master|main)?(bed|bath|living|dining|laundry|sewing)?"
    r"(room|kitchen|hall|hallway|office|entry|lounge|loungechair|workarea)[a-z]?\d*"
)
#: Its name for the motion sensor at an outer door. The door itself says OPEN and CLOSE.
AT_THE_DOOR = "OutsideDoor"
#: Things that are ON while they are in use.
_APPLIANCES = _by_word(
    other="""kettle toaster stove oven cooker hob microwave fridge freezer coffee dishwasher washer
    washing dryer iron vacuum fan heater heating boiler pump tv television radio computer pc phone
    tap faucet shower flush cupboard cabinet drawer wardrobe alarm siren"""
)
#: The words of Kasteren, Ordóñez and ARAS for their devices. A photocell lies in a cupboard.
_DEVICES = _by_word(
    motion="pir motion sonar",
    contact="magnetic reed contact mercury photocell",
    pressure="pressure press mat force",
    switch="flush float electric ir temperature temp switch",
)
#: What a two-state sensor on each kind of object is likely to be.
_BY_OBJECT = _by_word(
    contact="door window cabinet wardrobe medicine fridge freezer microwave oven dishwasher washer "
    "dryer",
    pressure="bed sofa chair",
    switch="toilet basin sink shower stove toaster kettle coffee_machine tv computer radio fan",
    light="lamp",
)
#: A motion sensor fires again and again while someone is there, which no door or appliance does.
_FEWEST_PULSES, _SHORT_ON, _SHORT_OFF = 10, 30 * SECOND, MINUTE
_LONG_ON = 5 * MINUTE


@dataclass
class ReportedValues:
    """A summary of everything that one sensor reports in a log."""

    properties: set[str] = field(default_factory=set)
    #: In upper case.
    texts: set[str] = field(default_factory=set)
    #: Whether it has numbers other than 0 and 1.
    measures: bool = False

    def add(self, content: RowContent) -> None:
        self.properties.update(filter(None, [content.property]))
        self.texts.update([content.text.upper()] if content.text else [])
        self.measures |= content.value == content.value and content.value not in (0, 1)

    @property
    def has_states(self) -> bool:
        return any(state_number(text) is not None for text in self.texts)

    @property
    def says_on_or_off(self) -> bool:
        return bool(self.texts & {"ON", "OFF"})

    def is_from_namesake_door(self, text: str | None) -> bool:
        """Whether a reading with this text comes from a door that shares the sensor's name."""
        return text in DOOR_STATES and "ON" in self.texts


def stated_type(name: str, said: ReportedValues) -> str | None:
    """The type that its properties, its name or its states show, in that order; or None."""
    if said.properties and (ours := _types_by_properties().get(frozenset(said.properties))):
        return ours
    if len(said.properties) > 1:
        return MOTION if MOTION in said.properties else OTHER
    lone = next(iter(said.properties), None)
    if lone and (kind := _by_words(lone, said)):
        return lone if kind == OTHER else kind
    if name == AT_THE_DOOR and said.says_on_or_off:
        return MOTION
    own = {text for text in said.texts if not said.is_from_namesake_door(text)}
    by_states = (kind for state, kind in _STATES.items() if state in own)
    return (
        _by_code(name, said)
        or _by_words(name, said)
        or next(by_states, None)
        or (None if said.has_states else lone)
    )


def described_type(device: str, place: str) -> str | None:
    """The type of a two-state sensor, from words for the device and for where it is."""
    words = words_of(place)
    if {"light", "lights"} & set(words):
        return "light"
    by_device = _last(words_of(device), _DEVICES) or _last(words, _DEVICES)
    return by_device or _BY_OBJECT.get(object_kind(words) or "")


def given_type(word: str) -> str:
    """The type that the user means by a word. Raises ValueError."""
    known = [*_sensor_kinds(), OTHER]
    if word.casefold() in known:
        return word.casefold()
    if kind := _last(words_of(word), _DEVICES | _by_word(contact="door window")):
        return kind
    raise ValueError(unknown("type of sensor", word, known))


class PulseLengths:
    """The median times for which a sensor stays ON and OFF, and its number of pulses."""

    def __init__(self, time: NDArray[np.int64], on: NDArray[np.bool_]) -> None:
        lengths = np.diff(time)
        ons, offs = lengths[on[:-1] & ~on[1:]], lengths[~on[:-1] & on[1:]]
        self.count = len(ons)
        self.on, self.off = (float(np.median(each)) if len(each) else 0.0 for each in (ons, offs))


def is_surely_motion(name: str, pulses: PulseLengths, from_casas: bool) -> bool:
    """Whether its pulses, or its name and pulses, can only be a motion sensor's.

    `from_casas` says that the log has no heading row, like CASAS's and our `casas` export.
    """
    if pulses.count >= _FEWEST_PULSES and pulses.on <= _SHORT_ON and pulses.off <= _SHORT_OFF:
        return True
    if not _PLACE.fullmatch("".join(words_of(name))):
        return False
    return pulses.on <= _LONG_ON if from_casas else pulses.count > 1 and pulses.on <= _SHORT_ON


def may_be_motion(name: str, said: ReportedValues, pulses: PulseLengths) -> bool:
    """Whether nothing rules out a motion sensor. A name with a dot is Home Assistant's."""
    is_appliance = bool(_last(words_of(name), _APPLIANCES))
    return said.says_on_or_off and pulses.on <= _LONG_ON and not is_appliance and "." not in name


@cache
def _sensor_kinds() -> dict[str, frozenset[str]]:
    """The properties of each type of sensor."""
    from dwellsim.sensors.catalogue import (
        SensorCatalogue,  # slow to load, and exports do without it
    )

    return {name: frozenset(kind.properties) for name, kind in SensorCatalogue().kinds.items()}


@cache
def _types_by_properties() -> dict[frozenset[str], str]:
    return {properties: name for name, properties in _sensor_kinds().items()}


def _by_code(name: str, said: ReportedValues) -> str | None:
    if coded := re.fullmatch(r"([A-Z]{1,2})\d+", name.upper()):
        may_measure = said.measures or not said.has_states
        may_switch = said.has_states or not said.measures
        by_numbers = _NUMBER_LETTERS.get(coded[1]) if may_measure else None
        return by_numbers or (_STATE_LETTERS.get(coded[1]) if may_switch else None)
    domain, dot, _ = name.casefold().partition(".")
    return _DOMAINS.get(domain) if dot else None


def _by_words(name: str, said: ReportedValues) -> str | None:
    words = words_of(name)
    number_type = None if said.has_states else _last(words, _NUMBER_WORDS)
    if number_type or (said.measures and not said.has_states):
        return number_type
    kind = _last(words, _STATE_WORDS) or _last(words, _FIXTURE_WORDS)
    in_a_seat = _SEATS & set(words) and {"occupancy", "presence"} & set(words)
    return "pressure" if kind == MOTION and in_a_seat and "room" not in words else kind


def _last(words: Iterable[str], types: Mapping[str, str]) -> str | None:
    """The type of the last word that has one. In hall_motion_battery, the device comes first."""
    found = [types.get(word) or types.get(word.rstrip("0123456789")) for word in words]
    return next(filter(None, reversed(found)), None)
