"""The quick part of `make installs`: what the wheel holds, and what it asks for."""

import ast
import json
import re
import shlex
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from dwellsim.core.errors import InputError
from dwellsim.core.extras import EXTRAS, require

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def test_the_wheel_holds_every_file_of_the_package_and_no_cache(tmp_path):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    files = (path.relative_to(ROOT / "src") for path in ROOT.glob("src/**/*") if path.is_file())
    assert held == {file.as_posix() for file in files if "__pycache__" not in file.parts}
    assert {"dwellsim/server/static/index.html", "dwellsim/examples/starter/ada.ail"} <= held


def imported():
    for file in ROOT.glob("src/**/*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (each.name.partition(".")[0] for each in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_whatever_the_package_imports_is_a_dependency_or_an_extra():
    extras = PROJECT["optional-dependencies"]
    needed = PROJECT["dependencies"] + [each for name in EXTRAS for each in extras[name]]
    declared = {re.match(r"[\w.-]+", each)[0].lower() for each in needed}
    declared |= {"llvmlite", "pydantic_core", "starlette"}  # parts of Numba, pydantic and FastAPI
    own = {"dwellsim", "machine", *sys.stdlib_module_names}  # `machine` is a board's
    foreign = set(imported()) - own - {module for module, _ in EXTRAS.values()}
    providers = packages_distributions()
    assert {m for m in foreign if not declared & {p.lower() for p in providers[m]}} == set()


@pytest.mark.parametrize(
    "extra", sorted(PROJECT["optional-dependencies"].keys() - {"dev", "benchmarks"})
)
def test_a_missing_extra_names_the_command_that_installs_it_for_this_python(extra, monkeypatch):
    require(extra, "--option")
    monkeypatch.setitem(sys.modules, EXTRAS[extra][0], None)
    with pytest.raises(InputError, match=r"^--option: this needs") as refusal:
        require(extra, "--option")
    command = shlex.split(str(refusal.value).partition("Install it: ")[2])
    assert command[:4] == [sys.executable, "-m", "pip", "install"] and f"[{extra}]" in command[-1]


GIT = {"url": "https://git.example/d.git", "vcs_info": {"vcs": "git", "commit_id": "abc123"}}
WHEEL = "https://files.example/dwellsim.whl"


@pytest.mark.parametrize(
    ("origin", "arguments"),
    [
        (GIT | {"url": "file:///d"}, ["dwellsim[board] @ git+file://localhost/d@abc123"]),
        (GIT, ["dwellsim[board] @ git+https://git.example/d.git@abc123"]),
        ({"url": WHEEL, "archive_info": {}}, [f"dwellsim[board] @ {WHEEL}"]),
        ({"url": ROOT.as_uri(), "dir_info": {}}, [f"{ROOT}[board]"]),
        ({"url": ROOT.as_uri(), "dir_info": {"editable": True}}, ["--editable", f"{ROOT}[board]"]),
        ({"url": (ROOT / "removed").as_uri(), "dir_info": {}}, ["PATH/TO/dwellsim[board]"]),
        (None, ["PATH/TO/dwellsim[board]"]),
    ],
)
def test_the_install_command_names_the_path_or_url_that_dwellsim_came_from(
    origin, arguments, tmp_path, monkeypatch
):
    installed = tmp_path / "dwellsim-1.0.dist-info"
    installed.mkdir()
    if origin:
        (installed / "direct_url.json").write_text(json.dumps(origin), encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "mpremote", None)
    with pytest.raises(InputError) as refusal:
        require("board", "--copy")
    assert shlex.split(str(refusal.value).partition(" pip install ")[2]) == arguments
