"""What differs between operating systems: cores, memory, commands and files in use.

Code asks whether a feature is there, not which system this is, wherever it can. That way the tests
can take the features of Unix away.
"""

import os
import re
import shlex
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

Result = TypeVar("Result")

WINDOWS = sys.platform == "win32"
#: Windows takes a file of such a name for a device, whatever its ending.
_DEVICE_NAME = re.compile(r"(con|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\..*)?", re.IGNORECASE)
_IN_USE_S = 3.0

resource: Any = None
with suppress(ImportError):
    import resource

#: Arguments of `subprocess.Popen` that keep the terminal's Ctrl-C from reaching the child.
OWN_PROCESS_GROUP: dict[str, Any] = {
    "start_new_session": hasattr(os, "setsid"),
    "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
}


def usable_cores() -> int:
    """The number of cores that this process may run on."""
    if affinity := getattr(os, "sched_getaffinity", None):
        return len(affinity(0))
    return os.cpu_count() or 1


def lower_priority() -> None:
    """Let other processes go first. Processes that this one starts inherit that."""
    if nice := getattr(os, "nice", None):
        nice(5)
    elif sys.platform == "win32":
        import psutil

        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)


def peak_memory_mb() -> int:
    """The most memory that this process has held, or 0 if the system does not say."""
    if sys.platform == "win32":
        import psutil

        return round(int(psutil.Process().memory_info().peak_wset) / 1e6)
    if resource is None:
        return 0
    with suppress(OSError, IndexError):  # on Linux, `ru_maxrss` starts at that of the parent
        status = Path("/proc/self/status").read_text(encoding="latin-1")
        return round(int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6)
    unit = 1 if sys.platform == "darwin" else 1024
    return round(int(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss) * unit / 1e6)


@contextmanager
def memory_limit(size_bytes: int) -> Iterator[None]:
    """Allocating more raises MemoryError. A limit that is already set stays. Windows has none."""
    if resource is None:
        yield
        return
    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    if soft == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_DATA, (size_bytes, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))


def allow_open_files(count: int) -> None:
    """Raise the limit on open files and sockets to `count`, or as near as the system allows."""
    if resource is None:
        return
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft != resource.RLIM_INFINITY and soft < count:
        most = count if hard == resource.RLIM_INFINITY else min(count, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))


def join_command(words: Iterable[str]) -> str:
    """The command as it is typed in this system's shell."""
    if WINDOWS:
        return " ".join(word if _is_plain_on_windows(word) else _quoted(word) for word in words)
    return shlex.join(words)


def split_command(command: str) -> list[str]:
    """The words of a command. On Windows, a backslash is part of a path. Raises ValueError."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if WINDOWS:
        words.escape, words.quotes = "", '"'
    return list(words)


def kill_with_children(process: subprocess.Popen[Any]) -> None:
    """Kill a process that was started in `OWN_PROCESS_GROUP`, and those that it has started."""
    if kill_group := getattr(os, "killpg", None):
        with suppress(ProcessLookupError, PermissionError):  # macOS refuses if all are zombies
            kill_group(process.pid, getattr(signal, "SIGKILL", 9))
    elif sys.platform == "win32" and process.poll() is None:
        import psutil

        with suppress(psutil.Error):
            for child in psutil.Process(process.pid).children(recursive=True):
                with suppress(psutil.Error):
                    child.kill()
    process.kill()
    process.wait()


def is_device_name(name: str) -> bool:
    """Whether Windows forbids this name for a file or a folder, as it does `aux.ail`."""
    return bool(_DEVICE_NAME.fullmatch(name))


def when_not_in_use(action: Callable[..., Result], *arguments: object) -> Result:
    """Call `action`, which renames a file or reads one that another process replaces.

    Windows refuses that while a reader or a virus scanner has the file open, so it is tried again.
    """
    deadline = time.monotonic() + _IN_USE_S
    while WINDOWS and time.monotonic() < deadline:
        with suppress(PermissionError):
            return action(*arguments)
        time.sleep(0.02)
    return action(*arguments)


def _is_plain_on_windows(word: str) -> bool:
    return bool(word) and all(each.isalnum() or each in "\\/:._-=+" for each in word)


def _quoted(word: str) -> str:
    return '"' + word.replace('"', '\\"') + '"'


def acknowledge_at_once(sock: Any) -> None:
    """Make TCP acknowledge what has come now, and not up to 40 ms later. Only Linux can.

    A sender that uses Nagle's algorithm holds a small packet back until its last is acknowledged.
    """
    if option := getattr(socket, "TCP_QUICKACK", None):
        with suppress(AttributeError, OSError):  # a WebSocket, or a closed socket
            sock.setsockopt(socket.IPPROTO_TCP, option, True)
