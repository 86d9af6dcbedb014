"""A report is a page of blocks: words, counts, tables and pictures. Runs and studies share it."""

import base64
import io
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
from pydantic import BaseModel, ConfigDict

from dwellsim.core.textfiles.drafts import new_file
from dwellsim.core.textfiles.text import start_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

REPORT_FILE = "report.html"
_MARK = '<meta name="generator" content="dwellsim">'


class PageBlock(BaseModel):
    """A block of a report: a title and a paragraph. With no title, it continues the last block."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    title: str = ""
    about: str = ""


class CaveatBlock(PageBlock):
    """A paragraph that is shown as a warning."""

    warns: bool = True


class LeadParagraph(PageBlock):
    """The sentences that a page opens with."""

    leads: bool = True


class CountsBlock(PageBlock):
    """A row of large numbers, each with its label."""

    counts: dict[str, int]


class TableBlock(PageBlock):
    """A table, whose cells are already formatted as text."""

    columns: list[str]
    rows: list[list[str]]


class PictureBlock(PageBlock):
    """A picture, embedded in the page."""

    #: In base64.
    png: str

    @classmethod
    def of(cls, title: str, about: str, figure: "Figure") -> "PictureBlock":
        # The layout alone can cut off the title of axes that keep their proportions.
        to_scale = any(axes.get_aspect() != "auto" for axes in figure.axes)
        figure.savefig(png := io.BytesIO(), format="png", bbox_inches="tight" if to_scale else None)
        return cls(title=title, about=about, png=base64.b64encode(png.getvalue()).decode())

    @classmethod
    def drawn(cls, title: str, about: str, draw: "Callable[[], Figure]") -> "PictureBlock":
        """`draw` is called in the style of all reports."""
        from dwellsim.export.drawing import styled

        with styled():
            return cls.of(title, about, draw())


def table(
    title: str, columns: Sequence[str], rows: Iterable[Sequence[Any]], about: str = ""
) -> TableBlock:
    cells = [[cell(value) for value in row] for row in rows]
    return TableBlock(title=title, about=about, columns=list(columns), rows=cells)


def cell(value: object) -> str:
    """Format a table's cell. A number keeps four significant digits, or its whole integer part."""
    if value is None or value != value:
        return ""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def page_text(title: str, blocks: Iterable[PageBlock], template: str = "page.html") -> str:
    """The page as HTML, with all text escaped."""
    loader = jinja2.PackageLoader("dwellsim.export", "")
    pages = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    return pages.get_template(template).render(title=title, blocks=blocks)


def write_page(path: Path, title: str, blocks: Iterable[PageBlock]) -> None:
    """Write the page. It replaces only a report, and checks that before it draws any block."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with new_file(path, may_replace=_is_report) as draft:
        draft.write_text(page_text(title, blocks), encoding="utf-8")


def _is_report(path: Path) -> bool:
    return path.is_file() and _MARK in start_of(path, 500)
