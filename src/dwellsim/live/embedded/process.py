"""Runs the embedded broker in a process of its own, for a run that needs its whole core."""

from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress

from dwellsim.core.system import peak_memory_mb
from dwellsim.engine.workers import Worker, WorkerDied
from dwellsim.live.embedded.server import EmbeddedBroker, embedded_broker

#: How long subscribers get to take their last messages once the run has gone.
_CLOSING_S = 3


class BrokerProcess:
    """The embedded broker in a worker. It holds publishers back by not reading from them."""

    def __init__(self, worker: Worker, port: int) -> None:
        self.worker = worker
        self.port = worker.submit(_start, port).result()

    def deliver(self) -> Future[None]:
        """A future that is done when all connected clients have taken their waiting messages."""
        return self.worker.ask(_deliver)

    def report(self) -> tuple[list[str], int]:
        """Its sentences on each limit that was reached, and its peak memory in MB."""
        with suppress(WorkerDied):
            return self.worker.submit(_report).result()
        return [], 0


@contextmanager
def broker_process(port: int) -> Iterator[BrokerProcess]:
    """Runs a broker until the block ends. With port 0, it takes any free port."""
    with Worker("broker") as worker:
        try:
            yield BrokerProcess(worker, port)
        finally:
            with suppress(WorkerDied, TimeoutError):
                worker.submit(_stop).result(_CLOSING_S)


# These run in the worker.
_stack = ExitStack()
_broker: EmbeddedBroker


def _start(port: int) -> int:
    global _broker
    _broker = _stack.enter_context(embedded_broker(port))
    return _broker.port


def _deliver() -> Future[None]:
    return _broker.deliver()


def _report() -> tuple[list[str], int]:
    return _broker.notes, peak_memory_mb()


def _stop() -> None:
    _stack.close()
