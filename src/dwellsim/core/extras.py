"""The optional dependencies: a feature that lacks one names the command that installs it."""

import sys
from importlib.util import find_spec

from dwellsim.core.errors import InputError
from dwellsim.core.system import join_command

#: For each extra in pyproject.toml, the module that it brings and the name that people know.
EXTRAS = {
    "board": ("mpremote", "mpremote"),
    "cluster": ("distributed", "Dask"),
    "learn": ("sklearn", "scikit-learn"),
    "mosaik": ("mosaik_api_v3", "mosaik's API"),
}


def require(extra: str, feature: str) -> None:
    """`feature` is the option or module that needs it."""
    module, name = EXTRAS[extra]
    if find_spec(module) is None:
        # Only this Python's pip takes dwellsim as installed, and fetches just what is missing.
        command = join_command([sys.executable, "-m", "pip", "install", f"dwellsim[{extra}]"])
        raise InputError.at(feature, f"this needs {name}. Install it: {command}")
