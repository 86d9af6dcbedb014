"""What a case is, and short ways to make its input."""

import json
from collections.abc import Callable
from typing import NamedTuple

import dwellsim
from dwellsim.core.errors import DwellsimError
from tests.homes import write

ROOM = {"rooms": {"hall": {"rect": [0, 0, 4, 4]}}}
ADC = {"a": {"type": "adc", "value": 1}}


class Case(NamedTuple):
    attempt: Callable[[], object]
    #: What its refusal, or else its result, must hold.
    says: str
    #: Limits that are made smaller, where it would take minutes to reach the real one.
    lowered: dict[str, float] = {}  # noqa: RUF012
    refusal: type[Exception] = DwellsimError


def file(**scenario):
    return write("s.json", json.dumps({"plan": ROOM} | scenario))


def load(**scenario):
    return dwellsim.load(file(**scenario))


def loading(says, **scenario):
    """A value that is a function is made only when the case is run."""
    return Case(lambda: load(**{k: v() if callable(v) else v for k, v in scenario.items()}), says)


def text(name, make, says):
    return Case(lambda: dwellsim.load(write(name, make())), says)


def log(*rows):
    return write("log.csv", "".join(f"{row}\n" for row in rows))


def many(count, entry, prefix="n"):
    return lambda: {f"{prefix}{number}": entry for number in range(count)}


def scripted(script):
    return {"ada": {"script": script}}


def fleet(subspaces=None, **things):
    return {"subspaces": subspaces or {"dock": {"count": 2}}, "things": things}
