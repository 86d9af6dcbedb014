"""Runs the cases in one process that has little memory and time. Prints what each one said."""

import json
import os
import resource
import sys
import time
from unittest import mock

from dwellsim.core import limits
from tests.limits import costly, past

MEMORY_BYTES = 1_500_000_000
#: For each case. It leaves room to compile a loop, where none is cached.
CPU_SECONDS = 40


def said_by(case):
    lowered = mock.patch.dict(vars(limits), case.lowered)
    try:
        with lowered:
            return str(case.attempt())
    except case.refusal as error:
        return str(error)


def main(folder, *names):
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    for name, case in (past.CASES | costly.CASES).items():
        if name in names or not names:
            os.makedirs(own := os.path.join(folder, name))
            os.chdir(own)
            began = time.process_time()
            resource.setrlimit(resource.RLIMIT_CPU, (int(began) + CPU_SECONDS, -1))
            try:
                said = said_by(case)
            except Exception as error:
                said = f"CRASH: {type(error).__name__}"
            print(
                json.dumps([name, round(time.process_time() - began, 2), said[-400:]]), flush=True
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
