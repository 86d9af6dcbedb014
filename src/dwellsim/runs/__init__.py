"""Running a scenario, and writing, opening and querying run folders.

`run` is in `dwellsim.engine.running`, so that opening a run does not load the models. The names
below load on first use, so that a command can take over Ctrl-C before it loads Arrow.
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
