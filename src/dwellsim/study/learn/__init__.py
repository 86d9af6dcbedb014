"""Learns a twin of a home from its log: an ordinary scenario whose people live as its own did."""

from dwellsim.study.learn.learning import Twin, learn

__all__ = ["Twin", "learn"]
