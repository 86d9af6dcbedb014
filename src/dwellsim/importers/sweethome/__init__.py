"""Starts a scenario from a Sweet Home 3D file. Inside this package, lengths are centimetres."""
