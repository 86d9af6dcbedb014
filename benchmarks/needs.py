"""Finds the programs and data that some parts need, or has the part skipped."""

import os
import shutil
from pathlib import Path

from benchmarks.table import Skipped

ROOT = Path(__file__).resolve().parent.parent


def program(name, advice="run `make tools`"):
    own = [*ROOT.glob(".tools/*/bin"), *ROOT.glob(".tools/*/sbin")]
    found = shutil.which(name, path=os.pathsep.join([*map(str, own), os.environ["PATH"]]))
    if found is None:
        raise Skipped(f"{name} is not installed: {advice}")
    return found


def samples(name):
    """A folder of other people's data, which is not ours to ship."""
    folder = Path(os.environ.get("DWELLSIM_TEST_DATA", ROOT.parent / "shared" / "data")) / name
    if not folder.is_dir():
        raise Skipped(f"the samples are absent: set DWELLSIM_TEST_DATA to the folder above {name}/")
    return folder.resolve()
