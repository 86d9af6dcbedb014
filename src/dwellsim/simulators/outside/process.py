"""An outside simulator with its spares."""

import hashlib
import json
import tempfile
from collections.abc import Sequence
from typing import Any

from dwellsim.core.errors import SimulatorError, quoted
from dwellsim.core.units import SECOND
from dwellsim.simulators.outside.connections import ProcessConnection, ProcessConnectionError


class OutsideProcess:
    """When one is lost, the next is sent all earlier requests, and must give the same answers.

    Those are kept in a temporary file, and only while there is a spare.
    """

    def __init__(self, name: str, places: Sequence[str], timeout_s: float) -> None:
        self.name, self.places, self.timeout_s = name, list(places), timeout_s
        self.line: ProcessConnection | None = None
        self.history = tempfile.TemporaryFile() if len(places) > 1 else None  # noqa: SIM115
        #: What became of each one that was lost.
        self.losses: list[str] = []
        self.time = 0

    def ask(self, op: str, time: int, **fields: object) -> dict[str, Any]:
        self.time = time
        request = json.dumps({"op": op, "time": time, **fields}).encode() + b"\n"
        while self.places:
            try:
                answer = (self.line or self._call_up()).ask(request)
            except ProcessConnectionError as error:
                self.losses.append(f"{quoted(self.places.pop(0))} {error}")
                self._hang_up()
                continue
            if "error" in answer:
                raise self.fault(f"it says: {quoted(answer['error'])}")
            if self.history and len(self.places) > 1:
                self.history.write(_digest(answer) + request)
            return answer
        raise self.fault("; then its spare ".join(self.losses))

    def fault(self, cause: str) -> SimulatorError:
        """It is asked nothing more."""
        self.losses, self.places = [cause], []
        when = f"{self.time / SECOND:g} s"
        return SimulatorError(
            f"The simulator {quoted(self.name)} failed at {when}: {cause.rstrip('.')}."
        )

    def close(self) -> None:
        self._hang_up()
        if self.history:
            self.history.close()

    def _hang_up(self) -> None:
        if self.line:
            self.line.close()
        self.line = None

    def _call_up(self) -> ProcessConnection:
        self.line = ProcessConnection(self.places[0], self.timeout_s)
        if self.history:
            self.history.seek(0)
            for entry in self.history:
                digest, request = entry[:_DIGEST_LENGTH], entry[_DIGEST_LENGTH:]
                if _digest(self.line.ask(request)) != digest:
                    raise ProcessConnectionError(
                        "answered an earlier request differently. To have a spare, a simulator "
                        "must take all its chances from the seed"
                    )
        return self.line


_DIGEST_LENGTH = 64


def _digest(answer: dict[str, Any]) -> bytes:
    return hashlib.sha256(json.dumps(answer, sort_keys=True).encode()).hexdigest().encode()
