"""Fills in the fields of names and descriptions, so that each member of a group has its own."""

import re
from collections.abc import Mapping, Sequence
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

    def fill(self, texts: Sequence[str], members: NDArray[np.int64], places: Strings) -> Strings:
        """A filled-in text for each member. The members, numbered from 0, take `texts` in turn."""
        filled = np.empty(len(members), object)
        for nth, text in enumerate(texts):
            own = slice(None) if len(texts) == 1 else members % len(texts) == nth
            parts: list[Any] = _FIELD.split(text)
            parts[1::2] = [self._field(field, members[own], places[own]) for field in parts[1::2]]
            whole = parts[0]
            for part in parts[1:]:
                whole = whole + part if len(part) else whole
            filled[own] = whole
        return filled

    def _field(self, field: str, members: NDArray[np.int64], places: Strings) -> Strings:
        if field == "place":
            return places
        if field == "n":
            return _strings([str(member + 1) for member in members.tolist()])
        chance = uniforms(np.uint64(Stream(0, self.group, field).key), members)
        if field in self.words:
            return _strings(self.words[field])[(chance * len(self.words[field])).astype(np.int64)]
        first, last = field.split("..")
        least, most = sorted((int(first), int(last)))
        numbers, codes = np.unique(
            least + (chance * (most - least + 1)).astype(int), return_inverse=True
        )
        return _strings([str(number).zfill(len(first)) for number in numbers.tolist()])[codes]


def _strings(texts: Sequence[str]) -> Strings:
    return np.array(texts, object)
