"""Cuts long columns into portions, so that what is worked out from them takes little memory."""

from collections.abc import Iterator

_ROWS_AT_ONCE = 250_000


def portions(rows: int) -> Iterator[slice]:
    return (slice(first, first + _ROWS_AT_ONCE) for first in range(0, rows, _ROWS_AT_ONCE))
