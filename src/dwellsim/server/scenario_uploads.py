"""Lays out an uploaded scenario of our own, with the files that came with it, as a folder."""

from collections.abc import Mapping
from pathlib import Path, PurePosixPath, PureWindowsPath

from dwellsim.core.errors import InputError, some
from dwellsim.core.textfiles import read_text
from dwellsim.core.textfiles.document import Document
from dwellsim.examples import SCENARIO_FILE
from dwellsim.runs.folder import INFO_FILE
from dwellsim.server.files import read_limited, texts_in

_SHOWN = 8


def as_folder(main: Path, others: Mapping[str, Path]) -> tuple[str, dict[str, bytes], list[str]]:
    """The folder's name, the bytes of each file by its path, and notes. `others` go by their names.

    A browser sends no folders, so a file that the scenario names as `scripts/ada.ail` is put there.
    """
    data = _data(main)
    named = _paths_named_in(data)
    contents, unused = {SCENARIO_FILE: read_limited(main)}, []
    for name, file in others.items():
        if name in named:
            contents |= dict.fromkeys(named[name], read_limited(file))
        elif file.suffix.casefold() == ".ail":
            contents[file.name] = read_limited(file)
        else:
            unused.append(name)
    note = f"Left out, since the scenario does not name them: {some(unused, _SHOWN)}."
    return _name_for(main, data), contents, [note] if unused else []


def _name_for(main: Path, data: object) -> str:
    """The file's name, or for a scenario.yaml the name that it gives itself."""
    if main.name.casefold() == SCENARIO_FILE and isinstance(data, dict):
        return str(data.get("name") or main.stem)
    return main.stem


def _data(main: Path) -> object:
    """The file's data, or None if it is not valid YAML. It is imported anyway, to be fixed."""
    text = read_text(main)
    try:
        return Document(text, main.name).data
    except InputError:
        return None


def _paths_named_in(data: object) -> dict[str, set[str]]:
    """Each text in it that could be a path below its folder, by the last part of that path."""
    found: dict[str, set[str]] = {}
    for value in texts_in(data):
        path = PurePosixPath(value.replace("\\", "/"))
        hidden = any(part.startswith(".") for part in path.parts)
        ours = str(path).casefold() in (SCENARIO_FILE, INFO_FILE)
        if path.suffix and not (hidden or ours or PureWindowsPath(value).anchor):
            found.setdefault(path.name, set()).add(str(path))
    return found
