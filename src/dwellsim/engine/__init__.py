"""Drives a simulation: step by step, to its end, or at a set pace."""
