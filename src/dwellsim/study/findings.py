"""What a study found, in the one form that the terminal, the report and the studio all show."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from dwellsim.core.blocks import CaveatBlock, LeadParagraph, PageBlock, PictureBlock, TableBlock
from dwellsim.core.errors import RunError
from dwellsim.core.textfiles.drafts import replacing
from dwellsim.export.pages import REPORT_FILE, page_text, write_page

FINDINGS_FILE = "findings.json"
#: The files of a placement's report have one of these stems, and one of these endings.
SENSORS_STEM, HUBS_STEM = "sensors", "access-points"
PLACEMENT_ENDINGS = (".png", "-curve.png", "-curve.csv")
#: All that a placement writes beside the scenario that it proposes.
PLACEMENT_FILES = {FINDINGS_FILE, REPORT_FILE} | {
    stem + ending for stem in (SENSORS_STEM, HUBS_STEM) for ending in PLACEMENT_ENDINGS
}
#: A study calls this now and then, with the share that is done (None if it has no end) and a few
#: words on what it is doing.
OnProgress = Callable[[float | None, str], object]


#: What a study is doing while it may still refuse its options.
CHECKING = "checking"


class NextStep(BaseModel):
    """What to do after a study. The studio shows it as a button, and the terminal as a command."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    #: Repeat the study with `changes`, resume it, adopt its scenario, or watch its `run`.
    do: Literal["repeat", "resume", "adopt", "watch"]
    label: str
    words: str
    #: New values of the study's options, by name. None removes an option.
    changes: dict[str, str | None] = {}
    run: int | None = None


class Verdict(BaseModel):
    """The summary that a study opens with: its answer, how far to trust it, and what to do next."""

    answer: str
    trust: str
    step: NextStep

    def paragraphs(self) -> list[str]:
        return [self.answer, self.trust, self.step.words]


class Findings(BaseModel):
    """The results of a study: a verdict, notes, tables and pictures."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    format: int = 1
    #: The command that made it.
    kind: str
    #: The name of its scenario.
    name: str
    #: Only a batch, a forecast and a placement have one.
    verdict: Verdict | None = None
    #: The details, in a sentence each. With no verdict, the first is the answer.
    notes: list[str] = []
    #: What went wrong or is missing. With any, the command exits with 1.
    failures: list[str] = []
    tables: list[TableBlock] = []
    pictures: list[PictureBlock] = []

    def write(self, folder: Path) -> None:
        """Write them as data and as a page, replacing any that are there."""
        self.write_page(folder / REPORT_FILE)
        with replacing(folder / FINDINGS_FILE) as draft:
            draft.write_text(self.model_dump_json(), encoding="utf-8")

    def files(self) -> dict[str, str]:
        """The text of the same two files, by name, for a new folder."""
        return {REPORT_FILE: page_text(*self._page()), FINDINGS_FILE: self.model_dump_json()}

    def write_page(self, path: Path) -> None:
        write_page(path, *self._page())

    def _page(self) -> tuple[str, list[PageBlock]]:
        failures = (CaveatBlock(about=failure) for failure in self.failures)
        notes = (PageBlock(about=note) for note in self.notes)
        opening: list[PageBlock] = []
        if self.verdict:
            answer, *rest = self.verdict.paragraphs()
            opening = [LeadParagraph(about=answer), *(PageBlock(about=each) for each in rest)]
        details = [*failures, *notes, *self.tables, *self.pictures]
        heading = [PageBlock(title="Details")] if opening else []
        return f"{self.name}: {self.kind}", [*opening, *heading, *details]


def read_findings(folder: Path) -> Findings:
    try:
        return Findings.model_validate_json((folder / FINDINGS_FILE).read_bytes())
    except ValidationError:
        raise RunError(f"{folder / FINDINGS_FILE}: this file is damaged.") from None
