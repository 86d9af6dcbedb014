"""The report's picture of where a real log's sensors saw motion."""

from collections.abc import Iterator

import numpy as np

from dwellsim.core.blocks import PageBlock
from dwellsim.core.charts import BLUE
from dwellsim.core.drawing.colours import ColourRamp
from dwellsim.core.drawing.scales import number_scale
from dwellsim.core.textfiles import read_text
from dwellsim.examples import SCENARIO_FILE
from dwellsim.export.report.context import RunReport
from dwellsim.scenario.loading import load_draft
from dwellsim.sensors.gauges import MotionSensor
from dwellsim.world.floor_drawing import FloorDrawing
from dwellsim.world.states import NUMBER_SQL


def blocks(report: RunReport) -> Iterator[PageBlock]:
    if report.site and "logs" in report.run.info and report.run.info["sensors"]:
        about = "Each tile has the ON events of the busiest motion sensor that sees it."
        yield _sensed(report).block("Where motion was sensed", about)


def _sensed(report: RunReport) -> FloorDrawing:
    """A real log has no positions to draw."""
    file = report.run.path / SCENARIO_FILE
    scenario, _ = load_draft(file, read_text(file))  # less the sensors that need a plug-in
    drawing = FloorDrawing(scenario.site, scenario.spec.plan.north)
    query = f"SELECT sensor, count(*) FROM readings WHERE {NUMBER_SQL} = 1 GROUP BY ALL"
    counts = dict(report.rows(query))
    frame = scenario.plan.frame
    events = np.zeros(frame.size)
    for name, sensor, footprint in scenario.sensors:
        if isinstance(sensor, MotionSensor):
            np.maximum.at(events, footprint.interact, counts.get(name, 0))
    ramp = ColourRamp(number_scale(0, max(events.max(), 1), least_step=1), "ON events")
    drawing.paint(np.where(events > 0, events, np.nan), ramp)
    spots = {
        name: scenario.site.spot_of_sensor(name)
        for name, sensor, footprint in scenario.sensors
        if sensor.way() is not None and len(footprint.location)
    }
    drawing.mark(spots.values(), "dot", BLUE)
    for name, spot in spots.items():
        drawing.name(spot, name)
    return drawing
