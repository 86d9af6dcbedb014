"""Converts a named tuple of arrays once, for a loop that Python calls with it again and again."""

from typing import TYPE_CHECKING, TypeVar

from dwellsim.compiled.loops import load_numba

if TYPE_CHECKING:
    from dwellsim.compiled.struct_refs import Packed

Contents = TypeVar("Contents")


def packed(contents: Contents) -> "Packed[Contents]":
    load_numba()
    from dwellsim.compiled.struct_refs import pack

    return pack(contents)
