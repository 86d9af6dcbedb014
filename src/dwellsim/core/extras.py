"""The optional dependencies: a feature that lacks one names the command that installs it."""

import json
import sys
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

from dwellsim.core.errors import InputError
from dwellsim.core.system import join_command

#: For each extra in pyproject.toml, the module that it brings and the name that people know.
EXTRAS = {
    "board": ("mpremote", "mpremote"),
    "cluster": ("distributed", "Dask"),
    "dense": ("onnxruntime", "ONNX Runtime"),
    "dxf": ("ezdxf", "ezdxf"),
    "gymnasium": ("gymnasium", "Gymnasium"),
    "ifc": ("ifcopenshell", "IfcOpenShell"),
    "learn": ("sklearn", "scikit-learn"),
    "mosaik": ("mosaik_api_v3", "mosaik's API"),
    "pdf": ("pypdfium2", "pypdfium2"),
    "pytest": ("pytest", "pytest"),
}


def require(extra: str, feature: str) -> None:
    """Raise an error unless the extra is installed. `feature` is the option that needs it."""
    module, name = EXTRAS[extra]
    if find_spec(module) is None:
        command = join_command([sys.executable, "-m", "pip", "install", *_pip_arguments(extra)])
        raise InputError.at(feature, f"this needs {name}. Install it: {command}")


def _pip_arguments(extra: str) -> list[str]:
    """The path or git URL that dwellsim was installed from, with the extra.

    dwellsim is not on PyPI, so its bare name could fetch someone else's package. Installers record
    the origin in direct_url.json (PEP 610).
    """
    from urllib.request import url2pathname  # slow to import, and needed only for this error

    try:
        origin = json.loads(metadata.distribution("dwellsim").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        origin = {}
    url = origin.get("url", "")
    if vcs := origin.get("vcs_info"):
        url = url.replace("file:///", "file://localhost/")  # pip 23.2 refuses a URL with no host
        return [f"dwellsim[{extra}] @ {vcs['vcs']}+{url}@{vcs['commit_id']}"]
    if url.startswith("file:"):
        path = Path(url2pathname(urlsplit(url).path))
        if path.exists():
            editable = origin.get("dir_info", {}).get("editable")
            return [*(["--editable"] if editable else []), f"{path}[{extra}]"]
    elif url:
        return [f"dwellsim[{extra}] @ {url}"]
    return [f"PATH/TO/dwellsim[{extra}]"]
