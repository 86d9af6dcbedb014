"""The report's drawings: their scales, and what they put where."""

import base64
import io
import re
import subprocess
import sys
from datetime import datetime, timedelta
from xml.etree import ElementTree
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from PIL import Image

import dwellsim
from dwellsim.core.drawing.chart import Chart
from dwellsim.core.drawing.colours import ColourRamp
from dwellsim.core.drawing.scales import number_scale, scale_around, time_scale
from dwellsim.world.floor_drawing import FloorDrawing

SVG = "{http://www.w3.org/2000/svg}"


def parsed(drawing):
    return ElementTree.fromstring(base64.b64decode(drawing.block("", "").svg))


def test_ticks_are_round_numbers_within_the_scale():
    assert [text for _, text in number_scale(380, 1_520).ticks] == ["500", "1,000", "1,500"]
    assert [text for _, text in number_scale(0, 0.25).ticks][-2:] == ["0.20", "0.25"]
    random = np.random.default_rng(0)
    for _ in range(300):
        values = random.normal(size=2) * 10.0 ** random.integers(-12, 30) + random.choice([0, 21])
        scale = scale_around([*values, np.nan, np.inf])
        assert scale.low <= values.min() <= values.max() <= scale.high
        assert 1 <= len(scale.ticks) <= 8


@pytest.mark.parametrize("seconds", [0.5, 50, 3_000, 86_400, 6e5, 4e6, 3.2e7, 9e8])
def test_a_time_scale_has_a_few_ticks_by_the_local_clock(seconds):
    start = datetime(2025, 3, 30, 0, 0, tzinfo=ZoneInfo("Europe/Berlin"))  # the clocks go forward
    scale = time_scale(start, start + timedelta(seconds=seconds))
    assert 1 <= len(scale.ticks) <= 13
    for value, text in scale.ticks:
        local = datetime.fromtimestamp(value, start.tzinfo)
        assert text in {format(local, form) for form in ("%X", "%H:%M", "%a %d %b", "%b %Y")}


def test_names_stay_text_and_a_curve_breaks_off_at_nan():
    chart, name = Chart(), '<script>"&\x01'
    chart.curves(name, number_scale(0, 4), {name: (np.arange(5), np.array([1, 2, np.nan, 3, 4]))})
    root = parsed(chart)
    assert [each.text for each in root.iter(f"{SVG}text")].count('<script>"&\ufffd') == 2
    [curve] = [each for each in root.iter(f"{SVG}path") if each.get("fill") == "none"]
    assert curve.get("d").count("M") == 2


def test_each_floor_is_painted_with_its_own_tiles_and_has_its_own_rooms():
    rooms = {"cellar": {"rect": [2, 1, 4, 3], "floor": -1}, "shop": {"rect": [2, 1, 4, 3]}}
    site = dwellsim.load({"duration": "1s", "plan": {"rooms": rooms}}).site
    frame, drawing = site.plan.frame, FloorDrawing(site)
    values = np.full(frame.size, np.nan)
    values[frame.under(0, 5.75, 1.25)] = 1
    drawing.paint(values, ColourRamp(number_scale(0, 1), "", ("#000000", "#ff0000")))
    root = parsed(drawing)
    images = list(root.iter(f"{SVG}image"))[2:4]
    below, above = (
        np.array(Image.open(io.BytesIO(base64.b64decode(each.get("href").partition(",")[2]))))
        for each in images
    )
    assert not below[..., 3].any() and np.argwhere(above[..., 3]).tolist() == [[0, 7]]
    assert above[0, 7].tolist() == [255, 0, 0, 255]
    names = {each.text: float(each.get("x")) for each in root.iter(f"{SVG}text")}
    for name, image in zip(rooms, images, strict=True):
        assert names[name] == pytest.approx(float(image.get("x")) + float(image.get("width")) / 2)


def test_a_report_loads_no_matplotlib_and_each_of_its_pictures_is_sound():
    run = dwellsim.run("care-home", duration="5h")
    program = (
        "import sys, dwellsim; dwellsim.report(sys.argv[1]); print('matplotlib' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", program, run.path], capture_output=True, text=True)
    assert done.stdout == "False\n", done.stderr
    pictures = re.findall('svg\\+xml;base64,([^"]*)', (run.path / "report.html").read_text())
    assert len(pictures) >= 8
    for picture in pictures:
        paths = ElementTree.fromstring(base64.b64decode(picture)).iter(f"{SVG}path")
        assert not any("n" in each.get("d") for each in paths)  # as in nan and inf
