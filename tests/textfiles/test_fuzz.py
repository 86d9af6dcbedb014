"""Whatever is done to a file, its reader gives a result, or an InputError that names a place."""

import json
import os
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dwellsim import InputError
from dwellsim.core.specs import parse_duration
from dwellsim.core.specs.calendar import format_clock, parse_clock
from dwellsim.core.specs.moments import format_moment, parse_moment
from tests.homes import write
from tests.mutations import ODD, changed, paths_in
from tests.textfiles.readers import READERS

#: For a longer search: DWELLSIM_FUZZ=2000 pytest tests/textfiles/test_fuzz.py
TRIES = int(os.environ.get("DWELLSIM_FUZZ", 20))
PIECES = [*"\n\t\0 ,;|:\"'#-.{}[]()<>&*!?%$\\/=é²٣\x85\u2028\ufeff", "", "0", "-1", "1e400", "nan"]
PIECES += [
    "9" * 30,
    "9" * 5_000,
    "0001-01-01",
    "9999-12-31",
    "24:00",
    "99:99",
    "+99",
    "null",
    "%YAML 9",
]
edits = st.lists(
    st.tuples(st.integers(0, 999), st.integers(0, 3), st.sampled_from(PIECES)),
    min_size=1,
    max_size=3,
)


def edited(text, changes):
    """Each change puts a piece in place of a few words and marks."""
    words = re.findall(r"\d{4}-\d\d-\d\d|\w+|\s+|.", text)
    for at, count, piece in changes:
        words[at % len(words) : at % len(words) + count] = [piece]
    return "".join(words)


def assert_read_or_refused(reader, text):
    try:
        assert reader.read(write(reader.file, text)) is not None
    except InputError as error:
        assert error.problems
        for place, message in error.problems:
            assert place.file and message and (place.line is None or place.line >= 1)


@pytest.mark.parametrize("name", READERS)
@settings(max_examples=TRIES)
@given(edits)
def test_a_file_with_any_slips_is_read_or_refused(name, changes):
    assert_read_or_refused(READERS[name], edited(READERS[name].text, changes))


@pytest.mark.parametrize("name", [n for n, r in READERS.items() if r.file.endswith("json")])
@settings(max_examples=TRIES)
@given(st.sampled_from(ODD), st.data())
def test_json_with_any_value_replaced_is_read_or_refused(name, value, data):
    whole = json.loads(READERS[name].text)
    path = data.draw(st.sampled_from([(), *paths_in(whole)]))
    assert_read_or_refused(READERS[name], json.dumps(changed(whole, path, value)))


@pytest.mark.parametrize(
    ("parse", "format", "text"),
    [
        (parse_moment, format_moment, "Mon, March 24th, 2025 6:00:30.5 pm"),
        (parse_moment, str, "24.03.2025 06.00 GMT+01:00"),
        (parse_clock, format_clock, "7:30:15.25 p.m."),
        (parse_duration, "{}us".format, "1.5h 30min"),
    ],
)
@settings(max_examples=2 * TRIES)
@given(edits)
def test_a_time_with_any_slips_is_refused_or_read_back_as_it_is_written(
    parse, format, text, changes
):
    try:
        value = parse(edited(text, changes))
    except ValueError as error:
        assert re.search('"|year|unit', str(error))
    else:
        assert parse(format(value)) == value
