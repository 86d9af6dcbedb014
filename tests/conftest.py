"""What all tests share: seeded property tests, fixtures, and how the suite is run."""

import os
import signal
from importlib.util import find_spec

import psutil
import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from dwellsim.core.errors import RunError
from dwellsim.core.garbage import collector_paused
from dwellsim.core.system import usable_cores
from dwellsim.simulators.outside.ns3 import bridge
from tests.brokers import Mosquitto
from tests.needs import ROOT, missing, program, samples, skipped_by_reason
from tests.servers import Server

MOST_WORKERS, BYTES_A_WORKER = 8, 2 * 10**9

signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background ignores it

settings.register_profile(
    "seeded",
    report_multiple_bugs=False,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for another process."""
    fitting = psutil.virtual_memory().total // BYTES_A_WORKER
    return max(1, min(usable_cores() + 1, fitting, MOST_WORKERS))


def pytest_terminal_summary(terminalreporter):
    if skipped := terminalreporter.stats.get("skipped"):
        terminalreporter.section("skipped tests, and how to run them", yellow=True)
        for line in skipped_by_reason(skipped):
            terminalreporter.line(line)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    with collector_paused():
        return (yield)


def pytest_collection_modifyitems(items):
    """The one test that takes minutes starts first, so that no core is idle at the end."""
    items.sort(key=lambda item: item.path.name != "test_random_editing.py")


@pytest.fixture(scope="session")
def micropython():
    return program("micropython")


@pytest.fixture(scope="session")
def ns3(tmp_path_factory):
    """The `cosim` argument that puts it in place of our medium."""
    try:
        with FileLock(tmp_path_factory.getbasetemp().parent / "ns3.lock"):  # one worker compiles
            bridge()
    except RunError as error:
        missing(str(error), advice="")
    return {"radio": "ns3"}


@pytest.fixture
def mosquitto(tmp_path):
    """Starts a broker, given further lines of its configuration."""
    found, brokers = program("mosquitto"), []

    def start(*lines):
        brokers.append(Mosquitto(found, tmp_path, lines))
        return brokers[-1]

    yield start
    for broker in brokers:
        broker.stop()


@pytest.fixture(scope="session")
def linac_samples():
    return samples("linac")


@pytest.fixture(scope="session")
def node_wot():
    """The environment in which Node finds it."""
    modules = ROOT / ".tools" / "node-wot" / "node_modules"
    if not modules.is_dir():
        missing("node-wot is not installed.")
    program("node", "Install Node.js.")
    return os.environ | {"NODE_PATH": str(modules)}


@pytest.fixture
def beir(monkeypatch):
    """Lets this Python, and those that it starts, import BEIR's loader."""
    folder = ROOT / ".tools" / "beir"
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    if not find_spec("beir"):
        missing("BEIR is not installed.")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One for all tests of the API and of the studio."""
    with Server(tmp_path_factory.mktemp("workspace")) as started:
        yield started
