"""Writes an entity's fields as the text of a document, with one `name: value` on each line."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import starmap
from typing import NamedTuple

import numpy as np

from dwellsim.retrieval.fields import EntityFields, FieldValue, one_line
from dwellsim.retrieval.web import Entity

_MOST_HELD = 50  # a document names no more of the things in a place


class CorpusDocument(NamedTuple):
    """One entity at one moment."""

    id: str
    title: str
    lines: list[str]


def corpus_document(fields: EntityFields, time: str, suffix: str) -> CorpusDocument:
    """`suffix` follows each id, and tells the moments of a collection apart."""
    entity = fields.entity
    name, texts = one_line(entity.name), (entity.description, entity.keywords, entity.address)
    lines = [*_opening_lines(time, entity.level, fields.category), f"name: {name}"]
    lines += _text_lines(texts)
    lines += [_value_line("attribute", each) for each in fields.attributes]
    if fields.state:
        lines.append(f"state: {fields.state}")
    if not fields.is_reachable:
        lines.append("reachable: no")
    if fields.free_seats is not None:
        lines += [f"seats: {entity.seats}", f"free seats: {fields.free_seats}"]
    lines += [_value_line("reading", each) for each in fields.readings]
    lines += starmap(_last_line, fields.minutes_since.items())
    if fields.came_from:
        lines.append(_link_line("came from", fields.came_from.name, fields.came_from.id, suffix))
    if entity.carrier:
        lines.append(_line("carrier", entity.carrier))
    lines += [_link_line("in", above.name, above.id, suffix) for above in fields.ancestors]
    if fields.position:
        lines.append(_position_line(fields.position))
    lines += _held(entity) if entity.level == "subspace" else ()
    return CorpusDocument(entity.id + suffix, name, lines)


def number_text(number: float) -> str:
    """All its digits, and no exponent."""
    text = repr(number := float(number) + 0.0)
    return np.format_float_positional(number, trim="-") if "e" in text else text.removesuffix(".0")


def _held(place: Entity) -> Iterator[str]:
    things = [each.name for each in place.members() if each.level == "thing"]
    if 0 < len(things) <= _MOST_HELD:
        yield _line("holds", "; ".join(things))


@lru_cache(maxsize=1_000)
def _opening_lines(time: str, level: str, category: str) -> tuple[str, ...]:
    return f"time: {time}", f"level: {level}", f"category: {category}"


@lru_cache(maxsize=100_000)
def _text_lines(texts: tuple[str | None, ...]) -> tuple[str, ...]:
    keyed = zip(("description", "keywords", "address"), texts, strict=True)
    return tuple(_line(key, text) for key, text in keyed if text)


@lru_cache(maxsize=10_000)
def _last_line(key: str, minutes: int) -> str:
    return f"last {key}: {minutes} {'minute' if minutes == 1 else 'minutes'} ago"


def _line(key: str, text: str) -> str:
    return f"{key}: {one_line(text)}"


@lru_cache(maxsize=100_000)
def _value_line(group: str, field: FieldValue) -> str:
    name, value, unit = field
    shown = one_line(value) if isinstance(value, str) else f"{number_text(value)} {unit}".rstrip()
    return f"{group} {name}: {shown}"


@lru_cache(maxsize=100_000)
def _link_line(key: str, name: str, id: str, suffix: str) -> str:
    return f"{_line(key, name)} ({id}{suffix})"


@lru_cache(maxsize=100_000)
def _position_line(position: tuple[float, ...]) -> str:
    return f"position: {', '.join(number_text(round(part, 7)) for part in position)}"
