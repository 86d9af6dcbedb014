"""Drives simulations: LiveRun, the loops that run one to its end, and worker processes."""
