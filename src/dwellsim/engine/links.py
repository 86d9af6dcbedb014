"""What a run needs of its connections to the outside: a broker, an HTTP server, a watcher."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Protocol

import pyarrow as pa

from dwellsim.engine.live_run import LiveRun


class Watcher(Protocol):
    """An object that is shown a run's rows as they are made."""

    def begin(self, live: LiveRun) -> None:
        """Called at the start, and whenever an edit replaces `live.world`. No row comes twice."""

    def take(self, table: str, rows: pa.RecordBatch) -> None:
        """Called with each batch of rows."""

    def reached(self, now: int) -> None:
        """Called a few times a second, when it has been shown all rows that are final by `now`."""


class LinkSession(Protocol):
    """An open connection from a run to a broker."""

    @property
    def watcher(self) -> Watcher:
        """The part that publishes what is known only as rows, such as a fleet's readings."""

    def begin(self, live: LiveRun, stopping: Callable[[], bool]) -> None:
        """Start to pass messages both ways. Once `stopping()` is true, do not wait for long."""

    def follow_edit(self, live: LiveRun) -> None:
        """Called when an edit has replaced `live.world` by one with the same past."""

    def finish(self, end: int) -> None:
        """Deliver all messages that are left."""

    def summary(self) -> dict[str, Any]:
        """Its part of the run's summary."""


class Link(Protocol):
    """The settings for a connection to a broker, such as `dwellsim.Mqtt`."""

    @property
    def lockstep(self) -> bool:
        """Whether the run holds its clock until the programs on the broker have answered."""

    def connected(self, info: dict[str, Any]) -> AbstractContextManager[LinkSession]:
        """Connect. `info` is from `LiveRun.describe`. No folder is made unless this succeeds."""


class Server(Protocol):
    """The settings for serving a run, such as `dwellsim.Http`."""

    def serving(self) -> AbstractContextManager[Watcher]:
        """Start to serve. No folder is made unless this succeeds."""
