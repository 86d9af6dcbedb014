"""The decorators that compile loops with Numba, and the random draws that loops use."""

from typing import TYPE_CHECKING

from dwellsim.compiled import randomness
from dwellsim.compiled.loops import bare, compiled, inlined, inner, load_numba
from dwellsim.compiled.randomness import draws, normal, normals, uniform, uniforms

__all__ = [
    "bare",
    "compiled",
    "draw",
    "draws",
    "inlined",
    "inner",
    "normal",
    "normals",
    "uniform",
    "uniforms",
]

if TYPE_CHECKING:
    from dwellsim.compiled.randomness import draw
else:

    def __getattr__(name: str) -> object:
        """Users call `draw` from plain Numba functions, so Numba must know of it by then.

        Our own loops import it from `randomness`, which loads no Numba.
        """
        if name != "draw":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        load_numba()
        return randomness.draw
