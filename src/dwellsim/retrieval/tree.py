"""Writes the collection as a tree of files, once or for as long as a run goes on."""

import os
import shutil
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq

from dwellsim.core.garbage import collector_paused
from dwellsim.core.system import when_not_in_use
from dwellsim.core.textfiles.drafts import naming_errors, new_folder, scratch_folder
from dwellsim.options.defaults import DEFAULT_HISTORY
from dwellsim.options.model import takes
from dwellsim.options.results import CollectionOptions
from dwellsim.retrieval.documents import SCHEMAS, render
from dwellsim.retrieval.snapshots import blank_web, moment_in, require_entities, web_at
from dwellsim.retrieval.web import Entity, WebOfThings
from dwellsim.runs import Run, open_run
from dwellsim.runs.folder import as_run
from dwellsim.runs.queries import connected

_POLL_S = 0.2
_SILENCE_S = 60.0  # a run writes every two seconds or so, so by now it has been killed


class TreeSize(NamedTuple):
    """The size of a written collection."""

    files: int
    folders: int
    bytes: int


@takes(CollectionOptions)
def collection(options: CollectionOptions) -> TreeSize | Run:
    """Write a run's entities as a tree of XML documents, and return its size.

    With `follow`, it returns the run once that has ended.
    """
    run = as_run(options.run)
    if options.follow:
        return follow(run.path, options.out, options.history)
    return write_collection(run, options.out, options.at, options.history)


def write_collection(
    run: Run,
    out: str | Path,
    at: str | timedelta | datetime | None = None,
    history: int = DEFAULT_HISTORY,
) -> TreeSize:
    """Write the collection to the new folder `out`, as it was `at` a time; by default the end."""
    offset = moment_in(run, at)
    with new_folder(Path(out)) as draft, connected(run) as database, collector_paused():
        return _write_all(web_at(run, database, offset, history), draft)


def write_schemas(out: Path) -> None:
    with new_folder(out) as draft:
        for file in SCHEMAS.glob("*.xsd"):
            shutil.copyfile(file, draft / file.name)


def size_of(run: Run, offset: int) -> TreeSize:
    with connected(run) as database, collector_paused():
        entities = list(web_at(run, database, offset))
    folders = sum(entity.level != "sensor" for entity in entities)
    return TreeSize(len(entities), folders, sum(len(render(entity)) for entity in entities))


def _stem(entity: Entity) -> str:
    """Its path without .xml. It is made of ids alone, so no name can lead out of the folder."""
    return os.path.join(*reversed([entity.id, *(above.id for above in entity.ancestors())]))


def _write_all(web: WebOfThings, folder: Path) -> TreeSize:
    """Each entity is written after its parent, and before its parent's next child."""
    files = folders = size = 0
    to_write = [(entity, str(folder)) for entity in web if not entity.parent]
    while to_write:
        entity, above = to_write.pop()
        stem = f"{above}{os.sep}{entity.id}"
        with open(f"{stem}.xml", "xb") as file:
            files, size = files + 1, size + file.write(render(entity))
        if entity.level != "sensor":
            os.mkdir(stem)
            folders += 1
            to_write += [(child, stem) for child in entity.children.values() if child.exists]
    return TreeSize(files, folders, size)


class TreeWriter:
    """A writer that keeps a folder of documents up to date with a web.

    Each file is replaced atomically.
    """

    def __init__(self, web: WebOfThings) -> None:
        self.stale: set[Entity] = set(web.entities.values())
        #: The parent under which each has been filed.
        self.filed: dict[Entity, Entity | None] = {}
        web.on_change = self.stale.add

    def update(self, folder: Path, scratch: Path) -> None:
        draft = scratch / "draft.xml"
        for entity in sorted(self.stale, key=lambda entity: len(list(entity.ancestors()))):
            if entity in self.filed and (
                not entity.exists or self.filed[entity] is not entity.parent
            ):
                self._refile(entity, folder)
            if entity.exists:
                stem = folder / _stem(entity)
                if entity.level != "sensor":
                    stem.mkdir(exist_ok=True)
                draft.write_bytes(render(entity))
                when_not_in_use(draft.replace, stem.with_suffix(".xml"))
                self.filed[entity] = entity.parent
        self.stale.clear()

    def _refile(self, entity: Entity, folder: Path) -> None:
        parent = self.filed.pop(entity)
        old = folder / (_stem(parent) if parent else "") / entity.id
        if entity.exists:
            new = folder / _stem(entity)
            when_not_in_use(old.rename, new)
            when_not_in_use(old.with_suffix(".xml").rename, new.with_suffix(".xml"))
        else:
            old.with_suffix(".xml").unlink(missing_ok=True)
            shutil.rmtree(old, ignore_errors=True)


def follow(
    path: str | Path,
    out: str | Path,
    history: int = DEFAULT_HISTORY,
    on_update: Callable[[Run], object] | None = None,
) -> Run:
    """Keep the new folder `out` up to date with a run that is going on, until it ends."""
    run, taken = open_run(path), dict.fromkeys(("entities", "things", "readings"), 0)
    web, heard = blank_web(run, history), time.monotonic()
    if run.complete:
        require_entities(run)

    def take_new_rows() -> None:
        for table, count in taken.items():
            taken[table] = run.info["parts"].get(table, 0)
            for part in run.parts(table)[count : taken[table]]:
                web.add(table, pq.read_table(part))

    with new_folder(out := Path(out)) as draft, scratch_folder(draft) as scratch:
        mirror, reached = TreeWriter(web), None
        take_new_rows()
        mirror.update(draft, scratch)
    with scratch_folder(out.resolve().parent) as scratch, naming_errors(out):
        while True:
            take_new_rows()
            mirror.update(out, scratch)
            if (run.end, run.summary.get("wall_s")) != reached:
                reached, heard = (run.end, run.summary.get("wall_s")), time.monotonic()
                if on_update:
                    on_update(run)
            if run.complete or run.info["stopped_by"] or time.monotonic() - heard > _SILENCE_S:
                return run
            time.sleep(_POLL_S)
            run = open_run(path)
