"""Shows on standard error what a long command is doing."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from dwellsim.core.compile_progress import on_compile
from dwellsim.core.specs.durations import rough_duration

if TYPE_CHECKING:
    from dwellsim.engine.loops import Progress


@contextmanager
def progress_bar() -> Iterator[Callable[[Progress], None] | None]:
    """Yields the function that moves the bar; None where there is no terminal to draw on."""
    with study_bar() as show:

        def move(progress: Progress) -> None:
            simulated = rough_duration(progress.simulated.total_seconds())
            if show:
                show(progress.share, f"{simulated} simulated, {progress.readings:,} readings")

        yield move if show else None


@contextmanager
def study_bar() -> Iterator[Callable[[float | None, str], None] | None]:
    """Yields a function that takes the share that is done, or None, and a few words to show."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
        bars.TextColumn("{task.description}", markup=False),
    )
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("loading", total=None)
        compiling = bar.add_task("", total=None, visible=False)
        with on_compile(lambda text: bar.update(compiling, description=text, visible=bool(text))):
            yield lambda share, words: bar.update(
                task, total=None if share is None else 1, completed=share, description=words
            )
