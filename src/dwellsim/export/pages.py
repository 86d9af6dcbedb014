"""Fills in the package's HTML templates, and knows a page that came from one."""

from pathlib import Path

import jinja2

from dwellsim.errors import InputError

_MARK = b'<meta name="generator" content="dwellsim">'


def render(template: str, **values: object) -> str:
    """`template` is a path inside the package. All values are escaped."""
    loader = jinja2.PackageLoader("dwellsim", "")
    pages = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    return pages.get_template(template).render(values)


def check_replaceable(path: Path) -> None:
    """A report replaces only a report."""
    if path.exists():
        with path.open("rb") as file:
            if _MARK not in file.read(500):
                raise InputError.at(
                    str(path), "this exists, and is not a report. Choose another --out."
                )
