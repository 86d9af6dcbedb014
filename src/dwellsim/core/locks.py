"""A lock that processes share through a file."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path


@contextmanager
def file_lock(path: Path, timeout_s: float = 0) -> Iterator[bool]:
    """Yields whether the lock was got in that time. It is released if its process dies.

    Raises OSError if the file cannot be written.
    """
    with warnings.catch_warnings(action="ignore"):  # it warns if the system has no locks
        from filelock import FileLock, SoftFileLock, Timeout  # slow, and most commands need none

    if issubclass(FileLock, SoftFileLock):  # it takes any file that is there for a held lock
        path = path.with_name(f"{path.name}-soft")

    with ExitStack() as stack:
        locked = False
        with suppress(Timeout):
            stack.enter_context(FileLock(path, timeout=timeout_s, thread_local=False))
            locked = True
        yield locked
