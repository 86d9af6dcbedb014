"""Defaults that code needs without the options models, which take a few milliseconds to load."""

DEFAULT_WINDOW = "1min"
#: The first of each is the default.
CASES, LIFECYCLES = ("person-day", "person", "day"), ("both", "complete")
DEFAULT_HISTORY = 10
DEFAULT_MOMENTS = 4
