"""Runs the embedded broker on a thread of its own, on 127.0.0.1."""

import asyncio
import errno
import socket
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager

from dwellsim.core.errors import InputError
from dwellsim.core.options import Option
from dwellsim.live.embedded.barrier import ReadBarrier
from dwellsim.live.embedded.connection import ClientConnection
from dwellsim.live.embedded.router import BrokerLimits, MessageRouter

HOST = "127.0.0.1"
_CHECK_EVERY_S = 0.25
_POLL_S = 0.005
#: How long subscribers get to take their last messages after a failure or Ctrl-C.
_HURRIED_S = 2.0


class EmbeddedBroker:
    """A running broker. Its public members are for use from other threads than its own."""

    def __init__(self, listener: socket.socket, limits: BrokerLimits) -> None:
        self.port: int = listener.getsockname()[1]
        self.limits = limits
        #: The identifiers of this process's clients. They are waited for however busy it is.
        self.own_clients: set[str] = set()
        #: Whether the user has asked to stop, so that slow subscribers are not waited for.
        self.stopping: Callable[[], bool] = lambda: False
        self._router = MessageRouter(limits)
        self._connections: set[ClientConnection] = set()
        self._awaited: set[ClientConnection] = set()
        self._loop = asyncio.new_event_loop()
        self._server = self._loop.run_until_complete(
            self._loop.create_server(
                lambda: ClientConnection(self._router, self._connections),
                sock=listener,
                backlog=socket.SOMAXCONN,
            )
        )
        self._loop.call_soon(self._check_connections)
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    @property
    def notes(self) -> list[str]:
        """Sentences for the user, on each limit that was reached."""
        return list(self._router.notes)

    def has_slow_subscriber(self) -> bool:
        """Whether a publisher should wait. This ends when the subscriber catches up or stalls."""
        return bool(self._router.behind)

    def add_barrier(self, run_client: str, steps: str, answers: str) -> ReadBarrier:
        """Take part in lock-step, whose steps and answers are on these two topics."""
        return ReadBarrier(self._router, self._loop, self.own_clients, run_client, steps, answers)

    def deliver(self) -> Future[None]:
        """A future that is done when all connected clients have taken their waiting messages."""
        return asyncio.run_coroutine_threadsafe(self._deliver(), self._loop)

    def stop(self, hurry: bool) -> None:
        """Delivers what is left, closes all connections and ends the thread."""
        try:
            done = asyncio.run_coroutine_threadsafe(self._close_connections(), self._loop)
            began = time.monotonic()
            while wait([done], 0.05).not_done:
                if time.monotonic() - began > _HURRIED_S and (hurry or self.stopping()):
                    break
        finally:
            asyncio.run_coroutine_threadsafe(self._abort(), self._loop).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    def _check_connections(self) -> None:
        self._loop.call_later(_CHECK_EVERY_S, self._check_connections)
        for each in list(self._connections):
            outside = each.connected and each.session.client_id not in self.own_clients
            each.check(outside and (each in self._awaited or each.session in self._router.behind))

    async def _deliver(self) -> None:
        goals = {each: each.session.accepted for each in self._connections if each.connected}
        while goals := {
            each: goal
            for each, goal in goals.items()
            if each.session.finished < goal and not each.closing
        }:
            self._awaited = set(goals)
            await asyncio.sleep(_POLL_S)
        self._awaited = set()

    async def _close_connections(self) -> None:
        self.own_clients = set()
        await asyncio.sleep(2 * _POLL_S)  # to see our own clients close, and publish any will
        await self._deliver()
        self._server.close()
        while self._connections:
            for each in list(self._connections):
                each.shut_down()
            await asyncio.sleep(_POLL_S)

    async def _abort(self) -> None:
        self._server.close()
        for each in list(self._connections):
            each.transport.abort()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, asyncio.sleep(0), return_exceptions=True)


@contextmanager
def embedded_broker(port: int, limits: BrokerLimits | None = None) -> Iterator[EmbeddedBroker]:
    """Runs a broker until the block ends. With port 0, it takes any free port."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        taken = error.errno == errno.EADDRINUSE
        advice = f", or use that broker as {HOST}:{port}" if taken else ""
        raise InputError.at(
            Option.MQTT,
            f"port {port} is taken or closed to us. Choose another, as in embedded:1884{advice}.",
        ) from None
    broker, failed = EmbeddedBroker(listener, limits or BrokerLimits()), True
    try:
        yield broker
        failed = False
    finally:
        broker.stop(hurry=failed)
