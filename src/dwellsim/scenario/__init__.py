"""The scenario file: loading, checking and saving it, and building its world, layer by layer."""

from dwellsim.scenario.checked import Scenario
from dwellsim.scenario.loading import load
from dwellsim.scenario.world import World

__all__ = ["Scenario", "World", "load"]
