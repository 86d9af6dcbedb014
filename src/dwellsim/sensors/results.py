"""Shows a building's sensors of a stored run."""

from collections.abc import Iterable

from dwellsim.core.blocks import PageBlock
from dwellsim.sensors import energy_report
from dwellsim.world.results import LayerResults, ReportContext


class SensorsResults(LayerResults):
    """What the terminal, comparisons and the report say of a building's sensors."""

    def planning(self, report: ReportContext) -> Iterable[PageBlock]:
        return energy_report.blocks(report)

    def report(self, report: ReportContext) -> Iterable[PageBlock]:
        from dwellsim.sensors.report import blocks

        return blocks(report)
