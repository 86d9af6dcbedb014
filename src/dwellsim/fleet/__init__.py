"""A city's web of things: places, the things that move among them, and their sensors."""

from dwellsim.fleet.behaviours import FleetPlaces, FleetSamples, MovementModel, ReadingModel

__all__ = ["FleetPlaces", "FleetSamples", "MovementModel", "ReadingModel"]
