"""The pytest hook that is in force only during a test that uses the fixture `dwellsim_home`."""

from collections.abc import Generator

import pytest

from dwellsim.core.errors import quoted
from dwellsim.testing.home import HomeFailure, HomeUnderTest


class IgnoredCommandWarning(UserWarning):
    """The warning that a home did not obey a command, such as one to a device that it lacks."""


class HomeVerdicts:
    """A pytest plug-in for one test, which finishes its homes as a part of the test.

    So an unmet expectation counts as a failure, and not as an error in the teardown. If the test
    fails for another reason, its report gets each home's latest readings and commands. If it
    passes, each ignored command gives a warning.
    """

    def __init__(self, item: pytest.Item) -> None:
        self.item = item
        self.homes: list[HomeUnderTest] = []

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, object, object]:
        __tracebackhide__ = True
        if item is not self.item:
            return (yield)
        try:
            result = yield
        except HomeFailure:
            raise
        except Exception:
            for home in self.homes:
                item.add_report_section("call", "dwellsim", home.history())
            raise
        for home in self.homes:
            if home.is_running:
                home.finish()
            for topic, reason in home.ignored_commands:
                item.warn(IgnoredCommandWarning(f"Ignored on {quoted(topic)}: {reason}"))
        return result
