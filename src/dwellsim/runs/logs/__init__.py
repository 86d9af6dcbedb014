"""Logs of real homes: reading them, and making a run folder of them."""

from dwellsim.runs.logs.merging import Log, read_logs
from dwellsim.runs.logs.names import sensor_key

__all__ = ["Log", "read_logs", "sensor_key"]
