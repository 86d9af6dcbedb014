"""The base class of checked specs, and the messages for values that they refuse."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Annotated, Any, NamedTuple, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    ValidationInfo,
    model_validator,
)
from pydantic_core import ErrorDetails, PydanticCustomError

from dwellsim.core import limits
from dwellsim.core.errors import KeyPath, Problems, quoted, unknown
from dwellsim.core.options import Option
from dwellsim.core.specs.durations import parse_duration

CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


class _UnknownKey(NamedTuple):
    """Stands in for the value of an unknown key, to tell the message which keys are known."""

    known: list[str]


class Spec(BaseModel):
    """A part of a scenario: checked once, then read-only. An empty value counts as left out."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @classmethod
    def known_keys(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @model_validator(mode="before")
    @classmethod
    def _drop_empty_and_mark_unknown(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return {} if given is None else given
        known = cls.known_keys()
        return {
            key: value if key in known else _UnknownKey(known)
            for key, value in given.items()
            if value is not None or key not in known
        }

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Any:
        return self


def plain_name(name: str) -> str:
    """The name with composed accents and no space at the ends, so that look-alikes match."""
    return unicodedata.normalize("NFC", name).strip()


def check_name(given: str) -> str:
    name = plain_name(given)
    if not 0 < len(name) <= limits.NAME_LENGTH or CONTROL.search(name):
        raise ValueError(
            f"{quoted(name)} cannot be a name: use 1 to {limits.NAME_LENGTH} printable characters."
        )
    return name


def listed(given: object) -> object:
    """A list as it is, and anything else as a list of one item."""
    return given if isinstance(given, list | tuple) else [given]


def as_its_kind(what: str) -> PlainValidator:
    """A validator that checks an entry as the class that its `type` names.

    It looks the class up in the catalogue that the validation context holds.
    """

    def check(given: Any, info: ValidationInfo) -> Any:
        catalogue = (info.context or {})[f"{what}s"]
        name = given.get("type") if isinstance(given, dict) else None
        kind = catalogue.find(name) if isinstance(name, str) else None
        if kind is None:
            raise _unknown_type(given, what, catalogue.kinds)
        return kind.model_validate(given | {"type": kind.type_name()})

    return PlainValidator(check)


def _unknown_type(given: object, what: str, known: Iterable[str]) -> ValueError:
    """Why the `type` of this entry names none of the known kinds."""
    name = given.get("type") if isinstance(given, dict) else None
    if isinstance(given, dict) and any(str(key).startswith("type:") for key in given):
        return ValueError("put a space after each colon, as in type: NAME.")
    if not isinstance(name, str):
        return ValueError(f"give it a type, one of: {', '.join(known) or 'those of your plug-in'}.")
    message = unknown(f"{what} type", name, known)
    message += f" A kind of your own needs a plug-in ({Option.PLUGINS.set_to('FILE.py')})."
    return PydanticCustomError("about_key", "{message}", {"key": "type", "message": message})


def words_of(class_name: str) -> list[str]:
    """The words of a name such as FloorSensorGlobal or PIDControl, in lower case."""
    return [w.lower() for w in re.findall(r"[A-Z]+[0-9]*(?![a-z])|[A-Z]?[a-z0-9]+", class_name)]


Name = Annotated[str, AfterValidator(check_name)]
Text = Annotated[str, Field(max_length=2_000)]
Names = Annotated[list[Name], BeforeValidator(listed, json_schema_input_type=str | list[str])]
AnySpec = TypeVar("AnySpec", bound=Spec)


def validate(
    kind: type[AnySpec], data: object, context: object = None
) -> AnySpec | list[tuple[KeyPath, str]]:
    """The checked spec, or else the path and message of everything wrong with `data`."""
    try:
        return kind.model_validate(data, context=context)
    except ValidationError as error:
        return [explain(details) for details in error.errors(include_url=False)]


def checked(kind: type[AnySpec], data: object, problems: Problems) -> AnySpec:
    """The checked spec. If `data` is faulty, raises its problems with those found so far."""
    spec = validate(kind, data)
    if not isinstance(spec, list):
        return spec
    for path, message in spec:
        problems.add(path, message)
    raise problems.error()


_EXPECTED = {
    "bool": "true or false",
    "dict": "a mapping of names to values",
    "finite": "a finite number",
    "float": "a number",
    "int": "a whole number",
    "list": "a list, such as [a, b]",
    "model": "a mapping of keys to values",
    "string": "text",
    "tuple": "a list of numbers in [ ]",
}


def explain(details: ErrorDetails) -> tuple[KeyPath, str]:
    """Where one of pydantic's errors is, and what it means in plain words."""
    path = tuple(part for part in details["loc"] if part != "[key]")
    kind, given, context = details["type"], details["input"], details.get("ctx", {})
    subject = ".".join(quoted(part)[1:-1] for part in path) or "the file"
    if isinstance(given, _UnknownKey) and str(path[-1]).partition(":")[0] in given.known:
        return path, f"put a space after the colon in {quoted(path[-1])}."
    if isinstance(given, _UnknownKey) and str(path[-1]).endswith(")"):
        return path, 'inside { }, a value with a comma needs quotes, as in "uniform(1s, 5s)".'
    if isinstance(given, _UnknownKey) and str(path[-1]).isdigit():
        return path, f"{unknown('key', str(path[-1]), ())} Write decimals with a point."
    if isinstance(given, _UnknownKey):
        return path, unknown("key", str(path[-1]), given.known)
    if kind == "missing" and isinstance(path[-1], int):
        owner = subject.rpartition(".")[0]
        return path[:-1], f"{owner} has too few numbers, only {len(given)}."
    if kind == "missing":
        return path, f"{subject} is missing."
    if kind == "about_key":
        return (*path, context["key"]), context["message"]
    if kind == "value_error":
        return path, f"{subject}: {context['error']}" if path else str(context["error"])
    if kind == "string_too_long":
        most = context["max_length"]
        return path, f"{subject} has {len(given):,} characters, and may have at most {most:,}."
    if kind == "too_long":
        count, most = context["actual_length"], context["max_length"]
        return path, f"{subject} has {count or 'more'} items, and may have at most {most:,}."

    expected = _EXPECTED.get(kind.partition("_")[0]) if kind != "string_too_short" else None
    demand = f"should be {expected}" if expected else re.sub(r"^\w+ ", "", details["msg"])
    shown = {dict: "a mapping", list: "a list", type(None): "empty"}.get(type(given))
    message = f"{subject} {demand}" + (
        "." if kind == "too_short" else f", not {shown or quoted(given)}."
    )
    if kind == "float_parsing" and re.fullmatch(r"-?\d+,\d+", str(given)):
        message += " Write decimals with a point."
    return path, message


def at_least(shortest: str) -> AfterValidator:
    """A validator that refuses a duration shorter than this."""

    def check(duration: int) -> int:
        if duration < parse_duration(shortest):
            raise ValueError(f"it must be at least {shortest}.")
        return duration

    return AfterValidator(check)
