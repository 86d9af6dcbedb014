"""Reads text files in the forms that users save them in, and writes new ones safely."""

from dwellsim.core.textfiles.text import read_text

__all__ = ["read_text"]
