"""Device logic. Every module here runs unchanged on MicroPython; docs/devices.md describes them.

A board has little memory, so each model is imported from its own module.
"""

from dwellsim.devices.device import Device, Duration

__all__ = ["Device", "Duration"]
