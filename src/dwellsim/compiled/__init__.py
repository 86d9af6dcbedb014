"""What compiled loops share: the decorators that compile them, and the random draw."""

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
