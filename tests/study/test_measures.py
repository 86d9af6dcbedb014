"""The measures agree with scipy, with sums done by hand, and with figures worked out elsewhere."""

import math

import numpy as np
import pytest
from scipy.spatial.distance import cityblock
from scipy.stats import ks_2samp

from dwellsim.runs.logs import read_logs
from dwellsim.study.compare.measures import (
    ks_distance,
    measures,
    novelty,
    pulses,
    total_variation,
)
from dwellsim.study.evidence.motion import motion_events
from dwellsim.study.evidence.readings import DAY_S
from tests.needs import samples


def stream(tmp_path, *rows, timezone="UTC"):
    (file := tmp_path / "log.txt").write_text("".join(f"2025-03-04 {row}\n" for row in rows))
    return motion_events(read_logs([file], timezone=timezone))


def test_the_halves_of_the_real_log_score_what_an_independent_script_found():
    whole = motion_events(read_logs(sorted(samples("casas").glob("*.csv"))))
    middle = whole.second[0] + 2 * DAY_S
    found = measures(whole.between(0, middle), whole.between(middle, math.inf))
    assert [round(each, 2) for each in found] == [1.42, 0.02, 0.05, 0.12, 0.27, 0.27, 1]


@pytest.mark.parametrize("seed", range(5))
def test_the_distances_are_scipys(seed):
    random = np.random.default_rng(seed)
    a, b = random.geometric(0.2, 300), random.poisson(4, 170)
    assert ks_distance(a, b) == pytest.approx(ks_2samp(a, b, method="asymp").statistic)
    shares = [np.bincount(x, minlength=99) / len(x) for x in (a, b)]
    assert total_variation(a, b) == pytest.approx(cityblock(*shares) / 2)


def test_a_pulse_runs_from_an_on_to_its_own_sensors_off_in_floored_seconds(tmp_path):
    rows = ["06:00:00.9 M1 ON", "06:00:01 M2 ON", "06:00:02 L001 ON", "06:00:03.1 M1 OFF"]
    rows += ["06:00:04 M1 OFF", "06:00:05 M2 ON", "06:00:12 M2 OFF", "06:00:13 L001 OFF"]
    assert list(pulses(stream(tmp_path, *rows))) == [3, 7]


def test_hours_are_local_and_a_sensor_is_the_same_with_or_without_its_zeros(tmp_path):
    a = stream(tmp_path, "06:00 M046 ON", "07:00 M046 ON", "08:00 M002 ON")
    b = stream(tmp_path, "06:00 m46 ON", "07:00 M3 ON", "10:00 M2 ON", timezone="Asia/Tokyo")
    found = measures(a, b)
    assert (found.volume, found.sensor, found.hour) == pytest.approx((2, 1 / 3, 1 / 3))
    assert found.pair == 1 and math.isnan(found.pulse) and math.isnan(found.novelty)


def test_a_copy_is_not_novel_however_its_events_are_repeated():
    known = np.arange(100)
    assert novelty(np.repeat(known[10:60], 3), known) == 0
    assert novelty(np.arange(71, 110), known) == 0.5  # of 20 runs, 10 end at or before 99
