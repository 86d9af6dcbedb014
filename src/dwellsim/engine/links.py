"""What a run needs of a link to the outside world, which its caller hands in."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Protocol

import pyarrow as pa

from dwellsim.devs import Simulator
from dwellsim.scenario import Scenario, World


class LinkSession(Protocol):
    @property
    def watcher(self) -> "Watcher":
        """For what is known only as rows, such as a fleet's readings."""

    def begin(
        self, scenario: Scenario, world: World, simulator: Simulator, stopping: Callable[[], bool]
    ) -> None:
        """Listen and inject from now on. Once `stopping()`, nothing is worth a long wait."""

    def carry_on(self, world: World, simulator: Simulator, info: dict[str, Any]) -> None:
        """An edit has replaced the world by one with the same past. `info` is the new run.json."""

    def finish(self, end: int) -> None:
        """Deliver all that is left."""

    def summary(self) -> dict[str, Any]:
        """Its part of the run's summary."""


class Link(Protocol):
    def connected(self, info: dict[str, Any]) -> AbstractContextManager[LinkSession]:
        """`info` is run.json and a fleet's sensors. No folder is made unless this succeeds."""


class Watcher(Protocol):
    """Is shown a run's rows as they are made."""

    def begin(self, scenario: Scenario, world: World, simulator: Simulator) -> None:
        """At the start, and whenever an edit replaces the world. No row is shown again."""

    def take(self, table: str, rows: pa.RecordBatch) -> None: ...

    def reached(self, now: int) -> None:
        """It has been shown all that is known by then. This is called a few times a second."""


class Server(Protocol):
    def serving(self) -> AbstractContextManager[Watcher]:
        """No folder is made unless this succeeds."""
