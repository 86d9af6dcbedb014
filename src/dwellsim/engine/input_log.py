"""Keeps a steered run's messages from outside, for the silent runs of its edits."""

from typing import Any

from dwellsim.devs import Port
from dwellsim.engine.inputs import stored_inputs
from dwellsim.engine.live_run import LiveRun


class InputLog:
    """The messages from outside that have been given a time. Old ones are only in the folder."""

    def __init__(self, live: LiveRun) -> None:
        self.live = live
        self.kept: list[tuple[int, Any]] = []
        #: The time before which some have been dropped.
        self.dropped_until = 0

    def follow(self) -> None:
        """Call it for each new simulator of the run."""
        earlier_hook = self.live.simulator.on_input

        def on_input(time: int, port: Port, message: object) -> None:
            self.kept.append((time, message))
            if earlier_hook:
                earlier_hook(time, port, message)

        self.live.simulator.on_input = on_input

    def drop_before(self, time: int) -> None:
        if len(later := [each for each in self.kept if each[0] >= time]) < len(self.kept):
            self.kept, self.dropped_until = later, time

    def send_since(self, since: int, replay: LiveRun) -> int:
        """Send `replay` all that are due from that time on. Returns what `send_new` needs."""
        live, old = self.live, []
        if since < self.dropped_until:
            assert live.recorder is not None
            live.flush()
            live.recorder.wait()
            stored = stored_inputs(live.recorder.opened())
            old = [each for each in stored if each[0] < self.dropped_until]
        _ = live.simulator.next_time  # which gives a time to the inputs that are waiting
        self._send([each for each in (*old, *self.kept) if each[0] >= since], replay)
        return len(self.kept)

    def send_new(self, fed: int, replay: LiveRun) -> None:
        """Send `replay` those that have come since `send_since` returned `fed`."""
        _ = self.live.simulator.next_time
        self._send(self.kept[fed:], replay)

    def _send(self, inputs: list[tuple[int, Any]], replay: LiveRun) -> None:
        for time, message in inputs:
            replay.send(message, time)
        _ = replay.simulator.next_time
