"""dwellsim simulates people, sensors and devices in a building, on one clock.

The names below load on first use, so that `dwellsim.devs` can be imported alone, on a board too.
"""

__version__ = "0.1.0"
__all__ = [
    "Batch",
    "ExpectationError",
    "Http",
    "InputError",
    "LiveRun",
    "Mqtt",
    "Run",
    "RunError",
    "Steering",
    "batch",
    "forecast",
    "learn",
    "load",
    "open_batch",
    "open_run",
    "place",
    "run",
    "start",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dwellsim.core.errors import InputError, RunError
    from dwellsim.engine.expectations import ExpectationError
    from dwellsim.engine.live_run import LiveRun
    from dwellsim.engine.running import run, start
    from dwellsim.engine.steering import Steering
    from dwellsim.live.link import Mqtt
    from dwellsim.live.wot.server import Http
    from dwellsim.runs import Run, open_run
    from dwellsim.scenario import load
    from dwellsim.study.batch.folder import Batch, open_batch
    from dwellsim.study.batch.running import batch
    from dwellsim.study.forecast import forecast
    from dwellsim.study.learn import learn
    from dwellsim.study.place import place

_HOMES = {
    "InputError": "dwellsim.core.errors",
    "RunError": "dwellsim.core.errors",
    "Run": "dwellsim.runs",
    "open_run": "dwellsim.runs",
    "run": "dwellsim.engine.running",
    "start": "dwellsim.engine.running",
    "LiveRun": "dwellsim.engine.live_run",
    "ExpectationError": "dwellsim.engine.expectations",
    "Mqtt": "dwellsim.live.link",
    "Http": "dwellsim.live.wot.server",
    "Steering": "dwellsim.engine.steering",
    "load": "dwellsim.scenario",
    "batch": "dwellsim.study.batch.running",
    "Batch": "dwellsim.study.batch.folder",
    "open_batch": "dwellsim.study.batch.folder",
    "learn": "dwellsim.study.learn",
    "place": "dwellsim.study.place",
    "forecast": "dwellsim.study.forecast",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'dwellsim' has no attribute '{name}'")
    return getattr(__import__(_HOMES[name], None, None, [name]), name)
