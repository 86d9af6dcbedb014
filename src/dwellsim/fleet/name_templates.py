"""Fills in the fields of names and descriptions, so that each member of a group has its own."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import uniforms
from dwellsim.core.errors import unknown
from dwellsim.devs import Stream

Strings = NDArray[Any]

_FIELD = re.compile(r"\{([\w-]+|\d{1,9}\.\.\d{1,9})\}")
_TREES = (
    "Acacia Alder Almond Aspen Birch Cedar Cherry Chestnut Cypress Elm Fig Hazel Holly Juniper "
)
_MORE = "Laurel Linden Maple Myrtle Oak Olive Orange Palm Pine Plane Poplar Rowan Walnut Willow "
_TRADES = (
    "Bakers Brewers Coopers Dyers Fishers Glaziers Masons Millers Potters Sailors Tanners Weavers"
)
#: Makers' names are made up of one of each.
_MAKE_STARTS, _MAKE_ENDS = "Alder Brisk Corv Dune Fenn Halc Lum Orr", "iva on ex ara ium"
WORDS = {
    "street": [
        f"{word} {way}"
        for word in (_TREES + _MORE + _TRADES).split()
        for way in ("Street", "Avenue", "Road", "Square", "Lane", "Walk")
    ],
    "landmark": [
        *("market", "library", "harbour", "hospital", "university", "stadium", "museum", "theatre"),
        *("park", "beach", "cathedral", "school", "town hall", "swimming pool", "cinema", "bridge"),
    ],
    "make": [first + last for first in _MAKE_STARTS.split() for last in _MAKE_ENDS.split()],
    "material": ["aluminium", "steel", "carbon", "titanium", "plastic", "bamboo"],
    "colour": ["red", "blue", "green", "yellow", "white", "black", "silver", "orange"],
    "condition": ["new", "well kept", "recently serviced", "worn"],
}


class NameTemplates:
    """The templates of one group's texts. A field gives the same word in all texts of a member."""

    def __init__(self, group: str, words: Mapping[str, Sequence[str]]) -> None:
        self.group, self.words = group, WORDS | dict(words)

    def check(self, text: str) -> None:
        for field in _FIELD.findall(text):
            if field not in ("n", "place", *self.words) and ".." not in field:
                raise ValueError(unknown("field", field, ["n", "place", *self.words]))

    def fill(self, texts: Sequence[str], members: NDArray[np.int64], places: Strings) -> list[str]:
        """A filled-in text for each member. The members, numbered from 0, take `texts` in turn."""
        filled = np.empty(len(members), object)
        for nth, text in enumerate(texts):
            own = members % len(texts) == nth
            filled[own] = _joined(self._pieces(text, members[own], places[own], str))
        return list(filled.tolist())

    def fill_json(
        self, texts: Mapping[str, str], members: NDArray[np.int64], places: Strings
    ) -> list[str]:
        """For each member, a JSON object with these keys and the filled-in texts."""
        pieces: list[Iterable[str]] = []
        for key, text in texts.items():
            opening = '", ' if pieces else "{"
            pieces.append(repeat(f'{opening}"{_escaped(key)}": "', len(members)))
            pieces += self._pieces(text, members, places, _escaped)
        return _joined([*pieces, repeat('"}', len(members))])

    def _pieces(
        self, text: str, members: NDArray[np.int64], places: Strings, spell: Callable[[str], str]
    ) -> list[Iterable[str]]:
        """For each field, and each stretch between fields, the words of all members."""
        return [
            self._field(part, members, places, spell)
            if nth % 2
            else repeat(spell(part), len(members))
            for nth, part in enumerate(_FIELD.split(text))
            if part or not text
        ]

    def _field(
        self, field: str, members: NDArray[np.int64], places: Strings, spell: Callable[[str], str]
    ) -> Iterable[str]:
        if field == "place":
            return map(spell, places.tolist())
        if field == "n":
            return map(str, (members + 1).tolist())
        chance = uniforms(np.uint64(Stream(0, self.group, field).key), members)
        if field in self.words:
            words = list(map(spell, self.words[field]))
            codes = (chance * len(words)).astype(np.int64)
        else:
            first, last = field.split("..")
            least, most = sorted((int(first), int(last)))
            drawn = least + (chance * (most - least + 1)).astype(int)
            numbers, codes = np.unique(drawn, return_inverse=True)
            words = [str(number).zfill(len(first)) for number in numbers.tolist()]
        return list(np.array(words, object)[codes].tolist())


def _joined(pieces: Sequence[Iterable[str]]) -> list[str]:
    return list(map("".join, zip(*pieces, strict=True)))


def _escaped(text: str) -> str:
    """As it stands between the quotes of a JSON string."""
    return json.dumps(text, ensure_ascii=False)[1:-1]
