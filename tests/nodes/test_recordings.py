"""The files that `replay` plays and `fit` learns from."""

import pytest

from dwellsim.core.units import DAY, HOUR, MINUTE
from dwellsim.world.recordings import Recording
from tests.textfiles.readers import CALENDAR


def series(text):
    return Recording(text, "f.csv", CALENDAR).series("T1")


@pytest.mark.parametrize(
    "text",
    [
        "Date,Time,T1\n2025-03-04,06:00,20.5\n2025-03-04,06:01:30,-3\n",
        "Datum;Uhrzeit;T1 (°C)\n4. Mar 2025;6:00:00;20,500\n4. Mar 2025;6:01:30;-3,0\n",
        "Serial no.,12345\nExported,2025-03-05\ntime,T1\n0,20.5\n90,-3\n",
        "# Logger 3\n# time,T1\n0.0e+00,2.05e+01\n9.0e+01,-3.0e+00\n",
        "elapsed,T (°C),T1\n0,7,20.5\n90,8,-3\n",
        "Nr;Zeitpunkt;T1\n1;2025-03-04 06:00;20,5\n2;2025-03-04 06:01:30;-3\n",
        "time_s,T1\n1741064400,20.5\n1741064490,-3\n",
        'time,T1\n"Tue, March 4th, 2025 6:01:30 am",-3\n20250304 05:00 GMT,20.5\n',
    ],
)
def test_a_loggers_export_is_read_with_its_own_times(text):
    assert series(text) == [(0, 20.5), (90_000_000, -3)]


def test_a_date_alone_is_its_midnight_whatever_other_times_the_row_has():
    assert series("date,sunrise,T1\n2025-03-05,06:52,1\n") == [(18 * HOUR, 1)]


def test_rows_stay_in_order_through_the_hour_that_comes_twice():
    clocks = ["01:45", "02:15", "02:45", "02:15", "02:45", "03:15"]
    found = series("time,T1\n" + "".join(f"2025-10-26 {c},{n}\n" for n, c in enumerate(clocks)))
    start = 236 * DAY - 5 * HOUR - 15 * MINUTE  # 23:45 UTC on 25 October
    assert found == [(start + n * 30 * MINUTE, n) for n in range(6)]
