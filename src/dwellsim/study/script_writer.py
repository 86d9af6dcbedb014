"""Writes the AIL scripts that `learn` and `episode` make: names, blocks and macros."""

import re
from collections.abc import Iterable
from itertools import count
from textwrap import indent

from dwellsim.people.script import BLOCKS, COMMANDS

_LONGEST_NAME = 60


class ScriptWriter:
    """The text of a script, written from top to bottom. No two of its macros share a name."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._taken = {*COMMANDS, *BLOCKS} - {"sleep"}  # a macro may replace `sleep`

    def name(self, words: str) -> str:
        """Reserve a name for a macro, as close to `words` as is free."""
        return fresh_name(words, self._taken)

    def define(self, name: str, body: Iterable[str], *parameters: str) -> str:
        """Add the macro for a reserved name, and return the name."""
        self.lines.append(block(f"macro({', '.join([name, *parameters])})", body))
        return name

    def text(self) -> str:
        return "\n".join(self.lines) + "\n"


def block(head: str, body: Iterable[str]) -> str:
    """`head { body }`, with the body indented on lines of its own unless it is short."""
    statements = list(body)
    text = "\n".join(statements)
    one_line = "\n" not in text and "//" not in text
    nested = len(statements) == 1 and text.startswith(("choose", "during"))
    if one_line or (nested and not head.startswith("macro")):
        return f"{head} {{ {text} }}"
    return f"{head} {{\n{indent(text, '  ')}\n}}"


def ail_name(name: str) -> str:
    """The name, in quotes if it needs them. AIL cannot write a double quote within a name."""
    return name if re.fullmatch(r"[\w@]+", name) else '"' + name.replace('"', "'") + '"'


def fresh_name(words: str, taken: set[str]) -> str:
    """A name like `words` that needs no quotes and is not in `taken`, to which it is added."""
    stem = "".join(c if c.isalnum() else "_" for c in words)[:_LONGEST_NAME]
    names = (stem if n == 1 else f"{stem}_{n}" for n in count(1))
    taken.add(name := next(name for name in names if name not in taken))
    return name
