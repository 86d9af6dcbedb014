"""Every reader takes its files as people really save them."""

import re
import unicodedata
from datetime import datetime

import pytest

from dwellsim import InputError
from tests.homes import write
from tests.textfiles.readers import READERS, TABLES


def each(pattern, change):
    return lambda text: re.sub(pattern, lambda found: change(found[0]), text, flags=re.MULTILINE)


def dates(form):
    return each(r"\d{4}-\d\d-\d\d", lambda day: f"{datetime.fromisoformat(day):{form}}")


def german(text):
    return re.sub(r"(?<=\d)\.(?=\d)", ",", text.replace(",", ";"))


def headings(change):
    return each(r"\A(time|\w+_id),.*", change)


TEXT = {
    "Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old Mac": lambda text: text.replace("\n", "\r"),
    "no last line end": str.rstrip,
    "empty lines at the end": lambda text: f"{text}\n\n",
    "accents apart": lambda text: unicodedata.normalize("NFD", text),
}
TABLE = {
    "semicolons and decimal commas": german,
    "tabs": lambda text: text.replace(",", "\t"),
    "quotes": each(r"[^,\n]+", '"{}"'.format),
    "spaces after commas": lambda text: text.replace(",", ", "),
    "a title": lambda text: f"Flat 3, spring\n,,\n{text}",
    "a line for Excel": lambda text: f"sep=;\n{german(text)}",
    "empty rows": lambda text: text.replace("\n", "\n,,,\n\n"),
    "empty columns at the end": lambda text: text.replace("\n", ",,\n"),
    "capital headings": headings(str.upper),
    "headings in words": headings(lambda line: line.replace("_", " ").title()),
    "day first": dates("%d.%m.%Y"),
    "month first": dates("%m/%d/%Y"),
    "named months": dates("%d-%b-%y"),
    "no dashes": dates("%Y%m%d"),
    "AM and PM": each(r"\d\d:\d\d:\d\d", lambda t: f"{datetime.strptime(t, '%X'):%I:%M:%S %p}"),
}


def result(reader, text):
    return str(reader.read(write(f"Mes données (2)/{reader.file}", text)))


@pytest.mark.parametrize("name", READERS)
def test_how_a_file_was_saved_changes_nothing(name):
    reader = READERS[name]
    clean = result(reader, reader.text)
    assert reader.says in clean
    for form, change in (TEXT | (TABLE if name in TABLES else {})).items():
        if (changed := change(reader.text)) != reader.text:
            assert result(reader, changed) == clean, form


@pytest.mark.parametrize("name", READERS)
def test_a_file_in_utf_16_is_refused_with_the_cure(name):
    file = write(READERS[name].file, "")
    file.write_bytes(READERS[name].text.encode("utf-16"))
    with pytest.raises(InputError, match="UTF-8"):
        READERS[name].read(file)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("series", "2025-03-14", "04/03/2025", r't.csv:3: "04/03/2025" may be 4 March .* 3 April'),
        ("series", "20.5", "20,5", "t.csv:2: .* decimal commas"),
        ("CSV log", "2025-03-04", "04/03/2025", "log.csv:2: .* date_order='dmy' or"),
        ("GTFS stops.txt", "45.125,9.5", "45,125,9,5", "stops.txt:2: .* decimal commas"),
        ("GTFS calendar.txt", "2025-03-31", "04/05/2025", "calendar.txt:2: .* may be 4 May"),
        ("GTFS calendar.txt", "S,1", "S,yes", 'calendar.txt:2: "yes" is not a whole number'),
        ("YAML scenario", "2]}", "2], floor: 0,5}", "s.yaml:5: .* decimals with a point"),
        ("YAML scenario", "flat", r'"C:\Users\ada"', "s.yaml:1:12: .* write / in a path"),
        ("YAML scenario", "flat", r'"\U99999999"', "s.yaml:1: .* out of range"),
        ("YAML scenario", "name", "%YAML 1.3\n---\nname", "s.yaml:1: .* out of range"),
        ("YAML scenario", "flat", r'"\ud800"', "half of a Unicode pair"),
        ("Linac plan", "0.5", "0,5", "p.json:2:22: .* decimals with a point"),
        ("Linac plan", '{\n "tile', '// Flat\n{"tile', "p.json:1:1: .* takes no comments"),
        ("GeoJSON", '"capacity": 4', '"capacity": 4,', "Remove the comma"),
    ],
)
def test_what_is_unclear_is_refused_with_its_line_and_cause(name, old, new, message):
    with pytest.raises(InputError, match=message):
        result(READERS[name], READERS[name].text.replace(old, new))
