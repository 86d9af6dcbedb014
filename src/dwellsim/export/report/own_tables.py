"""The report's blocks for the layers of a user's own that do not draw their part themselves."""

from collections.abc import Iterator

from dwellsim.core.blocks import CaveatBlock, PageBlock, table
from dwellsim.core.errors import counted
from dwellsim.export.report.context import RunReport
from dwellsim.messages.tables import is_standard
from dwellsim.scenario.layers import LayerClass
from dwellsim.world.results import LayerResults

_ROWS = 20


def blocks(report: RunReport, layers: list[LayerClass]) -> Iterator[PageBlock]:
    """The first rows of each of their tables."""
    run, loaded = report.run, {layer.__name__ for layer in layers}
    if missing := [name for name in run.info.get("layers", {}) if name not in loaded]:
        about = f"This page lacks the part of {', '.join(missing)}. Give the report its plug-in."
        yield CaveatBlock(about=about)
    drawing = (layer for layer in layers if layer.results.report is not LayerResults.report)
    standard = (name for name, each in run.tables.items() if is_standard(each))
    drawn = {*standard, *(each.name for layer in drawing for each in layer.tables)}
    for name, declared in run.tables.items():
        if name not in drawn and (count := run.summary.get("rows", {}).get(name)):
            about = f"The first {_ROWS} of {counted(count, 'row')}." if count > _ROWS else ""
            texts = f'SELECT COLUMNS(*)::VARCHAR FROM "{name}" LIMIT {_ROWS}'
            yield table(name, list(declared.types), report.rows(texts), about)
