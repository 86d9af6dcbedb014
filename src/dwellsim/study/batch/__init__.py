"""Batches: a scenario run for many seeds and parameter values, on all cores or on a cluster.

`batch` and `open_batch` load on first use, so that a query does not wait for the models.
"""

from typing import TYPE_CHECKING

import dwellsim

if TYPE_CHECKING:
    from dwellsim.study.batch.folder import Batch, open_batch
    from dwellsim.study.batch.running import batch

__all__ = ["BATCH_FILE", "Batch", "batch", "open_batch"]

BATCH_FILE = "batch.json"


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(dwellsim, name)
