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
    """Without a title, it goes on under the one before."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    title: str = ""
    about: str = ""


class CaveatBlock(PageBlock):
    warns: bool = True


class LeadParagraph(PageBlock):
    """The sentences that a page opens with."""

    leads: bool = True


class CountsBlock(PageBlock):
    counts: dict[str, int]


class TableBlock(PageBlock):
    """Its cells are as they are to be shown."""

    columns: list[str]
    rows: list[list[str]]


class PictureBlock(PageBlock):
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
    """A number has four figures, or all those before its point."""
    if value is None or value != value:
        return ""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def page_text(title: str, blocks: Iterable[PageBlock], template: str = "page.html") -> str:
    """All text is escaped."""
    loader = jinja2.PackageLoader("dwellsim.export", "")
    pages = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    return pages.get_template(template).render(title=title, blocks=blocks)


def write_page(path: Path, title: str, blocks: Iterable[PageBlock]) -> None:
    """It replaces only a report, and looks before it takes the first block."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with new_file(path, may_replace=_is_report) as draft:
        draft.write_text(page_text(title, blocks), encoding="utf-8")


def _is_report(path: Path) -> bool:
    return path.is_file() and _MARK in start_of(path, 500)
