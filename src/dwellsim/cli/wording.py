"""Makes text fit for a terminal."""

import sys
from pathlib import Path

from dwellsim.core.system import join_command


def print_aside(line: object) -> None:
    """Print something that is not part of the answer, on standard error."""
    print(line, file=sys.stderr)


def printable(text: str) -> str:
    """The text without the control characters by which a user's text could steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else "\N{REPLACEMENT CHARACTER}" for c in text)


def command_line(*words: str | Path) -> str:
    """A command that can be pasted into a shell. A path that starts with - gets ./ before it."""
    return join_command(word if isinstance(word, str) else _path(word) for word in words)


def _path(path: Path) -> str:
    text = path.as_posix()
    return f"./{text}" if text.startswith("-") else text
