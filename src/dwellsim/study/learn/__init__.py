"""Learns a twin of a home from its log: a scenario whose people live like the home's residents."""

from dwellsim.study.learn.learning import Twin, learn

__all__ = ["Twin", "learn"]
