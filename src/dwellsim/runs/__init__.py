"""Running a scenario, and writing, opening and querying run folders.

`run` is in `dwellsim.runs.running`, so that opening a run does not load the models.
"""

from dwellsim.runs.folder import Run, open_run

__all__ = ["Run", "open_run"]
