"""A page of a PDF becomes a backdrop, and a file that cannot be imported is named."""

import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import dwellsim
from dwellsim.core.errors import InputError
from dwellsim.core.textfiles.document import Document
from dwellsim.importers.any_file import are_home_logs


def pdf(*texts, trailer=""):
    """Pages of 5 by 4 inches, each with a text and a black bar that is 2 inches long."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(texts)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(texts)}>>"]
    objects += ["<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"]
    for text in texts:
        stream = f"72 134 144 20 re f BT /F 8 Tf 10 10 Td ({text}) Tj ET"
        page = "/Type/Page/Parent 2 0 R/MediaBox[0 0 360 288]/Resources<</Font<</F 3 0 R>>>>"
        objects += [f"<<{page}/Contents {len(objects) + 2} 0 R>>"]
        objects += [f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream"]
    body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
    Path("plan.pdf").write_text(f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF\n")
    return "plan.pdf"


def bar_m(file, **options):
    """How long the bar is on the plan, and the notes."""
    (scenario, image), notes = dwellsim.import_(file, "out", **options)
    (picture,) = Document(scenario.read_text(), "").data["plan"]["pictures"].values()
    grey = np.array(Image.open(image))
    assert picture["file"] == image.name
    return (grey[len(grey) // 2] < 128).mean() * float(picture["rect"][2]), " ".join(notes)


@pytest.mark.parametrize(
    ("text", "options", "ratio", "says"),
    [
        ("Ground floor, scale 1:50. Ramp 1:12. Printed 11:25", {}, 50, "as printed on the page. A"),
        ('SCALE: 1/4" = 1\'-0"', {}, 48, "as printed"),
        ("Site 1:500, plan 1 : 100", {}, 100, "doubtful, since it also has 1:500"),
        ("Ground floor", {}, 100, "a guess"),
        ("1:50", {"scale": "1:200"}, 200, "as given"),
        ("1:50", {"scale": "1/8in=1ft"}, 96, "as given"),
        ("1:50", {"scale": 75}, 75, "as given"),
        ("1:50", {"page": 2}, 20, "Page 2 of 2"),
    ],
)
def test_a_page_lies_on_the_plan_at_its_scale(text, options, ratio, says):
    length, notes = bar_m(pdf(text, "M 1:20"), **options)
    assert length == pytest.approx(2 * 0.0254 * ratio, rel=0.005) and says in notes


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"page": 2}, "plan.pdf has 1 page"),
        ({"scale": "1:0"}, "such as 1:100"),
        ({"scale": "large"}, "such as 1:100"),
        ({"unit": "mm"}, "only for a DXF file"),
        ({"timezone": "UTC"}, "for the log of a home"),
    ],
)
def test_a_wrong_option_writes_nothing(options, says):
    with pytest.raises(InputError, match=says):
        bar_m(pdf(""), **options)
    assert not Path("out").exists()


def test_a_locked_or_damaged_pdf_is_refused():
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -1/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<00><00>]"
    with pytest.raises(InputError, match="locked with a password"):
        bar_m(pdf("", trailer=lock))
    Path("plan.pdf").write_bytes(b"%PDF-1.7\n\0\1")
    with pytest.raises(InputError, match="damaged"):
        bar_m("plan.pdf")


@pytest.mark.parametrize("name", ["plan.dxf", "plan.pdf"])
def test_a_missing_extra_names_the_command_that_installs_it(name, monkeypatch):
    monkeypatch.setattr("dwellsim.core.extras.find_spec", lambda _: None)
    Path(name).touch()
    with pytest.raises(InputError, match=rf"pip install .*\[{name[-3:]}\]"):
        dwellsim.import_(name, "out")


@pytest.mark.parametrize(
    ("name", "start", "says"),
    [
        ("a.dwg", b"AC1032\0\0", "AutoCAD drawing (DWG)"),
        ("renamed.dxf", b"AC1027\0\0", "AutoCAD drawing (DWG)"),
        ("a.RVT", b"\xd0\xcf\x11\xe0", "Revit"),
        ("a.skp", b"", "SketchUp"),
        ("a.pln", b"ROF FDB", "Archicad"),
        ("a.dgn", b"\xd0\xcf\x11\xe0", "MicroStation"),
        ("a.xml", b'<?xml version="1.0"?>\n<gbXML xmlns="x">', "gbXML"),
        ("a.xml", '\ufeff<?xml version="1.0"?><gbXML>'.encode("utf-16-le"), "gbXML"),
        ("scan", b"\x89PNG\r\n\x1a\n", "Trace a picture"),
    ],
)
def test_an_unsupported_file_is_named_for_what_it_is(name, start, says):
    Path(name).write_bytes(start)
    with pytest.raises(InputError, match=f"^{name}: this is .*{re.escape(says)}"):
        dwellsim.import_(name, "out")


def test_a_log_whose_first_sensor_is_named_like_a_dwg_file_is_a_log():
    Path("log.csv").write_text("AC1012,2020-01-01 08:00:00,ON\n")
    assert are_home_logs([Path("log.csv")])
