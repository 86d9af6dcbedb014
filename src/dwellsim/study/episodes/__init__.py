"""Turns a stretch of a log into a scenario whose residents act it out."""

from dwellsim.study.episodes.writing import write_episode

__all__ = ["write_episode"]
