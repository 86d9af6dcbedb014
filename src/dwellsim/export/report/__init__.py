"""One self-contained HTML page about a run. Each layer gives its own blocks."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

from dwellsim.core.blocks import PageBlock
from dwellsim.core.plugins import naming_faults
from dwellsim.export.job import ExportJob
from dwellsim.export.pages import REPORT_FILE, write_page
from dwellsim.export.report import categories, incidents, logs, overview, own_tables, planning
from dwellsim.export.report.context import RunReport
from dwellsim.runs import Run
from dwellsim.runs.layers import layers_of
from dwellsim.runs.queries import connected
from dwellsim.scenario.layers import LAYERS, LayerClass


def report(run: Run, out: str | Path | None = None, plugins: Iterable[str | Path] = ()) -> Path:
    """Write the page, by default to report.html in the run folder. It replaces only a report.

    `plugins` are the files that define layers of the user's own, which then draw their parts.
    """
    path = run.path / REPORT_FILE if out is None else Path(out)
    layers = layers_of(run, plugins)
    with connected(run) as database, ExitStack() as until_written, naming_faults():
        context = RunReport(ExportJob(run, database), until_written)
        if len(layers) > len(LAYERS):
            context.use_matplotlib()
        write_page(path, run.name, _blocks(context, layers))
    return path


def _blocks(report: RunReport, layers: list[LayerClass]) -> Iterator[PageBlock]:
    yield from overview.blocks(report)
    results = [layer.results(report.run) for layer in layers]
    yield from planning.blocks(report, results)
    yield from logs.blocks(report)
    yield from categories.blocks(report)
    for each in results:
        yield from each.report(report)
    yield from own_tables.blocks(report, layers)
    yield from incidents.blocks(report)
