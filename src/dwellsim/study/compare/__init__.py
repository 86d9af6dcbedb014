"""Measures how alike two runs or logs are."""

from dwellsim.study.compare.comparing import compare

__all__ = ["compare"]
