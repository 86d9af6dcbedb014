"""A report is a page of blocks: words, counts, tables and pictures. Runs and studies share it."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import jinja2

from dwellsim.core.blocks import (
    PageBlock,
)
from dwellsim.core.textfiles.drafts import new_file
from dwellsim.core.textfiles.text import start_of

if TYPE_CHECKING:
    pass

REPORT_FILE = "report.html"
_MARK = '<meta name="generator" content="dwellsim">'


def page_text(title: str, blocks: Iterable[PageBlock], template: str = "page.html") -> str:
    """The page as HTML, with all text escaped."""
    loader = jinja2.PackageLoader("dwellsim.export", "")
    pages = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    return pages.get_template(template).render(title=title, blocks=blocks)


def write_page(path: Path, title: str, blocks: Iterable[PageBlock]) -> None:
    """Write the page. It replaces only a report, and checks that before it draws any block."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with new_file(path, may_replace=_is_report) as draft:
        draft.write_text(page_text(title, blocks), encoding="utf-8", newline="")


def _is_report(path: Path) -> bool:
    return path.is_file() and _MARK in start_of(path, 500)
