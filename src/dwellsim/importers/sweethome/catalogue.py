"""Tells what a piece is. Its name is in the user's language, and its catalogue id in English."""

from dwellsim.core.specs.base import words_of
from dwellsim.importers.sweethome.home import Piece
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


def words(piece: Piece) -> set[str]:
    return {*_catalogue_words(piece), *words_in(piece.name)}


def _catalogue_words(piece: Piece) -> list[str]:
    return words_in(" ".join(words_of(piece.catalogue_name)))


def kind(piece: Piece) -> str | None:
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


def is_opening(piece: Piece) -> bool:
    return piece.tag == "doorOrWindow"


def is_door(piece: Piece) -> bool:
    """The file does not say. A door reaches the floor, and so does a French window."""
    passable = words(piece) & {"door", "french", "slider", "sliding"} or not is_glazed(piece)
    reaches_floor = piece.elevation < _SILL and piece.height >= _HEADROOM
    return is_opening(piece) and bool(passable) and reaches_floor


def is_glazed(piece: Piece) -> bool:
    return "window" in words(piece)


def is_bare_frame(piece: Piece) -> bool:
    return bool(words(piece) & {"frame", "opening", "arch", "archway"})


def is_staircase(piece: Piece) -> bool:
    named = words(piece) & {"stair", "stairs", "staircase", "stairway"}
    return not is_opening(piece) and (piece.cuts_ceiling or bool(named))


def is_trimming(piece: Piece) -> bool:
    """Curtains, and the bodiless lights that are there for rendering."""
    said = words(piece)
    return bool(said & {"curtain", "curtains", "blind"}) or {"light", "source"} <= said
