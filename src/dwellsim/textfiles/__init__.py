"""Reads users' files as they really save them: as text, as a table, or as JSON."""

from dwellsim.textfiles.text import read_text

__all__ = ["read_text"]
