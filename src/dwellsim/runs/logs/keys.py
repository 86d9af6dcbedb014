"""Reads the keys that say what the ids of sensors and activities stand for."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from dwellsim.core.categories import category_of
from dwellsim.core.errors import InputError, SourceLocation, quoted
from dwellsim.core.specs.stamps import STAMP
from dwellsim.core.textfiles.tables import is_blank, plain_text
from dwellsim.runs.logs.cells import check_name

Subject = Literal["sensors", "activities"]
_ENTRY = re.compile(r"""[-*\s"]*\[?\s*(\d{1,6})(?:\]|[-:=,;|\s"]|\.\s)[-:=,;|\s]*(.*[^\W\d_].*)""")
_WORDS: dict[Subject, str] = {
    "sensors": r"sens(or|e)|device",
    "activities": r"activit|annotat|adls|actdata|actstruct|\b(acts?|adl)\b",
}


class KeyEntry(NamedTuple):
    """One line of a key: an id, and what is written after it."""

    id: str
    text: str
    place: SourceLocation


class Keys:
    """The keys of one data set. Of several that have an id, the one added last counts first."""

    def __init__(self) -> None:
        self.of: dict[Subject, list[dict[str, KeyEntry]]] = {"sensors": [], "activities": []}

    def add(self, subject: Subject, entries: Iterable[KeyEntry]) -> None:
        key: dict[str, KeyEntry] = {}
        for entry in entries:
            if key.setdefault(entry.id, entry).text != entry.text:
                message = f"the id {entry.id} stands for {quoted(key[entry.id].text)} already."
                raise InputError.at(entry.place, message)
        self.of[subject].insert(0, key)

    def ids_by_label(self) -> dict[str | None, list[str]]:
        found: dict[str | None, list[str]] = {}
        for id in dict.fromkeys(id for key in self.of["activities"] for id in key):
            found.setdefault(self.label(id), []).append(id)
        return found

    def label(self, id: str) -> str | None:
        """The name of the activity with this id, without a remark in brackets."""
        entry = next((key[id] for key in self.of["activities"] if id in key), None)
        return entry and (re.sub(r"\s*\(.*\)$", "", plain_text(entry.text)) or entry.text)


def plain_id(cell: str) -> str:
    """The same for 5, 05 and 5.0. Any other text stays as it is."""
    number = re.fullmatch(r"0*(\d+?)(?:\.0*)?", cell, re.ASCII)
    return number[1] if number else cell


def subject_of(text: str) -> Subject | None:
    """What a file's name or a heading speaks of, if that is just one of the two."""
    words = re.sub(r"[\W\d_]+", " ", text.casefold())
    found = [subject for subject, pattern in _WORDS.items() if re.search(pattern, words)]
    if not found and "label" in words:
        return "activities"
    return found[0] if len(found) == 1 else None


def is_key(lines: Sequence[str]) -> bool:
    """Whether most of the lines are an id and a name."""
    written = [line for line in lines if not is_blank(line)]
    return 2 * sum(bool(_entry(line)) for line in written) >= len(written) > 0


def key_entries(lines: Iterable[str], file: str) -> dict[Subject | None, list[KeyEntry]]:
    """The entries among these lines, by the subject that the text above each one names."""
    found: dict[Subject | None, list[KeyEntry]] = {}
    subject = None
    for number, line in enumerate(lines, 1):
        if entry := _entry(line):
            text, place = entry[2].strip(" \t\n,;|'\""), SourceLocation(file, number)
            try:
                check_name(plain_text(text))
            except ValueError as error:
                raise InputError.at(place, str(error)) from None
            found.setdefault(subject, []).append(KeyEntry(plain_id(entry[1]), text, place))
        else:
            subject = subject_of(line) or subject
    return found


def subject_of_names(names: Sequence[str]) -> Subject:
    """Names are those of activities if nearly all have words such as sleep or breakfast."""
    known = sum(category_of(name) != "other" for name in names)
    return "activities" if known > 2 / 3 * len(names) else "sensors"


def _entry(line: str) -> re.Match[str] | None:
    return None if STAMP.match(line) or re.search(r"\d:\d\d", line) else _ENTRY.match(line)
