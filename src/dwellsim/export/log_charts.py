"""The picture of a real log on its plan, where there are no positions to draw."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from dwellsim.examples import SCENARIO_FILE
from dwellsim.export.job import Job
from dwellsim.export.plan_picture import plan_figure
from dwellsim.scenario.loading import load_draft
from dwellsim.textfiles import read_text


def sensed_chart(job: Job) -> Figure:
    file = job.run.path / SCENARIO_FILE
    scenario, _ = load_draft(file, read_text(file))  # less the sensors that need a plug-in
    figure, floors = plan_figure(scenario, plain=True)
    counts = dict(job.rows("SELECT sensor, count(*) FROM readings WHERE text = 'ON' GROUP BY ALL"))
    frame = scenario.plan.frame
    events = np.zeros(frame.size)
    for name, sensor, footprint in scenario.sensors:
        if sensor.type == "motion":
            np.maximum.at(events, footprint.interact, counts.get(name, 0))
    style: Any = {"cmap": "YlOrRd", "vmin": 0, "vmax": max(events.max(), 1), "alpha": 0.45}
    layers = np.ma.masked_equal(events, 0).reshape(frame.floors, frame.rows, frame.columns)
    for floor, axes in floors.items():
        limits = {"xlim": axes.get_xlim(), "ylim": axes.get_ylim()}
        extent = axes.images[0].get_extent()
        heat = axes.imshow(layers[floor - frame.lowest], extent=extent, zorder=0.5, **style)
        axes.set(**limits)
        figure.colorbar(heat, ax=axes, label="ON events", shrink=0.6, format="%g", pad=0.01)
    return figure
