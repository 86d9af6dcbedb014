"""Changes the text of a scenario only where its data has changed, so that comments stay."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, ScalarNode

from dwellsim.core.errors import InputError
from dwellsim.core.specs import plain_name
from dwellsim.core.textfiles.document import Document

#: The start and end of some text, and its replacement.
_Splice = tuple[int, int, str]
_PLAIN = re.compile(r"-?[\w$][\w$.-]*( [\w$.-]+)*")
_LARGE = 300_000  # characters, beyond which YAML is too slow to read


def spliced(text: str, old: dict[str, Any], new: dict[str, Any]) -> tuple[str, bool]:
    """Change `text`, which holds `old`, to hold `new`. Also return whether its layout was kept."""
    if len(text) > _LARGE:
        return json.dumps(new, ensure_ascii=False), False
    if not text.lstrip().startswith("{"):
        root = YAML(typ="safe", pure=True).compose(text)
        for start, end, replacement in reversed(list(_splices(text, root, old, new))):
            text = text[:start] + replacement + text[end:]
        try:  # an anchor may have gone with its entry
            if Document(text, "").data == as_read(new):
                return text, True
        except InputError:
            pass
    return "".join(_entry(key, value, 0) for key, value in new.items()), False


def as_read(data: Any) -> Any:
    """The data with each number and truth value as text, as a Document has them."""
    if isinstance(data, dict):
        return {key: as_read(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [as_read(value) for value in data]
    if isinstance(data, bool):
        return json.dumps(data)
    return None if data is None else str(data)


def _splices(text: str, node: Any, old: dict[str, Any], new: dict[str, Any]) -> Iterator[_Splice]:
    """The changes, in order, to a mapping that has one entry on each line."""
    first = node.value[0][0].start_mark
    start = end = first.index - first.column
    added = {key: _entry(key, new[key], first.column) for key in new if key not in old}
    if "name" in added:
        yield start, start, added.pop("name")
    for key, value in node.value:
        name, start = plain_name(key.value), key.start_mark.index - key.start_mark.column
        end = text.find("\n", max(_end_of(value), key.end_mark.index) - 1) + 1
        if name not in new:
            yield start, end, ""
        elif as_read(new[name]) != old[name]:
            in_lines = isinstance(value, MappingNode) and not value.flow_style
            own = value.start_mark.index > start  # an alias has the marks of its anchor
            if in_lines and own and new[name] and isinstance(new[name], dict):
                yield from _splices(text, value, old[name], new[name])
            else:
                yield start, end, _entry(name, new[name], first.column)
    gap = "" if first.column else "\n"
    yield end, end, "".join(gap + entry for entry in added.values())


def _end_of(node: Any) -> int:
    """Where a node's text ends. The mark of a block or an empty value is past later comments."""
    if isinstance(node, ScalarNode) or node.flow_style:
        return 0 if node.start_mark.index == node.end_mark.index else int(node.end_mark.index)
    last = node.value[-1]
    return max(map(_end_of, last)) if isinstance(node, MappingNode) else _end_of(last)


def _entry(key: str, value: Any, indent: int) -> str:
    head = f"{' ' * indent}{_flow(key)}:"
    if isinstance(value, dict) and any(isinstance(inner, dict) for inner in value.values()):
        return head + "\n" + "".join(_entry(*inner, indent + 2) for inner in value.items())
    return f"{head} {_flow(as_read(value))}\n"


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(v)}" for key, v in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_flow, value))}]"
    plain = value is not None and value != "null" and _PLAIN.fullmatch(value)
    return str(value) if plain else json.dumps(value, ensure_ascii=False)
