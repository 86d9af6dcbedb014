"""Draws the README's picture, which is one of the report's. Usage: python -m docs.picture"""

import tempfile
from pathlib import Path

import matplotlib

import dwellsim
from dwellsim.export import charts
from dwellsim.export.job import Job, Options
from dwellsim.runs.queries import connected

with tempfile.TemporaryDirectory() as folder, matplotlib.rc_context(charts.STYLE):
    run = dwellsim.run("apartment", out=folder)
    with connected(run) as database:
        figure = charts.activity_chart(Job(run, database, Options()))
    figure.savefig(Path(__file__).with_name("activities.png"))
