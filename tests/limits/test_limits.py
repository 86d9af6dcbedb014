"""Input past each limit is refused, and input within them is cheap, under a cap."""

import json
import os
import subprocess
import sys

import pytest

from docs.generate import LIMITS
from dwellsim.core import limits
from tests.limits import costly, past
from tests.needs import ROOT

CASES = past.CASES | costly.CASES


def test_every_limit_is_stated_in_the_docs_and_has_a_case():
    assert {name for name in vars(limits) if name.isupper()} == set(LIMITS) == set(past.CASES)


def test_each_case_ends_as_it_should_with_little_memory_and_time(tmp_path):
    command = [sys.executable, "-m", "tests.limits.capped", tmp_path]
    # Or these two would set aside much of the cap, unused.
    env = os.environ | {"ARROW_DEFAULT_MEMORY_POOL": "system", "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(command, cwd=ROOT, env=env, stdout=subprocess.PIPE, timeout=800)
    said = {name: text for name, _, text in map(json.loads, done.stdout.splitlines())}
    if done.returncode:
        pytest.fail(f"{list(CASES)[len(said)]} was stopped by the cap: {done.returncode}")
    assert {name: said[name] for name, case in CASES.items() if case.says not in said[name]} == {}
