"""The messages that models exchange.

Those named here run on MicroPython. `movement` and `rows` are arrays, and need NumPy.
"""

from dwellsim.messages.sensing import Command, Reading

__all__ = ["Command", "Reading"]
