"""What all tests share: seeded property tests, system programs and sample data."""

import os
import shutil
import signal
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from dwellsim.core.errors import RunError
from dwellsim.simulators.outside.ns3 import bridge
from tests.brokers import Mosquitto
from tests.servers import Server

ROOT = Path(__file__).parent.parent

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


def program(name, advice="run `make tools`"):
    """Without it the test is skipped, except in CI, where it fails."""
    own = [ROOT / ".tools" / name / folder for folder in ("bin", "sbin")]
    found = shutil.which(name, path=os.pathsep.join([*map(str, own), os.environ["PATH"]]))
    if found is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"{name} is not installed: {advice}")
    return found


def pytest_collection_modifyitems(items):
    """The one test that takes minutes starts first, so that no core is idle at the end."""
    items.sort(key=lambda item: item.path.name != "test_random_editing.py")


@pytest.fixture(scope="session")
def micropython():
    return program("micropython")


@pytest.fixture(scope="session")
def ns3():
    """The `cosim` argument that puts it in place of our medium."""
    try:
        bridge()
    except RunError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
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


def samples(name):
    """A folder of other people's data, which is not ours to ship."""
    folder = Path(os.environ.get("DWELLSIM_TEST_DATA", ROOT.parent / "shared" / "data")) / name
    if not folder.is_dir():
        pytest.skip(f"the samples are absent: set DWELLSIM_TEST_DATA to the folder above {name}/")
    return folder


@pytest.fixture(scope="session")
def linac_samples():
    return samples("linac")


@pytest.fixture(scope="session")
def node_wot():
    """The environment in which Node finds it."""
    modules = ROOT / ".tools" / "node-wot" / "node_modules"
    if not modules.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "node-wot is not installed: run `make tools`"
        )
    program("node")
    return os.environ | {"NODE_PATH": str(modules)}


@pytest.fixture
def beir(monkeypatch):
    """Lets this Python, and those that it starts, import BEIR's loader."""
    folder = ROOT / ".tools" / "beir"
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    if not find_spec("beir"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "beir is not installed: run `make tools`"
        )


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One for all tests of the API and of the studio."""
    with Server(tmp_path_factory.mktemp("workspace")) as started:
        yield started
