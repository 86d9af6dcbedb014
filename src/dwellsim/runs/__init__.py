"""The run folder: writing it, opening it, querying it, and making one from a real log.

The names below load on first use, so that a command can take over Ctrl-C before it loads Arrow.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["Run", "open_run"]

if TYPE_CHECKING:
    from dwellsim.runs.folder import Run, open_run
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("dwellsim.runs.folder"), name)
