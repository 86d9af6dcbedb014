"""The blocks that a report is made of: words, counts, tables and pictures."""

import base64
import io
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class PageBlock(BaseModel):
    """A block of a report: a title and a paragraph. With no title, it continues the last block."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True, defer_build=True)

    title: str = ""
    about: str = ""


class CaveatBlock(PageBlock):
    """A paragraph that is shown as a warning."""

    warns: bool = True


class LeadParagraph(PageBlock):
    """The sentences that a page opens with."""

    leads: bool = True


class ListBlock(PageBlock):
    """A list of sentences."""

    points: list[str]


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
        from dwellsim.core.charts import styled

        with styled():
            return cls.of(title, about, draw())


class DrawingBlock(PageBlock):
    """A picture from `dwellsim.core.drawing`, embedded in the page."""

    #: In base64.
    svg: str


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


def percent(share: float) -> str:
    """It is rounded down, so that it is 100 % only if nothing is missing."""
    return f"{int(1000 * share + 1e-9) / 10:.1f} %"
