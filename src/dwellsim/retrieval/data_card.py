"""Writes a collection's data card: what it holds, how it was made, and its baselines' scores."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader

from dwellsim import __version__
from dwellsim.options.results import TopicsOptions
from dwellsim.retrieval.baselines import ENGINES
from dwellsim.retrieval.fields import one_line
from dwellsim.runs import Run


def write_data_card(
    folder: Path, run: Run, options: TopicsOptions, found: Mapping[str, Any]
) -> None:
    templates = Environment(loader=PackageLoader(__package__, "."), trim_blocks=True)
    # In a code span, a user's text is never taken for Markdown or HTML.
    templates.filters["code"] = lambda text: f"`{one_line(str(text)).replace('`', chr(39))}`"
    template = templates.get_template("data_card.md.jinja")
    text = template.render(found, run=run, options=options, engines=ENGINES, version=__version__)
    (folder / "README.md").write_text(f"{text}\n", encoding="utf-8", errors="replace")
