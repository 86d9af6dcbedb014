"""Applies a run's settings, and puts each parameter's value where `$name` stands."""

import json
import math
import re
from collections.abc import Mapping
from numbers import Number
from typing import Any, NamedTuple

from dwellsim.core import limits
from dwellsim.core.errors import InputError, KeyPath, Problems, SourceLocation, quoted, unknown
from dwellsim.core.options import Option
from dwellsim.core.specs import parse_duration
from dwellsim.core.specs.base import checked
from dwellsim.core.textfiles.document import Document, weight
from dwellsim.scenario.spec import Parameter, ParametersSpec, ScenarioSpec

# The keys whose text may start with a brace.
_TEMPLATE = re.compile(r"mqtt\.(.*\.)?(topic|payload|base|xes_base)|nodes\..*\.(topic|publish)")
_REFERENCE = re.compile(r"\$+[^\W\d][\w-]*")


class Flag(NamedTuple):
    """A setting from an option of its own, whose value is taken as it is."""

    option: str
    value: object


def resolve(
    document: Document, settings: Mapping[str, object], kind: type[ScenarioSpec], problems: Problems
) -> dict[str, Any]:
    """Rewrite the document's data, and return the value of each parameter."""
    declared = document.data.get("parameters")
    names = list(declared) if isinstance(declared, dict) else []
    for key, value in settings.items():
        if key not in names:
            _set_path(document, key, value, names, kind, problems)
    given = {
        key: document.data.pop(key) for key in ParametersSpec.known_keys() if key in document.data
    }
    knobs = checked(ParametersSpec, given, problems)

    values: dict[str, tuple[Any, SourceLocation]] = {}
    for name, parameter in knobs.parameters.items():
        if name in settings:
            values[name] = _parsed(name, settings[name]), _option(name, settings[name])
        else:
            values[name] = parameter.default, problems.locate(("parameters", name))
        if fault := _out_of_bounds(parameter, values[name][0]):
            problems.add(values[name][1], f"the parameter {name} {fault}")
    document.data = _Substitution(document, values, problems).apply(document.data, ())
    return {name: _typed(value) for name, (value, _) in values.items()}


def make_defaults(
    document: Document, settings: Mapping[str, object], kind: type[ScenarioSpec], problems: Problems
) -> None:
    """Write the settings into the document's data, whose parameters stay parameters."""
    declared = document.data.get("parameters") or {}
    for key, value in settings.items():
        if key not in declared:
            _set_path(document, key, value, list(declared), kind, problems)
        else:
            parameters, default = document.data["parameters"], _parsed(key, value)
            rest = parameters[key] if isinstance(parameters[key], dict) else {}
            parameters[key] = rest | {"default": default}


def escape(data: Any) -> Any:
    """The data with a `$` added to each text that would otherwise be read as a parameter."""
    if isinstance(data, dict):
        return {key: escape(value) for key, value in data.items()}
    if isinstance(data, list):
        return [escape(value) for value in data]
    return f"${data}" if isinstance(data, str) and _REFERENCE.fullmatch(data) else data


def _typed(value: Any) -> Any:
    """Text that is a number as JSON writes one, as that number."""
    if isinstance(value, list):
        return [_typed(item) for item in value]
    plain = isinstance(value, str) and re.fullmatch(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?", value)
    return json.loads(value) if plain else value


def _option(key: str, value: object) -> SourceLocation:
    if isinstance(value, Flag):
        return SourceLocation(value.option)
    return SourceLocation(Option.SETTINGS.entry(key, value))


def _parsed(key: str, value: object) -> Any:
    """Text that opens a list or a mapping is YAML; other text is itself."""
    if isinstance(value, Flag):
        return escape(value.value)
    template = bool(_TEMPLATE.fullmatch(key))
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")) and not template:
        return Document(value, str(_option(key, value))).data
    if isinstance(value, Number) and not isinstance(value, bool):
        return str(value)
    return None if value in ("", "null") else value


def _set_path(
    document: Document,
    dotted: str,
    value: object,
    parameters: list[str],
    kind: type[ScenarioSpec],
    problems: Problems,
) -> None:
    option, parts = _option(dotted, value), dotted.split(".")
    if parts[0] not in kind.known_keys():
        problems.add(option, unknown("parameter or key", parts[0], parameters + kind.known_keys()))
        return
    node, path = document.data, ()
    while True:
        # A name may hold dots itself, so the longest key that is there wins.
        keys = {str(key): key for key in (node if isinstance(node, dict) else range(len(node)))}
        taken = next((n for n in range(len(parts), 0, -1) if ".".join(parts[:n]) in keys), 1)
        name, parts = ".".join(parts[:taken]), parts[taken:]
        if name not in keys and (isinstance(node, list) or (parts and _holds_names(path, kind))):
            problems.add(option, unknown(f"entry of {'.'.join(map(str, path))}", name, keys))
            return
        key = keys.get(name, name)
        path += (key,)  # type: ignore[assignment]
        if not parts:
            node[key] = _parsed(dotted, value)
            document.origins[path] = option
            return
        child = node[key] if name in keys else None
        if not isinstance(child, dict | list | None):
            problems.add(option, f"{name} is a single value, with no {quoted(parts[0])} inside.")
            return
        # A copy, since an alias may stand for the same mapping elsewhere.
        node[key] = {} if child is None else child.copy()
        node = node[key]


def _holds_names(path: KeyPath, kind: type[ScenarioSpec]) -> bool:
    """Whether a missing key there is a mistyped name, and not a setting left at its default."""
    if len(path) == 1:
        return path[0] in kind.named_sections()
    if len(path) == 2:
        return path[0] in ("plan", "fleet") and path[1] != "words"
    return path[::2] == ("nodes", "models")


def _out_of_bounds(parameter: Parameter, value: object) -> str | None:
    if value is None:
        return None
    if parameter.choices is not None and str(value) not in parameter.choices:
        return f"must be one of {', '.join(parameter.choices)}, not {quoted(value)}."
    for bound, sign, word in ((parameter.min, 1, "least"), (parameter.max, -1, "most")):
        if bound is not None:
            (limit, unit), (amount, own_unit) = _amount(bound), _amount(value)
            if unit != own_unit and limit and amount:
                return f"must be a {unit} written like {bound}, not {quoted(value)}."
            if not sign * (amount - limit) >= 0:
                return f"must be at {word} {bound}, not {quoted(value)}."
    return None


def _amount(value: object) -> tuple[float, str]:
    for read, kind in ((float, "number"), (parse_duration, "duration")):
        try:
            return read(value), kind  # type: ignore[arg-type]
        except (ValueError, TypeError):
            continue
    return math.nan, "neither"


class _Substitution:
    def __init__(
        self,
        document: Document,
        values: Mapping[str, tuple[Any, SourceLocation]],
        problems: Problems,
    ) -> None:
        self.document, self.values, self.problems = document, values, problems
        self.count = 0

    def apply(self, data: Any, path: KeyPath, in_value: bool = False) -> Any:
        self.count += weight(data)
        if self.count > limits.VALUES + 1:
            message = f"its parameters make more than the limit of {limits.VALUES:,} values."
            raise InputError.at(self.document.file, message)
        if isinstance(data, dict):
            return {key: self.apply(value, (*path, key), in_value) for key, value in data.items()}
        if isinstance(data, list | tuple):
            return [self.apply(value, (*path, n), in_value) for n, value in enumerate(data)]
        if in_value or not (isinstance(data, str) and _REFERENCE.fullmatch(data)):
            return data
        name = data[1:]
        if name.startswith("$"):
            return name
        if name not in self.values:
            self.problems.add(path, unknown("parameter", name, self.values))
            self.problems.excused.add(path)
            return data
        value, self.document.origins[path] = self.values[name]
        return self.apply(value, path, in_value=True)
