"""The saved versions of a scenario's text files, kept in one SQLite file."""

import os
import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal

import numpy as np
from fastapi import HTTPException
from pydantic import BaseModel, Field

#: A version is stored as the bytes that differ from the one before; every 50th is stored whole.
_WHOLE_EVERY = 50
_EXCERPT = 120  # characters
_TABLE = """
    CREATE TABLE IF NOT EXISTS versions (
        number INTEGER PRIMARY KEY, file TEXT, time REAL, source TEXT, line INTEGER, excerpt TEXT,
        since_whole INTEGER, same_start INTEGER, same_end INTEGER, middle BLOB
    );
    CREATE INDEX IF NOT EXISTS by_file ON versions (file, number);
"""

Source = Literal["studio", "disk"]


class SavedVersion(BaseModel):
    """One version of a file in a scenario's history."""

    number: int = Field(description="It counts the versions of all the scenario's files.")
    file: str
    time: float = Field(description="When it was saved or first read, in seconds of the epoch.")
    source: Source = Field(description="Saved through this API, or found on disk.")
    line: int | None = Field(description="The first line that differs from the version before.")
    excerpt: str = Field(description="The start of that line.")


class History:
    """All versions of a scenario's files that were saved or read here. None is ever dropped."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def add(self, file: str, content: bytes, source: Source) -> None:
        """Nothing is added if the file's latest version is the same."""
        self.path.parent.mkdir(exist_ok=True)
        with self._opened() as db, db:
            db.execute("BEGIN IMMEDIATE")
            latest = "SELECT number, since_whole FROM versions WHERE file = ? ORDER BY 1 DESC"
            number, since_whole = db.execute(latest, [file]).fetchone() or (None, -1)
            old = b"" if number is None else _content(db, number)
            if number is not None and old == content:
                return
            start = _same_length(old, content)
            end = _same_length(old[start:][::-1], content[start:][::-1])
            line = None if number is None else content.count(b"\n", 0, start) + 1
            excerpt = _line_at(content, start) if line else ""
            if (since_whole := (since_whole + 1) % _WHOLE_EVERY) == 0:
                start = end = 0
            stored = since_whole, start, end, zlib.compress(content[start : len(content) - end])
            row = file, time.time(), source, line, excerpt, *stored
            db.execute("INSERT INTO versions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def versions(self, file: str | None, before: int | None, count: int) -> list[SavedVersion]:
        """The newest first."""
        if not self.path.exists():
            return []
        keys = list(SavedVersion.model_fields)
        with self._opened() as db:
            rows = db.execute(
                f"SELECT {', '.join(keys)} FROM versions WHERE file = coalesce(?, file) "
                "AND number < coalesce(?, number + 1) ORDER BY number DESC LIMIT ?",
                [file, before, count],
            )
            return [SavedVersion(**dict(zip(keys, row, strict=True))) for row in rows]

    def content(self, number: int) -> bytes:
        if [each.number for each in self.versions(None, number + 1, 1)] != [number]:
            raise HTTPException(404, f"This scenario's history has no version {number}.")
        with self._opened() as db:
            return _content(db, number)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(self._connect()) as db:
                yield db
        except (sqlite3.Error, zlib.error) as error:
            name = f"{self.path.parent.name}/{self.path.name}"
            raise HTTPException(
                500,
                f"The history in {name} cannot be used ({error}). Check that the workspace can "
                "be written to, or move that file away to start a new history.",
            ) from None

    def _connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(self.path, isolation_level=None)
        try:
            db.executescript(_TABLE)
        except sqlite3.Error as error:
            db.close()
            if error.sqlite_errorname not in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
                raise
            # A damaged history must not keep anyone from saving.
            os.rename(self.path, f"{self.path}.damaged-{time.time_ns()}")
            return self._connect()
        return db


def _content(db: sqlite3.Connection, number: int) -> bytes:
    wanted = "SELECT file, since_whole FROM versions WHERE number = ?"
    file, since_whole = db.execute(wanted, [number]).fetchone()
    steps = db.execute(
        "SELECT same_start, same_end, middle FROM versions WHERE file = ? AND number <= ? "
        "ORDER BY number DESC LIMIT ?",
        [file, number, since_whole + 1],
    ).fetchall()
    content = b""
    for start, end, middle in reversed(steps):
        content = content[:start] + zlib.decompress(middle) + content[len(content) - end :]
    return content


def _same_length(first: bytes, second: bytes) -> int:
    """How many bytes at their start are the same."""
    size = min(len(first), len(second))
    differs = np.frombuffer(first, np.uint8, size) != np.frombuffer(second, np.uint8, size)
    return int(differs.argmax()) if differs.any() else size


def _line_at(content: bytes, at: int) -> str:
    start = content.rfind(b"\n", 0, at) + 1
    line = content[start : start + 8 * _EXCERPT].partition(b"\n")[0]
    return line.decode(errors="replace").strip()[:_EXCERPT]
