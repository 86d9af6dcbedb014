"""Turns scenarios and run folders into files for people and for other tools."""
