"""Keeps what was posted to Linac's calls. They carry no identity, so a URL prefix has one slot."""

import re
import time
from typing import NamedTuple

from dwellsim.core import limits
from dwellsim.core.errors import RunError, quoted

_NAME = re.compile(r"[A-Za-z0-9_-]{0,40}")
_FORGOTTEN_S = 3_600


class LinacSlots:
    """The files that were posted to Linac's calls, by slot.

    The default slot has an empty name and always exists. Any other is made when its plan is posted.
    """

    def __init__(self) -> None:
        self.files: dict[str, dict[str, bytes]] = {"": {}}
        #: When each named slot was last used.
        self.used: dict[str, float] = {}

    def open(self, name: str) -> dict[str, bytes]:
        if name in self.files:
            return self.files[name]
        if not _NAME.fullmatch(name):
            raise RunError(f"{quoted(name)} cannot name a slot. Use up to 40 of A-Z, 0-9, - and _.")
        if len(self.used) >= limits.LINAC_SLOTS:
            oldest = min(self.used, key=self.used.__getitem__)
            if time.monotonic() - self.used[oldest] < _FORGOTTEN_S:
                raise RunError(
                    f"all {limits.LINAC_SLOTS} slots are taken. Use one that you have, or wait "
                    "until one has been idle for an hour."
                )
            del self.files[oldest], self.used[oldest]
        return self.files.setdefault(name, {})

    def touch(self, name: str) -> None:
        if name and name in self.files:
            self.used[name] = time.monotonic()


class LinacSlot(NamedTuple):
    """One slot of `LinacSlots`, by its name."""

    slots: LinacSlots
    name: str

    def files(self) -> dict[str, bytes]:
        """A copy of its files, by name."""
        self.slots.touch(self.name)
        return dict(self.slots.files.get(self.name, {}))

    def keep(self, file: str, content: bytes) -> None:
        self.slots.open(self.name)[file] = content
        self.slots.touch(self.name)
