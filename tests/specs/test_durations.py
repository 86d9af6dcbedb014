from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dwellsim.core.specs import LONGEST, format_duration, parse_duration


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("90s", 90),
        ("0.1s", 0.1),
        ("15min", 900),
        ("15 Minutes", 900),
        ("1h30min", 5400),
        (" 1h 30min ", 5400),
        ("7d", 604_800),
        ("250ms", 0.25),
        ("0", 0),
        (timedelta(hours=2), 7200),
    ],
)
def test_durations_read_as_written(text, seconds):
    assert parse_duration(text) == seconds * 1_000_000


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("30", "needs a unit"),
        ("5m", "not a duration"),
        ("-5s", "not a duration"),
        ("1,5h", "not a duration"),
        ("1e" * 90 + "!", "not a duration"),
        ("nan", "not a duration"),
        ("1e99d", "limit of 100 years"),
    ],
)
def test_an_unclear_duration_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_duration(text)


@given(st.integers(0, LONGEST))
def test_a_written_duration_reads_back_exactly(duration):
    assert parse_duration(format_duration(duration)) == duration
