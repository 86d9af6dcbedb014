"""Writes a run folder so that it opens at any moment, whatever happens to the process."""

import itertools
import json
import os
import secrets
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from dwellsim.errors import RunError
from dwellsim.messages.rows import Rows
from dwellsim.runs.folder import INFO_FILE
from dwellsim.runs.tables import TABLES, to_arrow

_BATCHES_APART = 64  # more are joined, so that many small ones do not weigh more than their rows


def create_folder(
    out: Path | None, name: str, files: Mapping[str, str | bytes], private: Collection[str] = ()
) -> Path:
    """Make `out`, or the first free runs/NAME-N, holding `files`. Nothing is ever overwritten."""
    if out is not None and out.is_dir() and not any(out.iterdir()):
        _fill(out, files, private)
        return out
    numbered = (Path("runs", f"{name}-{number}") for number in itertools.count(1))
    candidates: Iterable[Path] = numbered if out is None else [out]
    for folder in candidates:
        if not os.path.lexists(folder) and _appear(folder, files, private):
            return folder
    raise RunError(f"{out}: this exists already, and is never overwritten. Choose another --out.")


def _appear(folder: Path, files: Mapping[str, str | bytes], private: Collection[str]) -> bool:
    """The folder is filled under another name, so that it is never seen without its run.json."""
    draft = folder.parent / f".dwellsim-{secrets.token_hex(6)}"
    draft.mkdir(parents=True)
    try:
        _fill(draft, files, private)
        draft.rename(folder)
    except OSError:
        shutil.rmtree(draft, ignore_errors=True)
        if not os.path.lexists(folder):
            raise
        return False  # another run took the name in between
    return True


def _fill(folder: Path, files: Mapping[str, str | bytes], private: Collection[str]) -> None:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600 if name in private else 0o666, exist_ok=False)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def info_text(info: Mapping[str, Any]) -> str:
    return json.dumps(info, indent=2, ensure_ascii=False, default=str) + "\n"


class Writer:
    """Holds rows until `flush`, which makes one Parquet part for each table that has any."""

    def __init__(self, folder: Path, start: datetime) -> None:
        self.folder, self.start = folder, start
        self.rows_written = dict.fromkeys(TABLES, 0)
        self.parts_written = dict.fromkeys(TABLES, 0)
        self.rows_held = 0
        self._held: dict[str, list[pa.RecordBatch]] = {}

    def add(self, rows: Rows) -> None:
        batches = self._held.setdefault(rows.table, [])
        batches.append(to_arrow(rows, self.start))
        self.rows_held += batches[-1].num_rows
        if len(batches) > _BATCHES_APART:
            batches[:] = pa.Table.from_batches(batches).combine_chunks().to_batches()

    def flush(self) -> None:
        held, self._held, self.rows_held = self._held, {}, 0
        for name, batches in held.items():
            table = pa.Table.from_batches(batches)
            (self.folder / name).mkdir(exist_ok=True)
            part = self.folder / name / f"part-{self.parts_written[name]:08d}.parquet"
            _replace(part, _parquet(table))
            self.parts_written[name] += 1
            self.rows_written[name] += table.num_rows

    def write_info(self, info: Mapping[str, Any]) -> None:
        _replace(self.folder / INFO_FILE, info_text(info).encode())


def _parquet(table: pa.Table) -> Any:
    counted = [f.name for f in table.schema if pa.types.is_timestamp(f.type) or f.name == "seq"]
    sink = pa.BufferOutputStream()
    pq.write_table(
        table,
        sink,
        use_dictionary=[name for name in table.column_names if name not in counted],
        column_encoding=dict.fromkeys(counted, "DELTA_BINARY_PACKED"),
        write_statistics=counted[:1],
    )
    return sink.getvalue()


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """A file to write that then becomes `path`, so that readers see all of it or none."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _replace(path: Path, data: bytes) -> None:
    with drafting(path) as draft:
        draft.write_bytes(data)
