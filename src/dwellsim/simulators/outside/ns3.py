"""Compiles the bridge to ns-3 on first use. ns-3 is under the GPL, and stays a process apart."""

import hashlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from dwellsim.core.errors import RunError

INSTALL = "sudo apt-get install g++ libns3-dev libgsl-dev nlohmann-json3-dev"
_SOURCE = Path(__file__).with_name("ns3_bridge.cc")
# The bridge mends three faults of ns-3, for which it needs private members.
_FLAGS = ("-std=c++17", "-O1", "-fno-access-control")
_MODULES = ("wifi", "lr-wpan", "spectrum", "propagation", "mobility", "network", "core")


def bridge() -> Path:
    """The program, from the user's cache if it is there and still starts."""
    digest = hashlib.sha256(_SOURCE.read_bytes()).hexdigest()[:16]
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "dwellsim")
    program = cache / f"ns3-bridge-{digest}"
    try:
        if not (program.exists() and _starts(program)):
            cache.mkdir(parents=True, exist_ok=True)
            _compile(program)
    except OSError as error:
        raise RunError(f"{cache}: cannot keep the ns-3 bridge here: {error.strerror}.") from None
    return program


def _starts(program: Path) -> bool:
    """It does not, once ns-3 has been removed or upgraded."""
    return not subprocess.run([program], input=b"", capture_output=True).returncode


def _compile(program: Path) -> None:
    advice = f"The bridge is written for ns-3.37. On Debian 12, this installs it:\n  {INSTALL}"
    compiler = shutil.which(os.environ.get("CXX", "g++"))
    if compiler is None:
        raise RunError(f"ns-3 cannot be used, since there is no C++ compiler. {advice}")
    with tempfile.TemporaryDirectory(dir=program.parent) as folder:
        draft, libraries = Path(folder, "bridge"), [f"-lns3-{module}" for module in _MODULES]
        command = [compiler, *_FLAGS, str(_SOURCE), "-o", str(draft), *libraries]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
        if done.returncode:
            lines = done.stderr.splitlines() or [f"exit code {done.returncode}"]
            first = next(
                (line for line in lines if "error" in line or "cannot find" in line), lines[0]
            )
            cause = first.rpartition("error: ")[2]
            raise RunError(f"ns-3 is missing, or not of a version that fits ({cause}). {advice}")
        draft.replace(program)
