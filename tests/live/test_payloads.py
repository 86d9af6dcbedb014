"""A reading's payload, beside the standard library's JSON and ISO 8601."""

import json
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from dwellsim.core.specs.calendar import Calendar
from dwellsim.live.payloads import Payloads
from dwellsim.messages import Reading
from dwellsim.nodes.mqtt_spec import MqttSpec

NAME = 'a "b" \\ é'
#: Summer time ends 0.75 s later.
START = datetime(2025, 10, 26, 2, 59, 59, 250_000, ZoneInfo("Europe/Berlin"))
values = st.none() | st.booleans() | st.text() | st.floats() | st.floats().map(np.float64)


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.integers(-2_000_000, 2_000_000), min_size=1, max_size=5),
    st.dictionaries(st.text(), values, min_size=1, max_size=2),
    st.none() | st.text(),
)
def test_a_payload_is_the_json_of_its_reading_across_a_change_of_the_clock(times, sent, cause):
    spec, about = MqttSpec(), {"type": "own", "room": None, "properties": sent}
    payloads = Payloads(spec, spec.topics("home"), {NAME: about}, Calendar(START))
    finite = {
        k: None if isinstance(v, float) and not np.isfinite(v) else v for k, v in sent.items()
    }
    for seq, time in enumerate(times):
        ((_, text),) = payloads.reading(Reading(0, NAME, seq, sent, cause, time))
        moment = (START.astimezone(UTC) + timedelta(microseconds=time)).astimezone(START.tzinfo)
        assert json.loads(text) == {
            "time": moment.isoformat(timespec="microseconds"),
            "sensor": NAME,
            "seq": seq,
            "value": next(iter(finite.values())),
            "values": finite,
            "cause": cause,
        }
