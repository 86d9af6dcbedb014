"""Two baseline search engines on SQLite FTS5. They know only the documents that they are given."""

import math
import sqlite3
from collections.abc import Iterable
from typing import Any

from lxml import etree

from dwellsim.retrieval.documents import NAMESPACE, ROOTS
from dwellsim.retrieval.positions import Position, metres
from dwellsim.retrieval.topics import SearchTopic, words_in

DEPTH = 100
_LEVELS = {f"{{{NAMESPACE}}}{root}": level for level, root in ROOTS.items()}


def _path(expression: str) -> Any:
    return etree.XPath(expression, namespaces={"w": NAMESPACE}, smart_strings=False)


text_of = _path("normalize-space()")
_FIELDS = [
    _path(f"string({path})")
    for path in (
        *("w:properties/w:membership/@ref", "w:general/w:classification", "w:properties/w:state"),
        *("w:properties/w:availability", "w:properties/w:seats/@free"),
    )
]
_POSITION = _path(
    "w:location/*[self::w:latitude or self::w:longitude]/text() | w:location/w:centre/@*"
)
_DESCRIBING = _path(
    "w:general/*[self::w:name or self::w:description or self::w:keywords]//text()"
    " | w:properties/w:characteristics//text()"
)
_LATEST = _path("w:observations/w:observation[last()]/w:result")

#: Documents with their scores, the best first.
Ranking = list[tuple[str, float]]


def _quoted(words: Iterable[str], operator: str) -> str:
    """Quote each word, so that FTS5 takes none of them for an operator."""
    return f" {operator} ".join(f'"{word}"' for word in words)


class FlatEngine:
    """A search engine that ranks by BM25 over all of a document's text."""

    def __init__(self, documents: Iterable[bytes]) -> None:
        self.index = sqlite3.connect(":memory:")
        self.index.execute("CREATE VIRTUAL TABLE texts USING fts5(body, content = '')")
        texts = sorted((root.get("id"), text_of(root)) for root in map(etree.fromstring, documents))
        self.ids = [id for id, _ in texts]
        rows = ((number, text) for number, (_, text) in enumerate(texts))
        self.index.executemany("INSERT INTO texts (rowid, body) VALUES (?, ?)", rows)

    def search(self, topic: SearchTopic) -> Ranking:
        query = """SELECT rowid, -bm25(texts) AS score FROM texts WHERE texts MATCH ?
            ORDER BY score DESC, rowid LIMIT ?"""
        words = _quoted(words_in(topic.text), "OR")
        found = self.index.execute(query, (words, DEPTH)) if words else ()
        return [(self.ids[number], score) for number, score in found]


class StructuredEngine:
    """A search engine that filters by fields, state and latest readings, and ranks by distance."""

    def __init__(self, documents: Iterable[bytes]) -> None:
        self.index = index = sqlite3.connect(":memory:")
        index.executescript("""
            CREATE TABLE entities (id PRIMARY KEY, level, parent, category, state, offline, free);
            CREATE TABLE latest (id, property, value);
            CREATE VIRTUAL TABLE texts USING fts5(
                id UNINDEXED, body, tokenize = "unicode61 remove_diacritics 0");
            CREATE INDEX by_kind ON entities (level, category);
            CREATE INDEX by_parent ON entities (parent);
            CREATE INDEX by_id ON latest (id, property);""")
        self.positions: dict[str, Position] = {}
        for root in map(etree.fromstring, documents):
            self._add(root)

    def search(self, topic: SearchTopic) -> Ranking:
        given = {
            "level": topic.find,
            "id": topic.entity,
            "category": topic.category,
            "state": topic.state,
        }
        tests: dict[str, list[Any]] = {f"{key} = ?": [it] for key, it in given.items() if it}
        tests |= {"free >= ?": [topic.free_seats]} if topic.free_seats else {}
        if words := _quoted(words_in(topic.words or ""), "AND"):
            tests["id IN (SELECT id FROM texts WHERE texts MATCH ?)"] = [words]
        tests |= {f"id IN ({_BELOW} SELECT id FROM below)": [topic.inside]} if topic.inside else {}
        query = f"SELECT id, offline FROM entities WHERE {' AND '.join(tests)}"
        found = self.index.execute(query, [value for each in tests.values() for value in each])
        if isinstance(near := topic.near, tuple):
            ranked = [(metres(self.positions[id], near), id) for id, _ in found]
        else:
            ranked = [(offline, id) for id, offline in found]
        scores: dict[str, float] = {}
        for far, id in sorted(ranked):
            if len(scores) >= DEPTH or far == math.inf:
                break
            if self._reads(id, topic):
                for answer in self._answers(id, topic):
                    scores.setdefault(answer, -far)
        return list(scores.items())[:DEPTH]

    def _add(self, root: Any) -> None:
        id = root.get("id")
        parent, category, state, availability, free = (field(root) or None for field in _FIELDS)
        row = id, _LEVELS[root.tag], parent, category, state, availability == "unreachable"
        insert = "INSERT INTO entities VALUES (?, ?, ?, ?, ?, ?, ?)"
        self.index.execute(insert, (*row, free and int(free)))
        self.positions[id] = tuple(map(float, _POSITION(root)))
        self.index.execute("INSERT INTO texts VALUES (?, ?)", (id, " ".join(_DESCRIBING(root))))
        results = _LATEST(root) if state == "active" else []
        rows = [
            (owner, r.get("property"), _typed(r.text)) for r in results for owner in (id, parent)
        ]
        self.index.executemany("INSERT INTO latest VALUES (?, ?, ?)", rows)

    def _reads(self, id: str, topic: SearchTopic) -> bool:
        query = "SELECT value FROM latest WHERE id = ? AND property = ?"
        return all(
            any(test.passes(value) for (value,) in self.index.execute(query, (id, name)))
            for name, test in topic.reading.items()
        )

    def _answers(self, id: str, topic: SearchTopic) -> list[str]:
        if topic.answer in (None, topic.find):
            return [id]
        query = f"""{_BELOW},
            above(id) AS (SELECT ?1 UNION SELECT parent FROM entities JOIN above USING (id))
            SELECT id FROM entities WHERE level = ?2
                AND id IN (SELECT id FROM below UNION SELECT id FROM above)"""
        return [found for (found,) in self.index.execute(query, (id, topic.answer))]


_BELOW = """WITH RECURSIVE below(id) AS (SELECT id FROM entities WHERE parent = ?
    UNION SELECT entities.id FROM entities JOIN below ON parent = below.id)"""


def _typed(text: str | None) -> float | str | None:
    try:
        return float(text or "")
    except ValueError:
        return text
