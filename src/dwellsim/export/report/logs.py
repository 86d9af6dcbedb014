"""The report's picture of where a real log's sensors saw motion."""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure

from dwellsim.core.blocks import PageBlock, PictureBlock
from dwellsim.core.textfiles import read_text
from dwellsim.examples import SCENARIO_FILE
from dwellsim.export.plan_picture import plan_figure
from dwellsim.export.report.context import RunReport
from dwellsim.scenario.loading import load_draft
from dwellsim.sensors.gauges import MotionSensor
from dwellsim.world.overlays import paint_tiles
from dwellsim.world.states import NUMBER_SQL


def blocks(report: RunReport) -> Iterator[PageBlock]:
    if report.site and "logs" in report.run.info and report.run.info["sensors"]:
        about = "Each tile has the ON events of the busiest motion sensor that sees it."
        yield PictureBlock.of("Where motion was sensed", about, _sensed_chart(report))


def _sensed_chart(report: RunReport) -> Figure:
    """A real log has no positions to draw."""
    file = report.run.path / SCENARIO_FILE
    scenario, _ = load_draft(file, read_text(file))  # less the sensors that need a plug-in
    figure, floors = plan_figure(scenario, compact=True)
    query = f"SELECT sensor, count(*) FROM readings WHERE {NUMBER_SQL} = 1 GROUP BY ALL"
    counts = dict(report.rows(query))
    frame = scenario.plan.frame
    events = np.zeros(frame.size)
    for name, sensor, footprint in scenario.sensors:
        if isinstance(sensor, MotionSensor):
            np.maximum.at(events, footprint.interact, counts.get(name, 0))
    paint_tiles(floors, frame, events, "ON events", vmin=0, vmax=max(events.max(), 1), alpha=0.45)
    return figure
