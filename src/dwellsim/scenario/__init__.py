"""The scenario file: loading, checking, importing, saving, and wiring its models together."""

from dwellsim.scenario.loading import Scenario, load
from dwellsim.scenario.wiring import World

__all__ = ["Scenario", "World", "load"]
