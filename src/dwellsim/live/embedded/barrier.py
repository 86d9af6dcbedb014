"""Lets a run in lock-step wait for clients of the embedded broker that do not answer its steps.

MQTT obliges a client to answer a PUBREL with a PUBCOMP, even for a packet that it does not know.
A client reads its packets in order. So once that answer is here, the client has read all earlier
messages, and whatever it published from their callbacks is here too.
"""

import asyncio
import json
import time
from collections import deque

from dwellsim.core.errors import quoted
from dwellsim.devices.topics import topic_matches
from dwellsim.live.embedded.packets import ApplicationMessage, OutgoingMessage
from dwellsim.live.embedded.router import MessageRouter
from dwellsim.live.embedded.sessions import ClientSession

#: The silence that is waited for, in case a program works on its messages in another thread.
_QUIET_S = 0.02
#: That wait is dropped once programs have published in time in so many steps, and never late.
_STEPS_TO_TRUST = 5
#: A client that leaves its first PUBREL unanswered for this long is not sent another.
_FIRST_RECEIPT_S = 5.0


class ReadBarrier:
    """The broker's part in lock-step. Only its public members are for the run's thread.

    It sends the run's client each answer, on `answer_topic`. When all other clients have read a
    step, it sends the step's number on `read_topic`. Both come after the commands that preceded
    them, and no other client sees either.
    """

    def __init__(
        self,
        router: MessageRouter,
        loop: asyncio.AbstractEventLoop,
        own: set[str],
        run_client: str,
        steps: str,
        answers: str,
    ) -> None:
        self.answer_topic, self.read_topic = "$SYS/lockstep/answer", "$SYS/lockstep/read"
        #: The sender of each answer on its way, or None if that does not subscribe to the steps.
        self.answered_by: deque[str | None] = deque()
        #: The clients that answer the steps themselves.
        self.answering: set[str] = set()
        self._router, self._loop, self._own = router, loop, own
        self._run_client, self._steps, self._answers = run_client, steps, answers
        self._task: asyncio.Task[None] | None = None
        #: How many messages each client had been given when it last showed that it had read all.
        self._read: dict[ClientSession, int] = {}
        self._published: set[ClientSession] = set()
        self._unable: set[ClientSession] = set()
        self._awaited: list[ClientSession] = []
        self._ever_awaited: dict[str, None] = {}
        self._steps_in_time, self._was_late = 0, False
        router.on_publish, router.acknowledges_at_once = self._on_publish, True

    def begin(self) -> None:
        """Wait for the clients to read the first step. Later steps set this off themselves."""
        self._loop.call_soon_threadsafe(self._start, 1)

    def unaware(self) -> dict[str, bool]:
        """The subscribers that show no knowledge of lock-step, and whether each gets the steps."""
        return {
            each.client_id: self._gets_steps(each)
            for each in self._others()
            if each.filters and not any(f.endswith("/clock") for f in list(each.filters))
        }

    def missing(self) -> list[str]:
        """The clients that have not read the step, or else those that have left."""
        if awaited := [each.client_id for each in self._awaited]:
            return awaited
        here = self.unaware()
        return [name for name in list(self._ever_awaited) if name not in here]

    def _others(self) -> list[ClientSession]:
        return [
            each
            for each in list(self._router.sessions.values())
            if each.connection and each.client_id not in self._own
            if each.client_id not in self.answering
        ]

    def _gets_steps(self, session: ClientSession) -> bool:
        return any(topic_matches(each, self._steps) for each in list(session.filters))

    def _on_publish(self, sender: ClientSession, message: ApplicationMessage) -> None:
        if sender.client_id in self._own:
            if message.topic == self._steps and self._task:
                self._start(json.loads(message.payload)["step"])
        elif message.topic == self._answers:
            self.answered_by.append(sender.client_id if self._gets_steps(sender) else None)
            self._tell_run(self.answer_topic, message.payload)
        elif sender in self._read and sender.connection:
            self._published.add(sender)
            if self._read[sender] == sender.accepted and not sender.receipt:
                self._was_late = True
                self._router.note(
                    f"saw {quoted(sender.client_id)} publish after it had read its messages, and "
                    f"from then on waited for {_QUIET_S * 1000:g} ms of silence after each. "
                    "For the same result each time, make it answer the steps"
                )

    def _start(self, step: int) -> None:
        self._task = self._loop.create_task(self._wait_for_clients(step))

    async def _wait_for_clients(self, step: int) -> None:
        has_published = False
        while unread := self._unread():
            has_published |= bool(self._published)
            self._published.clear()
            await self._get_receipts(unread)
            is_untried = self._steps_in_time < _STEPS_TO_TRUST and not self.answering
            if (self._was_late or is_untried) and not self._unread():
                await asyncio.sleep(_QUIET_S)
        self._steps_in_time += has_published
        self._tell_run(self.read_topic, str(step).encode())

    def _unread(self) -> list[ClientSession]:
        """A client that has published is asked again, since more may wait in its own queue."""
        return [
            each
            for each in self._others()
            if each.filters and each not in self._unable
            if each in self._published or self._read.get(each) != each.accepted
        ]

    async def _get_receipts(self, sessions: list[ClientSession]) -> None:
        began = time.monotonic()
        receipts = {each: each.ask_for_receipt() for each in sessions}
        self._ever_awaited |= {each.client_id: None for each in sessions}
        while receipts:
            self._awaited = list(receipts)
            await asyncio.wait(receipts.values(), timeout=0.1)
            for session, receipt in list(receipts.items()):
                if receipt.done():
                    self._read[session] = receipt.result()
                elif session.connection is None:
                    self._read.pop(session, None)
                elif session not in self._read and time.monotonic() - began > _FIRST_RECEIPT_S:
                    self._unable.add(session)
                    name = quoted(session.client_id)
                    self._router.note(f"cannot tell what {name} has read, and does not wait for it")
                else:
                    continue
                del receipts[session]
        self._awaited = []

    def _tell_run(self, topic: str, payload: bytes) -> None:
        if run := self._router.sessions.get(self._run_client):
            message = ApplicationMessage(topic, payload, 0, False, b"", None, time.monotonic())
            run.enqueue(OutgoingMessage(message, 0, False, ()))
