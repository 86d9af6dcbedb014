"""The pytest plug-in, which adds the fixture `dwellsim_home`.

pytest loads this module in every project of the environment. So it has no hook and no option, and
it imports the rest of dwellsim only when a test asks for the fixture.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from dwellsim.testing.home import HomeUnderTest


@pytest.fixture
def dwellsim_home(
    request: pytest.FixtureRequest, tmp_path: Path
) -> Iterator[Callable[..., "HomeUnderTest"]]:
    """A function that starts a scenario in lock-step, with an MQTT broker on a free port.

    It takes the arguments of `dwellsim.start` and of `dwellsim.Mqtt`. A scenario's path may be
    relative to the test's file. A test fails if one of the scenario's expectations is unmet.
    """
    from dwellsim.testing.home import HomeUnderTest
    from dwellsim.testing.verdicts import HomeVerdicts

    verdicts, numbers = HomeVerdicts(request.node), count(1)
    with ExitStack() as stack:
        request.config.pluginmanager.register(verdicts)
        stack.callback(request.config.pluginmanager.unregister, verdicts)

        def start(scenario: Any, **options: Any) -> HomeUnderTest:
            __tracebackhide__ = True
            if isinstance(scenario, str | Path) and (request.path.parent / scenario).exists():
                scenario = request.path.parent / scenario
            options.setdefault("out", tmp_path / f"dwellsim-{next(numbers)}")
            home = HomeUnderTest(scenario, **options)
            home.folder_of_programs = request.path.parent
            stack.callback(home.close)
            verdicts.homes.append(home)
            return home

        yield start
