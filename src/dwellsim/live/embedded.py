"""A broker inside this process, for those who have none: amqtt, on a thread, on 127.0.0.1."""

import asyncio
import errno
import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from amqtt.broker import Broker

from dwellsim.errors import InputError

HOST = "127.0.0.1"
_SETTLES_S = 0.005


class _PatientBroker(Broker):  # type: ignore[misc]
    """amqtt drops what a client has published if it disconnects before that is passed on."""

    async def _init_handler(self, session: Any, reader: Any, writer: Any) -> Any:
        handler = await super()._init_handler(session, reader, writer)
        disconnected = handler.wait_disconnect

        async def drained() -> Any:
            packet = await disconnected()
            while True:
                await asyncio.sleep(_SETTLES_S)
                if session.delivered_message_queue.empty():
                    return packet

        handler.wait_disconnect = drained
        return handler


class Embedded:
    def __init__(self, broker: Any, port: int) -> None:
        self._broker, self.port = broker, port

    def backlog(self) -> int:
        """The messages that it has taken and not delivered. amqtt sets them no limit."""
        broker = self._broker
        unread = sum(s.delivered_message_queue.qsize() for s, _ in list(broker.sessions.values()))
        unsent = sum(not task.done() for task in broker._tasks_queue.copy())
        return int(unread + broker._broadcast_queue.qsize() + unsent)


@contextmanager
def embedded_broker(port: int) -> Iterator[Embedded]:
    """With port 0, any free one."""
    try:
        with socket.create_server((HOST, port)) as probe:
            port = probe.getsockname()[1]
    except OSError as error:
        advice = f", or use that broker with --mqtt {HOST}:{port}" * (
            error.errno == errno.EADDRINUSE
        )
        raise InputError.at(
            "--mqtt",
            f"port {port} is taken or closed to us. Choose another, as in embedded:1884{advice}.",
        ) from None
    for name in ("amqtt", "transitions"):  # they log a traceback for each client that drops
        logging.getLogger(name).setLevel(logging.CRITICAL)
    loop = asyncio.new_event_loop()
    loop.set_exception_handler(lambda *_: None)
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()

    async def start() -> Broker:
        listeners = {"default": {"type": "tcp", "bind": f"{HOST}:{port}"}}
        plugins = {"amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}}
        broker = _PatientBroker({"listeners": listeners, "plugins": plugins})
        await broker.start()
        return broker

    async def stop(broker: Broker) -> None:
        await asyncio.wait([asyncio.create_task(broker.shutdown())], timeout=2)
        if others := asyncio.all_tasks() - {asyncio.current_task()}:
            for task in others:
                task.cancel()
            await asyncio.wait(others, timeout=1)

    try:
        broker = asyncio.run_coroutine_threadsafe(start(), loop).result()
        try:
            yield Embedded(broker, port)
        finally:
            asyncio.run_coroutine_threadsafe(stop(broker), loop).result()
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
