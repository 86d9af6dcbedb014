"""What all tests share: seeded property tests, system programs and sample data."""

import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).parent.parent

settings.register_profile(
    "seeded",
    report_multiple_bugs=False,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def micropython():
    """The MicroPython program. Without it the test is skipped, except in CI, where it fails."""
    found = shutil.which("micropython") or shutil.which(
        "micropython", path=ROOT / ".tools" / "micropython" / "bin"
    )
    if found is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("micropython is not installed: run `make tools`")
    return found


@pytest.fixture(scope="session")
def linac_samples():
    """The folder with Linac's own sample files, which are not ours to ship."""
    folder = Path(os.environ.get("DWELLSIM_TEST_DATA", ROOT.parent / "shared" / "data")) / "linac"
    if not folder.is_dir():
        pytest.skip("Linac's samples are absent: set DWELLSIM_TEST_DATA to the folder above linac/")
    return folder


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
