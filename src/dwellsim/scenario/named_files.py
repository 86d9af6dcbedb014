"""Finds a file that a scenario names, which must be in the scenario's own folder."""

from pathlib import Path

from dwellsim.core.errors import KeyPath, Problems, nearest, quoted


def find_beside(folder: Path, given: str, path: KeyPath, problems: Problems) -> Path | None:
    file = folder / given.replace("\\", "/")
    try:
        inside, there = file.resolve().is_relative_to(folder.resolve()), file.is_file()
    except (OSError, ValueError, RuntimeError):  # too long, a NUL, or a loop of links
        inside, there = True, False
    if not inside:
        problems.add(path, f"{quoted(given)} is outside the scenario's folder. Copy it in.")
    elif not there:
        close = nearest(given, (other.name for other in folder.glob("*.*")))
        advice = f" Did you mean {quoted(close)}?" if close else ""
        problems.add(path, f"there is no file {quoted(given)} beside the scenario.{advice}")
    return file if inside and there else None
