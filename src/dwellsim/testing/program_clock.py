"""The adapter that puts a paho program in lock-step, with its timers on simulated time."""

import heapq
import json
import secrets
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial, wraps
from itertools import count
from pathlib import Path
from typing import Any, ParamSpec

from paho.mqtt import client as paho

from dwellsim.live.lockstep.protocol import answer_topic, clock_filters, home_in

Arguments = ParamSpec("Arguments")


class ProgramTimer:
    """A call that a ProgramClock is to make."""

    def __init__(self, delay: timedelta, call: Callable[[], object]) -> None:
        self.delay, self.call = delay, call
        self.is_pending = True
        self.thread: threading.Timer | None = None

    def cancel(self) -> None:
        """Do not make the call. It is no error if it has been made."""
        self.is_pending = False
        if self.thread:
            self.thread.cancel()


#: A heap of timers, each with its time and a number that keeps their order.
_Timers = list[tuple[datetime, int, ProgramTimer]]


class ProgramClock:
    """A clock for a paho client. It answers a run's steps, and has timers on the run's time.

    Until a step comes, it follows real time, so the same program works in a real home. `name` is
    what a run's errors call the program. `qos` must be at least that of the program's commands and
    subscriptions, since a broker keeps the order only within one QoS. With copies of a home, a
    timer belongs to the home whose step is open, or comes next.
    """

    def __init__(
        self,
        client: paho.Client,
        name: str | None = None,
        scenario: str | None = None,
        qos: int = 1,
    ) -> None:
        self.client, self.filters, self.qos = client, clock_filters(scenario), qos
        self.name = name or f"{Path(sys.argv[0]).name}-{secrets.token_hex(2)}"
        self._time: datetime | None = None
        #: Timers whose delay counts from the step that is to come, and those that have their time.
        self._new: list[ProgramTimer] = []
        self._timers: dict[str | None, _Timers] = {}
        #: The time of each home's latest step.
        self._times: dict[str | None, datetime] = {}
        self._numbers, self._lock = count(), threading.RLock()
        for each in self.filters:
            client.message_callback_add(each, self._on_step)

    @property
    def now(self) -> datetime:
        """The time of the latest step, or the real time if there has been none."""
        return self._time or datetime.now().astimezone()

    def subscribe(self) -> None:
        """Call this in `on_connect`, after the program's own subscriptions."""
        with suppress(AttributeError, OSError):  # a WebSocket has no options
            sock: Any = self.client.socket()
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self.client.subscribe([(each, self.qos) for each in self.filters])

    def call_later(
        self, delay: float | timedelta, function: Callable[..., object], *arguments: object
    ) -> ProgramTimer:
        """Call the function after a delay, which is in seconds if it is a number."""
        delay = delay if isinstance(delay, timedelta) else timedelta(seconds=delay)
        timer = ProgramTimer(delay, partial(function, *arguments))
        with self._lock:
            self._new = [each for each in self._new if each.is_pending]
            self._new.append(timer)
            if self._time is None:
                timer.thread = threading.Timer(delay.total_seconds(), self._on_real_time, [timer])
                timer.thread.daemon = True
                timer.thread.start()
        return timer

    def timed(self, callback: Callable[Arguments, object]) -> Callable[Arguments, None]:
        """A decorator for a message callback that reads `now`.

        A reading comes before the step that tells its time, so the call is put off until that step.
        """

        @wraps(callback)
        def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> None:
            with self._lock:
                if self._time is None:
                    callback(*arguments, **keywords)
                else:
                    self.call_later(0, partial(callback, *arguments, **keywords))

        return call

    def _on_real_time(self, timer: ProgramTimer) -> None:
        with self._lock:
            if self._time is None:
                self._fire(timer)

    def _on_step(self, client: paho.Client, userdata: Any, message: paho.MQTTMessage) -> None:
        if (home := home_in(message.topic)) and not home.isdigit():  # a sensor named "clock"
            if client.on_message:
                client.on_message(client, userdata, message)
            return
        try:
            fields = json.loads(message.payload)
            step, time = fields["step"], datetime.fromisoformat(fields["time"])
            moment = time.astimezone(UTC)
        except (ValueError, KeyError, TypeError, OverflowError):
            return
        with self._lock:
            timers = self._timers.setdefault(home, [])
            if step == 1 and self._times.get(home, time) != time:  # another run has begun
                timers[:] = sorted((moment + t.delay, n, t) for _, n, t in timers)
            self._time = self._times[home] = time
            wake = self._fire_due(timers, moment)
        answer = {"step": step, "program": self.name, "wake": wake and wake.isoformat()}
        client.publish(answer_topic(message.topic), json.dumps(answer), self.qos)

    def _fire_due(self, timers: _Timers, now: datetime) -> datetime | None:
        """Returns the time of the next timer."""
        while True:
            for timer in self._new:
                if timer.thread:
                    timer.thread.cancel()
                heapq.heappush(timers, (now + timer.delay, next(self._numbers), timer))
            self._new = []
            if not timers or (timers[0][0] > now and timers[0][2].is_pending):
                return timers[0][0] if timers else None
            self._fire(heapq.heappop(timers)[2])

    def _fire(self, timer: ProgramTimer) -> None:
        if timer.is_pending:
            timer.is_pending = False
            timer.call()
