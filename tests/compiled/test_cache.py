"""Loops of a user's own package, each time in a new process."""

import os
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from numba.core import event

from dwellsim.compiled import inlined, inner, normal
from dwellsim.compiled.loops import load_numba

FILES = {
    "rates": "TAX, TIP, FEE = 2, 0, 0",
    "baskets": """
from collections import namedtuple

Basket = namedtuple("Basket", "net count")
""",
    "parts": """
import numba
from dwellsim.compiled import inner
from shop import rates
from shop.rates import TIP

@numba.njit
def fee():
    return rates.FEE

@inner
def gross(net, tip=TIP, deposit=0):
    return net + rates.TAX + tip + deposit + fee()
""",
    "signs": "OPEN = True",
    "till": """
from dwellsim.compiled import compiled
from dwellsim.core.compile_progress import on_compile
from shop import baskets, parts, signs

@compiled
def total(basket):
    return basket.count * parts.gross(basket.net)

if __name__ == "__main__":
    shown = []
    with on_compile(shown.append):
        result = total(baskets.Basket(net=10, count=3))
    print(result, int(any("function 1" in line for line in shown)))
""",
}
COMPILED, LOADED = 1, 0


@pytest.fixture(autouse=True)
def shop(monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
    Path("shop").mkdir()
    for name, text in FILES.items():
        Path("shop", f"{name}.py").write_text(text)


def edit(name, old, new):
    """A comment changes the size too, since Python's own cache goes by size and whole seconds."""
    file = Path("shop", f"{name}.py")
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new) + "\n# edited")


def start(**options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-m", "shop.till"], text=True, **pipes, **options)


def outcome(process, warning=""):
    printed, said = process.communicate(timeout=100)
    assert process.returncode == 0, said
    assert warning in said if warning else not said
    return tuple(map(int, printed.split()))


def saved(folder="shop"):
    return list(Path(folder).rglob("*.nb?"))


def test_a_loop_is_compiled_again_only_when_something_in_it_has_changed_in_any_file():
    assert outcome(start()) == (36, COMPILED)
    edit("signs", "True", "False")
    assert outcome(start()) == (36, LOADED)
    for name, old, new, total in [
        ("baskets", "net count", "count net", 36),  # the order of an argument's fields
        ("rates", "2, 0, 0", "20, 0, 0", 90),  # a constant
        ("rates", "20, 0, 0", "20, 1, 0", 93),  # a constant that is a default argument
        ("parts", "deposit=0", "deposit=2", 99),  # a default argument
        ("rates", "20, 1, 0", "20, 1, 7", 120),  # a constant in a plain Numba function
        ("parts", "net + rates", "net * rates", 630),  # a part
    ]:
        edit(name, old, new)
        assert outcome(start()) == (total, COMPILED), new
    assert sorted(file.suffix for file in saved()) == [".nbc", ".nbi"]  # old versions are gone


def test_of_two_processes_one_compiles_and_the_other_loads(monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", "chosen")
    both = start(), start()
    assert sorted(map(outcome, both)) == [(36, LOADED), (36, COMPILED)]
    assert saved("chosen") and not saved()


def test_a_damaged_cache_is_made_again():
    outcome(start())
    for suffix in (".nbi", ".nbc"):
        [file] = [each for each in saved() if each.suffix == suffix]
        file.write_bytes(file.read_bytes()[:40])
        assert outcome(start()) == (36, COMPILED)
    assert outcome(start()) == (36, LOADED)


def test_a_loop_runs_when_the_disk_is_full():
    resource = pytest.importorskip("resource")
    full = start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)))
    assert outcome(full) == (36, COMPILED)
    assert not saved()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere XDG_CACHE_HOME is not read")
def test_a_read_only_package_uses_the_users_cache_and_with_none_it_says_what_to_do(monkeypatch):
    Path("shop/__pycache__").touch()  # a file in a folder's place stops root too
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("user").resolve()))
    assert [outcome(start()), outcome(start())] == [(36, COMPILED), (36, LOADED)]
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("shop/rates.py").resolve()))
    assert outcome(start(), warning="set NUMBA_CACHE_DIR") == (36, COMPILED)


def test_progress_is_shown_on_a_terminal_while_compiling_and_then_wiped():
    pty = pytest.importorskip("pty")
    edit("till", "on_compile(shown.append)", "open(__file__)")

    def shown():
        screen, terminal = pty.openpty()
        subprocess.run([sys.executable, "-m", "shop.till"], stderr=terminal, check=True)
        os.write(terminal, b".")  # so that there is something to read
        with open(screen, "rb", buffering=0) as output, open(terminal):
            text = ""
            while not text.endswith("."):  # a terminal passes it on in its own time
                text += output.read(9999).decode()
        return [line.strip() for line in text.split("\r") if line]

    lines = shown()
    assert lines[0] == "Compiling __main__ (first use only): function 1"
    assert lines[-2:] == ["", "."]
    assert shown() == ["."]
    edit("rates", "2, 0, 0", "3, 0, 0")
    assert outcome(start())[0] == 39  # with nothing on a pipe


def test_a_plain_numba_function_can_call_a_loop_that_has_parts():
    load_numba()
    plain = numba.njit(lambda key: normal(key, 3))
    assert plain(np.uint64(7)) == normal(np.uint64(7), 3)


def test_a_users_numba_function_can_call_draw_before_any_loop_has_run():
    program = (
        "from dwellsim.compiled import draw\n"
        "import numba, numpy\n"
        "print(numba.njit(lambda key: draw(key, 0))(numpy.uint64(0)))"
    )
    printed = subprocess.check_output([sys.executable, "-c", program])
    assert int(printed) == 0xE220A8397B1DCDAF  # the first number of SplitMix64 from the seed 0


def test_a_loop_can_use_blas_though_start_up_skips_it():
    edit("till", "basket.count *", "int(np.dot(np.ones(3), np.ones(3))) *")
    edit("till", "from shop", "import numpy as np\nfrom shop")
    assert outcome(start()) == (36, COMPILED)
    assert outcome(start()) == (36, LOADED)


def test_a_part_is_compiled_once_whoever_calls_it_and_with_whatever_constant():
    load_numba()

    @inner
    def double(number):
        return 2 * number

    @inlined
    def one_more(number):
        return double(number) + double(1) // 2

    @numba.njit
    def loop(number):
        return double(number) + one_more(number) + double(number=5)

    with event.install_recorder("numba:compile") as recorder:
        assert loop(3) == 6 + 7 + 10
    compiled = [each.data["dispatcher"].py_func for _, each in recorder.buffer if each.is_start]
    assert [function.__name__ for function in compiled].count("double") == 1
    assert double(4) == 8
