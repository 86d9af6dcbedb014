"""A file that is no scenario is named for what it is."""

from pathlib import Path

import pytest

import dwellsim
from dwellsim.core.errors import InputError
from dwellsim.importers.ifc.time_zones import zone_at

EPW = b"LOCATION,Aachen,NW,DEU,TMYx,105010,50.78,6.09,1.0,202\r\nDESIGN CONDITIONS,0\r\n"


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("a.ifc", b"ISO-10303-21;\nHEADER;", "an IFC model.*dwellsim import a.ifc"),
        ("a.IFCZIP", b"PK\3\4\xff", "an IFC model.*Import it first"),
        ("a.pdf", b"%PDF-1.4\n\xe2\xe3", "a PDF.*Import it first"),
        ("a.yaml", b"%PDF-1.4\n\xe2\xe3", "a PDF.*Import it first"),
        ("a", b"  0\r\nSECTION\r\n  2\r\nHEADER", "a DXF drawing.*Import it first"),
        ("a.dwg", b"AC1032\0", "AutoCAD drawing.*Save it as DXF"),
        ("a.epw", EPW, "weather file.*climate.weather"),
    ],
)
def test_a_file_that_is_given_as_a_scenario_is_named(name, content, says):
    Path(name).write_bytes(content)
    with pytest.raises(InputError, match=says):
        dwellsim.load(name)


@pytest.mark.parametrize("name", ["aachen.EPW", "aachen.csv"])
def test_a_weather_file_is_not_imported_as_a_log(name):
    Path(name).write_bytes(EPW)
    with pytest.raises(InputError, match=r"weather file.*climate\.weather"):
        dwellsim.import_(name, "out")


@pytest.mark.parametrize(
    ("latitude", "longitude", "zone"),
    [
        (39.9, 116.4, "Asia/Shanghai"),
        (28.6, 77.2, "Asia/Kolkata"),
        (49.1, 8.43, "Europe/Berlin"),
        (42.23, -8.71, "Europe/Madrid"),
        (0, 0, None),
    ],
)
def test_a_site_gets_the_time_zone_that_it_lies_in(latitude, longitude, zone):
    assert zone_at(latitude, longitude) == zone
