"""Tells what a piece is. Its name is in the user's language, and its catalogue id in English."""

from typing import NamedTuple

from dwellsim.core.specs.base import words_of
from dwellsim.importers.plans.building_parts import Piece, Role
from dwellsim.importers.plans.draft import slug
from dwellsim.space.furniture import kind_of, words_in

#: These decide, whatever else is in the name: nobody eats at a bedside table.
_DECIDING = {
    "bedside": "nightstand",
    "nightstand": "nightstand",
    "hood": "hood",
    "crib": "crib",
    "microwave": "microwave",
    "medicine": "medicine",
    "paper": "paper",
}
_OTHER_WORDS = {
    "bath": "shower",
    "laptop": "computer",
    "radiator": "heater",
    "stool": "chair",
    "toilets": "toilet",
}
_SILL, _HEADROOM = 30, 150


class CatalogueEntry(NamedTuple):
    """What the file says of a piece, besides its place and size."""

    tag: str
    name: str
    catalogue_name: str
    cuts_ceiling: bool


def identified(piece: Piece, entry: CatalogueEntry) -> Piece:
    """The piece with its role and kind."""
    said, role = words(entry), _role(piece, entry)
    return piece._replace(
        role=role,
        name=entry.catalogue_name if role == "furniture" and not slug(piece.name) else piece.name,
        kind=kind(entry),
        glazed="window" in said,
        bare=bool(said & {"frame", "opening", "arch", "archway"}),
    )


def words(piece: CatalogueEntry) -> set[str]:
    return {*_catalogue_words(piece), *words_in(piece.name)}


def _catalogue_words(piece: CatalogueEntry) -> list[str]:
    return words_in(" ".join(words_of(piece.catalogue_name)))


def kind(piece: CatalogueEntry) -> str | None:
    if piece.tag == "light":
        return "lamp"
    if deciding := sorted(words(piece) & set(_DECIDING)):
        return _DECIDING[deciding[0]]
    if {"coffee", "table"} <= words(piece):
        return "coffee_table"
    for said in (_catalogue_words(piece), words_in(piece.name)):
        # A washbasin with a cabinet is a washbasin.
        main = said[: said.index("with")] if "with" in said else said
        last = _OTHER_WORDS.get(main[-1]) if main else None
        if found := last or kind_of(" ".join(main), None):
            return found
    return None


def _role(piece: Piece, entry: CatalogueEntry) -> Role:
    said = words(entry)
    if entry.tag == "doorOrWindow":
        # The file does not say which. A door reaches the floor, and so does a French window.
        passable = said & {"door", "french", "slider", "sliding"} or "window" not in said
        reaches_floor = piece.elevation < _SILL and piece.height >= _HEADROOM
        return "door" if passable and reaches_floor else "window"
    if entry.cuts_ceiling or said & {"stair", "stairs", "staircase", "stairway"}:
        return "stairs"
    # Curtains, and the bodiless lights that are there for rendering.
    if said & {"curtain", "curtains", "blind"} or {"light", "source"} <= said:
        return "trimming"
    return "furniture"
