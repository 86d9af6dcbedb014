"""What compiled loops share: the decorators that compile them, and the random draw."""

from dwellsim.compiled.loops import bare, compiled, inlined, inner, on_compile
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
    "on_compile",
    "uniform",
    "uniforms",
]
