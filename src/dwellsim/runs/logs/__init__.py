"""Logs of real homes: reading them, and making a run folder of them."""

from dwellsim.runs.logs.names import sensor_key
from dwellsim.runs.logs.reading import Log, read_logs

__all__ = ["Log", "read_logs", "sensor_key"]
