"""The planner's part of the report: what to act on, and then each layer's worst rows."""

from collections.abc import Iterator, Sequence

from dwellsim.core.blocks import ListBlock, PageBlock
from dwellsim.export.report.context import RunReport
from dwellsim.world.results import LayerResults


def blocks(report: RunReport, results: Sequence[LayerResults]) -> Iterator[PageBlock]:
    if not report.run.complete:
        yield PageBlock(about="The planner's tables are missing, since they sum up a complete run.")
    if concerns := [concern for each in results for concern in each.concerns(report)]:
        yield ListBlock(title="What needs attention", points=concerns)
    for each in results:
        yield from each.planning(report)
