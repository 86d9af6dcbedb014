"""Forecasts: from sensor readings alone to the chance that a pattern is about to happen."""

from dwellsim.study.forecast.forecasting import ForecastInterrupted, Forecasts, forecast

__all__ = ["ForecastInterrupted", "Forecasts", "forecast"]
