"""Proposes where motion sensors and access points go."""

from dwellsim.study.place.placing import Placement, place

__all__ = ["Placement", "place"]
