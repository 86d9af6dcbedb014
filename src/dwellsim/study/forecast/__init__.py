"""Forecasts: from sensor readings alone to the chance that a pattern is about to happen."""

from dwellsim.study.forecast.forecasting import Forecasts, Interrupted, forecast

__all__ = ["Forecasts", "Interrupted", "forecast"]
