"""A lock that processes share through a file."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path


@contextmanager
def file_lock(path: Path, timeout_s: float = 0) -> Iterator[bool]:
    """Yields whether the lock was got in that time. It is released if its process dies.

    Raises OSError if the file cannot be written.
    """
    from filelock import FileLock, Timeout  # slow to import, and most commands take no lock

    with ExitStack() as stack:
        locked = False
        with suppress(Timeout):
            stack.enter_context(FileLock(path, timeout=timeout_s, thread_local=False))
            locked = True
        yield locked
