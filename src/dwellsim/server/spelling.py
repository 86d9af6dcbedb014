"""Words a message for the studio: options as its forms spell them, and none of Python's own."""

import re
from typing import Annotated

from pydantic import AfterValidator

from dwellsim.core.options import Option

#: Of the fields whose label is not just their name. Some are keys of the scenario here.
_LABELS = {
    "cosim": "outside simulator",
    "learn_seeds": "runs to learn from",
    "mqtt": "MQTT broker",
    "no_activities": "mqtt.activities: false",
    "no_retain": "mqtt.retain: false",
    "payload": "mqtt.payload",
    "sensors": "motion sensors",
    "settings": "parameters",
    "timezone": "time zone",
}
#: What is in quotes is the user's own text, and so is the line of SQL that DuckDB points at.
_OWN_TEXT = r'"[^"\n]*"|^LINE \d+:.*'
_FLAG = rf"(?<![^\s(])(?:{'|'.join(Option)})(?![\w-])"
_OPTIONS = re.compile(rf"{_OWN_TEXT}|({_FLAG})", re.MULTILINE)
_PIECES = re.compile(rf'{_OWN_TEXT}|({_FLAG})|( ?\((?:"[^"\n]*"|[^()"\n])*\))', re.MULTILINE)
#: What Python or a library said of a fault, which the command line shows; and what stands for it.
_INTERNALS = (
    (r"(this (?:file|part) is damaged) \(.*\)", r"\1. Copy the run folder anew, or run it again"),
    (r"(its process crashed): .*", r"\1. The server's terminal has the details"),
    (r"^[A-Z]\w*\(.*\)$", "dwellsim or a plug-in has a fault. Its terminal has the details"),
)


def label_of(field: str) -> str:
    return _LABELS.get(field, field.replace("_", " "))


def options_in(text: str) -> list[Option]:
    return [Option(flag) for flag in _OPTIONS.findall(text) if flag]


def spelled(text: str) -> str:
    """Each option becomes its label, and brackets that hold an option are left out."""

    def respell(piece: re.Match[str]) -> str:
        flag, brackets = piece.groups()
        if flag:
            return f'"{label_of(Option(flag).field)}"'
        return "" if brackets and options_in(brackets) else piece[0]

    for pattern, plain in _INTERNALS:
        text = re.sub(pattern, plain, text, flags=re.DOTALL)
    return _PIECES.sub(respell, text)


#: A message in an answer of the server.
Spelled = Annotated[str, AfterValidator(spelled)]
