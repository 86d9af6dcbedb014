"""Numba's form of a value that `packing` has converted."""

from copy import deepcopy
from typing import Any, Generic, TypeVar

import numba
from numba.experimental import structref

from dwellsim.compiled.loops import compiled

Contents = TypeVar("Contents")


class Packed(structref.StructRefProxy, Generic[Contents]):  # type: ignore[misc]
    """A value in Numba's own form. Python and loops both read it as `contents`.

    Numba converts each array of an argument at every call, which can take longer than the loop
    does. The arrays are not copied, so a change to their items shows on both sides.
    """

    contents: Contents

    def __deepcopy__(self, memo: dict[int, Any]) -> "Packed[Contents]":
        contents = deepcopy(self.contents, memo)
        return self if contents is self.contents else pack(contents)


@structref.register
class _PackedType(numba.types.StructRef):  # type: ignore[misc]
    """Numba's type for a Packed."""


structref.define_proxy(Packed, _PackedType, ["contents"])


def pack(contents: Contents) -> Packed[Contents]:
    made: Packed[Contents] = (
        object.__new__(Packed) if numba.config.DISABLE_JIT else _converted(contents)
    )
    made.contents = contents
    return made


@compiled
def _converted(contents: Any) -> Any:
    return Packed(contents)
