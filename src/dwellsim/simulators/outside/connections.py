"""A line to an outside process: a child's standard streams, or a TCP connection."""

import json
import os
import socket
import subprocess
import threading
import time
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from dwellsim.core import limits
from dwellsim.core.errors import quoted
from dwellsim.core.options import Option
from dwellsim.core.system import OWN_PROCESS_GROUP, kill_with_children, split_command

_GRACE_S = 1.0  # for a child to end by itself
_PART_BYTES = 1 << 18


class ProcessConnectionError(Exception):
    """What went wrong, as the rest of a sentence that starts with the simulator's name."""


def parse(where: str) -> tuple[str, int] | list[str]:
    """A host and port, or the words of a command. Raises ValueError."""
    if not where.startswith("tcp://"):
        if not (words := split_command(where)):
            raise ValueError("give a command, or tcp://HOST:PORT.")
        return words
    parts = urlsplit(where)
    if not parts.hostname or not parts.port:
        raise ValueError("write tcp://HOST:PORT.")
    return parts.hostname, parts.port


class ProcessConnection:
    """A child gets a socket for its streams, so that both kinds can time out alike."""

    def __init__(self, where: str, timeout_s: float) -> None:
        self.timeout_s = timeout_s
        self.child: subprocess.Popen[bytes] | None = None
        try:
            self.socket = self._open(parse(where))
        except OSError as error:
            raise ProcessConnectionError(f"cannot be reached: {error.strerror or error}") from None
        self.unread = bytearray()

    def ask(self, request: bytes) -> dict[str, Any]:
        try:
            self.socket.settimeout(self.timeout_s)
            self.socket.sendall(request)
            line = self._read_line(time.monotonic() + self.timeout_s)
        except TimeoutError:
            patience = f"{self.timeout_s:g} s ({Option.COSIM_TIMEOUT_S} gives it longer)"
            raise ProcessConnectionError(f"gave no answer within {patience}") from None
        except OSError:
            line = b""
        if len(line) > limits.ANSWER_BYTES:
            raise ProcessConnectionError(
                f"sent a line past the limit of {limits.ANSWER_BYTES:,} bytes"
            )
        if not line:
            raise ProcessConnectionError(self._how_it_ended())
        try:
            answer = json.loads(line)
        except (ValueError, RecursionError):
            answer = None
        if not isinstance(answer, dict):
            said = quoted(line.decode(errors="replace").strip())
            raise ProcessConnectionError(
                f"sent {said}, which is not a JSON object. Its own messages belong on stderr"
            )
        return answer

    def close(self) -> None:
        """End the child too, and whatever it has started."""
        self.socket.close()
        if self.child:
            with suppress(subprocess.TimeoutExpired):
                self.child.wait(_GRACE_S)
            kill_with_children(self.child)

    def _read_line(self, deadline: float) -> bytes:
        """All that came, if the line is closed or too long."""
        end = self.unread.find(b"\n") + 1
        while not end and len(self.unread) <= limits.ANSWER_BYTES:
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            self.socket.settimeout(left)
            if not (part := self.socket.recv(_PART_BYTES)):
                break
            end = len(self.unread) + part.find(b"\n") + 1 if b"\n" in part else 0
            self.unread += part
        line = bytes(self.unread[: end or None])
        del self.unread[: len(line)]
        return line

    def _open(self, address: tuple[str, int] | list[str]) -> socket.socket:
        if isinstance(address, tuple):
            connection = socket.create_connection(address, self.timeout_s)
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return connection
        ours, theirs = socket.socketpair()
        try:
            self.child = _start(address, theirs)
        except OSError:
            ours.close()
            theirs.close()
            raise
        return ours

    def _how_it_ended(self) -> str:
        if self.child is None:
            return "closed the connection"
        try:
            code = self.child.wait(_GRACE_S)
        except subprocess.TimeoutExpired:
            return "closed its output"
        return f"was killed by signal {-code}" if code < 0 else f"ended with exit code {code}"


def _start(command: list[str], streams: socket.socket) -> subprocess.Popen[bytes]:
    """Start a child whose standard input and output are `streams`, which this takes over."""
    if hasattr(socket, "AF_UNIX"):
        with streams:
            number = streams.fileno()
            return subprocess.Popen(command, stdin=number, stdout=number, **OWN_PROCESS_GROUP)
    # On Windows a child's streams cannot be a socket, so two threads copy from and to pipes.
    pipe = subprocess.PIPE
    child = subprocess.Popen(command, stdin=pipe, stdout=pipe, **OWN_PROCESS_GROUP)

    def copy_requests() -> None:
        assert child.stdin
        with suppress(OSError), child.stdin:
            while part := streams.recv(_PART_BYTES):
                child.stdin.write(part)
                child.stdin.flush()

    def copy_answers() -> None:
        assert child.stdout
        with suppress(OSError), child.stdout, streams:
            while part := os.read(child.stdout.fileno(), _PART_BYTES):
                streams.sendall(part)
            streams.shutdown(socket.SHUT_RDWR)

    for copy in (copy_requests, copy_answers):
        threading.Thread(target=copy, daemon=True).start()
    return child
