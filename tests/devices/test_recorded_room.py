import pytest

import dwellsim
from tests.devices.tables import TABLE_3
from tests.homes import rows


def test_the_control_is_positive_until_table_3_passes_25_degrees_as_in_the_papers_figure_17():
    run, twice = dwellsim.run("recorded-room"), [row for row in TABLE_3 for _ in range(2)]
    control = rows(run, "signals", "value", model="hvac.pid", port="control")
    assert control == pytest.approx([25 - row[4] for row in twice], abs=5e-5)
    assert rows(run, "signals", "value", model="air.co2", port="agreed") == [r[7] for r in twice]
