"""Decides which of the values that mosaik delivers are commands to carry out."""

from collections.abc import Mapping
from dataclasses import dataclass

#: The entity that gets a value, and the one that sends it.
InputKey = tuple[str, str]


@dataclass
class _Repeated:
    """A value that has been there in every step, and how often it has been repeated."""

    value: object = None
    repeats: int = 0


class InputFilter:
    """A filter that passes every event, but a persistent value only when it changes.

    mosaik does not say which kind a source is. But it delivers a persistent value in every step
    from the first on, and an event only once. So a source that misses a step sends events.
    """

    def __init__(self) -> None:
        #: The connections that have had a value in every step. None before the first.
        self.repeated: dict[InputKey, _Repeated] | None = None

    def acting(self, inputs: Mapping[InputKey, object]) -> list[tuple[str, object]]:
        """The entities and values that act in this step."""
        if self.repeated is None:
            self.repeated = {connection: _Repeated() for connection in inputs}
        found: list[tuple[str, object]] = []
        for connection in sorted(self.repeated.keys() - inputs.keys()):
            last = self.repeated.pop(connection)  # its repeats were events after all
            found += [(connection[0], last.value)] * last.repeats
        for connection, value in inputs.items():
            repeated = self.repeated.get(connection)
            if repeated and value == repeated.value:
                repeated.repeats += 1
                continue
            if repeated:
                self.repeated[connection] = _Repeated(value)
            found.append((connection[0], value))
        return found
