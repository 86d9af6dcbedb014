"""How a run and a scenario show themselves in a notebook."""

from collections.abc import Iterator
from contextlib import suppress

from dwellsim.core.blocks import CaveatBlock, PageBlock, PictureBlock, table
from dwellsim.core.errors import InputError
from dwellsim.core.specs import format_duration
from dwellsim.core.textfiles import read_text
from dwellsim.examples import SCENARIO_FILE
from dwellsim.export.pages import page_text
from dwellsim.export.plan_picture import plan_figure
from dwellsim.runs import Run
from dwellsim.scenario import Scenario
from dwellsim.scenario.loading import load_draft


def scenario_html(scenario: Scenario) -> str:
    """Its period, the number of entries in each section, and its plan."""
    spec = scenario.spec
    length = "" if spec.duration is None else f", for {format_duration(spec.duration)}"
    sections = [(key, len(value)) for key, value in spec if isinstance(value, dict) and value]
    blocks = [
        PageBlock(about=spec.about or ""),
        PageBlock(about=f"From {spec.start:%Y-%m-%d %H:%M}, {spec.timezone}{length}."),
        *([table("", ["Section", "Entries"], sections)] if sections else []),
        *_plan(scenario),
    ]
    return page_text(f"Scenario {scenario.name}", blocks, "notebook.html")


def run_html(run: Run) -> str:
    """Its period, the number of rows in each table, and its plan."""
    period = f"{run.start:%Y-%m-%d %X} to {run.end:%Y-%m-%d %X}, {run.timezone}"
    rows = [(name, count) for name, count in run.summary.get("rows", {}).items() if count]
    blocks = [
        PageBlock(about=f"{period}. Seed {run.seed}. In {run.path}."),
        CaveatBlock(about=run.caveat() or ""),
        *([table("", ["Table", "Rows"], rows)] if rows else []),
    ]
    # An imported log may have no scenario. A sensor that needs a plug-in is left out.
    with suppress(InputError):
        file = run.path / SCENARIO_FILE
        if run.info["building"]:
            added = [key for keys in run.info.get("layers", {}).values() for key in keys]
            blocks += _plan(load_draft(file, read_text(file), without=added)[0])
    return page_text(f"Run of {run.name}", blocks, "notebook.html")


def _plan(scenario: Scenario) -> Iterator[PageBlock]:
    if scenario.spec.has_building:
        yield PictureBlock.drawn("", "", lambda: plan_figure(scenario, compact=True)[0])
