"""Generates homes: a plan with furniture, a household, a place and season, and a kit of sensors."""

from dwellsim.homes.generating import GeneratedHome, generate_home
from dwellsim.homes.wishes import check_options

__all__ = ["GeneratedHome", "check_options", "generate_home"]
