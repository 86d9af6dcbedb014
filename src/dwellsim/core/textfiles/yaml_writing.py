"""Writes plain data as YAML, in the style of the examples."""

import re
from typing import Any

import yaml

_TEXT, _WORDS = "tag:yaml.org,2002:str", re.compile(r"\w[\w .-]*")
#: Words that YAML 1.2 reads as a truth value, a null, a number or a date.
_NO_TEXT = re.compile(
    r"true|True|TRUE|false|False|FALSE|null|Null|NULL|0b[01_]+|0o[0-7_]+|0x[0-9a-fA-F_]+"
    r"|[0-9][0-9_]*(\.[0-9_]*)?([eE]-?[0-9]+)?|[0-9]{4}-[0-9]{2}-[0-9]{2}"
)
#: YAML 1.1, which the library follows, takes these for line breaks.
_OLD_BREAKS = re.compile("[\x85\u2028\u2029]")
_NEVER_FOLDED = 2**30  # columns
_Base: Any = yaml.CSafeDumper if yaml.__with_libyaml__ else yaml.SafeDumper


class YamlEntry(dict[str, Any]):
    """A mapping that is written on one line."""


def yaml_text(data: dict[str, Any]) -> str:
    """A line for each item, but for a list of numbers and a YamlEntry."""
    text: str = yaml.dump(
        data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=_NEVER_FOLDED
    )
    return text


class _Dumper(_Base):  # type: ignore[misc]
    """LibYAML's writer, with our choice of styles. It leaves words such as ON without quotes."""

    def resolve(self, kind: type, value: Any, implicit: Any) -> Any:
        is_word = kind is yaml.ScalarNode and value[:1].isalpha() and not _NO_TEXT.fullmatch(value)
        return _TEXT if is_word else super().resolve(kind, value, implicit)

    def ignore_aliases(self, data: object) -> bool:
        return True

    def text(self, text: str) -> Any:
        if _WORDS.fullmatch(text):
            style = "'" if _NO_TEXT.fullmatch(text) else None
        else:
            style = "|" if "\n" in text and not _OLD_BREAKS.search(text) else '"'
        return yaml.ScalarNode(_TEXT, text, style=style)

    def sequence(self, items: list[Any]) -> Any:
        is_inline = all(isinstance(item, int | float) for item in items)
        return self.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=is_inline)

    def entry(self, entry: YamlEntry) -> Any:
        return self.represent_mapping("tag:yaml.org,2002:map", entry, flow_style=True)


_Dumper.add_representer(str, _Dumper.text)
_Dumper.add_representer(list, _Dumper.sequence)
_Dumper.add_representer(tuple, _Dumper.sequence)
_Dumper.add_representer(YamlEntry, _Dumper.entry)
