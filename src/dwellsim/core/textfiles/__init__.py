"""Reads users' files as they really save them, and writes new ones without harm to any."""

from dwellsim.core.textfiles.text import read_text

__all__ = ["read_text"]
