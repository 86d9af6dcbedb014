import os
import subprocess
import sys
from pathlib import Path

import dwellsim

MODEL = Path(__file__).with_name("board_model.py")


def printed(*command):
    environment = os.environ | {"MICROPYPATH": str(Path(dwellsim.__file__).parent.parent)}
    done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout[-1000:] + done.stderr
    return done.stdout.splitlines()


def test_micropython_with_a_100_kb_heap_gives_the_same_trace(micropython):
    on_board = printed(micropython, "-X", "heapsize=100k", MODEL)
    assert {line.split()[2] for line in on_board} == {"output", "internal", "external", "confluent"}
    assert on_board == printed(sys.executable, MODEL)


def test_importing_the_kernel_loads_no_third_party_package():
    code = (
        "import sys; before = set(sys.modules); import dwellsim.devs, dwellsim.messages;"
        "print(*{m.split('.')[0] for m in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    assert printed(sys.executable, "-c", code) == ["dwellsim"]
