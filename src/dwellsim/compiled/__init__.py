"""The decorators that compile loops with Numba, and the random draws that loops use."""

from dwellsim.compiled.loops import bare, compiled, inlined, inner
from dwellsim.compiled.randomness import draw, draws, normal, normals, uniform, uniforms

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
