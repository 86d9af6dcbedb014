"""Makes text fit for a terminal."""

import sys
from pathlib import Path

from dwellsim.core.system import join_command


def tell(line: object) -> None:
    """Print something that is not part of the answer, on standard error."""
    print(line, file=sys.stderr)


def harmless(text: str) -> str:
    """Users' text may hold characters that would steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else "\N{REPLACEMENT CHARACTER}" for c in text)


def command_line(*words: str | Path) -> str:
    """As it can be pasted into a shell, where no path may look like an option."""
    return join_command(word if isinstance(word, str) else _path(word) for word in words)


def _path(path: Path) -> str:
    text = path.as_posix()
    return f"./{text}" if text.startswith("-") else text
