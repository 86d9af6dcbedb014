"""Opens a folder of results, whether it is a run's, a batch's, a corpus's or a load test's."""

from pathlib import Path
from typing import TYPE_CHECKING

import dwellsim
from dwellsim.core.result_files import BATCH_FILE, CORPUS_FILE
from dwellsim.study.copies import COPIES_FILE

if TYPE_CHECKING:
    Results = dwellsim.Run | dwellsim.Batch | dwellsim.Corpus | dwellsim.Copies


def open_results(given: "Results | str | Path") -> "Results":
    if not isinstance(given, str | Path):
        return given
    return open_run_set(Path(given)) if is_run_set(Path(given)) else dwellsim.open_run(given)


def is_run_set(folder: Path) -> bool:
    """Whether it holds a batch, a corpus or a load test."""
    return any((folder / name).exists() for name in (BATCH_FILE, CORPUS_FILE, COPIES_FILE))


def open_run_set(folder: Path) -> "dwellsim.Batch | dwellsim.Corpus | dwellsim.Copies":
    if (folder / COPIES_FILE).exists():
        return dwellsim.open_copies(folder)
    is_corpus = (folder / CORPUS_FILE).exists()
    return dwellsim.open_corpus(folder) if is_corpus else dwellsim.open_batch(folder)
