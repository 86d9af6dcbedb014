"""The run folder: writing it, opening it, querying it, and making one from a real log.

The names below load on first use, so that a command can take over Ctrl-C before it loads Arrow.
"""

from typing import TYPE_CHECKING

from dwellsim.core.lazy_names import on_first_use

__all__ = ["Run", "open_run"]

if TYPE_CHECKING:
    from dwellsim.runs.folder import Run, open_run
else:
    __getattr__ = on_first_use(__name__, dict.fromkeys(__all__, "folder"))
