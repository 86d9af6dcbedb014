"""A city's web of things: places, the things that move among them, and their sensors."""

from dwellsim.fleet.behaviours import Localities, MovementModel, ReadingModel, Samples

__all__ = ["Localities", "MovementModel", "ReadingModel", "Samples"]
