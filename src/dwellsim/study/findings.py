"""What a study found, in the one form that the terminal, the report and the studio all show."""

import base64
import io
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ValidationError

from dwellsim.errors import RunError
from dwellsim.export.pages import render
from dwellsim.runs.writing import check_free, drafting

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FINDINGS_FILE, REPORT_FILE = "findings.json", "report.html"
#: A study calls this now and then, with the share that is done (None if it has no end) and a few
#: words on what it is doing.
OnProgress = Callable[[float | None, str], object]


def vacant(out: str | Path) -> Path:
    """A study's folder is new, or holds only hidden files, such as the studio's note of it."""
    check_free(Path(out), "[!.]*")
    return Path(out)


class Table(BaseModel):
    """Its cells are as they are to be shown."""

    title: str
    about: str = ""
    columns: list[str]
    rows: list[list[str]]


class Picture(BaseModel):
    title: str
    about: str = ""
    #: In base64.
    png: str

    @classmethod
    def drawn(cls, title: str, about: str, draw: "Callable[[], Figure]") -> "Picture":
        """`draw` is called in the style of all reports."""
        import matplotlib

        from dwellsim.export.charts import STYLE

        with matplotlib.rc_context(STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from font")
            draw().savefig(png := io.BytesIO(), format="png")
        return cls(title=title, about=about, png=base64.b64encode(png.getvalue()).decode())


class Findings(BaseModel):
    format: int = 1
    #: The command that made it.
    kind: str
    #: Of its scenario.
    name: str
    #: The answer first, in a sentence each; then whatever qualifies it.
    notes: list[str] = []
    #: What went wrong or is missing. With any, the command exits with 1.
    failures: list[str] = []
    tables: list[Table] = []
    pictures: list[Picture] = []

    def write(self, folder: Path) -> None:
        """As data and as a page, in place of earlier ones."""
        for name, text in ((FINDINGS_FILE, self.model_dump_json()), (REPORT_FILE, self.page())):
            with drafting(folder / name) as draft:
                draft.write_text(text, encoding="utf-8")

    def page(self) -> str:
        return render("study/findings.html", findings=self)


def read_findings(folder: Path) -> Findings:
    try:
        return Findings.model_validate_json((folder / FINDINGS_FILE).read_bytes())
    except ValidationError:
        raise RunError(f"{folder / FINDINGS_FILE}: this file is damaged.") from None


def table(
    title: str, columns: Sequence[str], rows: Sequence[Sequence[Any]], about: str = ""
) -> Table:
    cells = [[cell(value) for value in row] for row in rows]
    return Table(title=title, about=about, columns=list(columns), rows=cells)


def cell(value: object) -> str:
    """A number has four figures, or all those before its point."""
    if value is None or value != value:
        return ""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"
