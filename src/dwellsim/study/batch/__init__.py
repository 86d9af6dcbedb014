"""Batches: a scenario run for many seeds and parameter values, on all cores or on a cluster."""
