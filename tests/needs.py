"""What some tests need from outside Python, and the summary of those that were skipped for it."""

import os
import shutil
from collections import Counter, defaultdict
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
MAKE_TOOLS = "Run `make tools`, which needs npm, and micromamba, mamba or conda."


def missing(what, advice=MAKE_TOOLS):
    """Skip the test, or in CI fail it."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} {advice}".strip())


def program(name, advice=MAKE_TOOLS):
    own = [ROOT / ".tools" / name / folder for folder in ("bin", "sbin")]
    found = shutil.which(name, path=os.pathsep.join([*map(str, own), os.environ["PATH"]]))
    return found or missing(f"{name} is not installed.", advice)


def samples(name):
    """A folder of other people's data, which is not ours to ship."""
    folder = Path(os.environ.get("DWELLSIM_TEST_DATA", ROOT.parent / "shared" / "data")) / name
    if not folder.is_dir():
        pytest.skip(
            "Other people's data is absent. Get it as docs/how-to/tests.md says, and set "
            "DWELLSIM_TEST_DATA to its folder."
        )
    return folder


def skipped_by_reason(reports):
    """Lines with each reason, the commonest first, and the files whose tests it skipped."""
    files = defaultdict(Counter)
    for report in reports:
        reason = report.longrepr[2].removeprefix("Skipped: ")
        files[reason][report.nodeid.partition("::")[0]] += 1
    for reason, counts in sorted(files.items(), key=lambda each: (-each[1].total(), each[0])):
        yield f"{counts.total()} skipped: {reason}"
        yield from (f"    {file} ({count})" for file, count in sorted(counts.items()))
