"""Device logic, which runs unchanged on MicroPython; see docs/reference/devices.md.

A board has little memory, so each model is imported from its own module.
"""

from dwellsim.devices.device import Device, Duration

__all__ = ["Device", "Duration"]
