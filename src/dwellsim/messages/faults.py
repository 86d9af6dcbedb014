"""The kinds of a sensor's fault, as a scenario and the table `incidents` name them."""

from typing import Literal

FaultType = Literal["noise", "bias", "drift", "stuck", "dropout", "false_trigger", "clock_skew"]
