import math
from itertools import pairwise

import numpy as np
import pytest
from scipy import stats

import dwellsim
from tests.fleets import STEADY, fleet, sense
from tests.homes import one, seconds, simulate, write

LOG_SPREAD = math.sqrt(math.log(1 + (3 / 5) ** 2))


def values(run, where="true"):
    return np.array(seconds(run, f"SELECT value FROM readings WHERE {where} ORDER BY sensor, seq"))


@pytest.mark.parametrize(
    ("sensor", "distribution"),
    [
        ({"min": 3, "max": 7}, stats.uniform(3, 4)),
        ({"distribution": "normal(-5, 2)"}, stats.norm(-5, 2)),
        (
            {"distribution": "normal(20, 4)", "min": 18, "max": 30},
            stats.truncnorm(-0.5, 2.5, 20, 4),
        ),
        ({"distribution": "beta(2, 5)", "min": 10, "max": 110}, stats.beta(2, 5, 10, 100)),
        ({"distribution": "beta(0.4, 0.5)"}, stats.beta(0.4, 0.5)),
        (
            {"distribution": "lognormal(5, 3)"},
            stats.lognorm(LOG_SPREAD, 0, 5 * math.exp(-(LOG_SPREAD**2) / 2)),
        ),
        ({"distribution": "exponential(3)"}, stats.expon(0, 3)),
        ({"distribution": "triangular(1, 2, 5)"}, stats.triang(0.25, 1, 4)),
        ({"distribution": "weibull(2, 0.8)"}, stats.weibull_min(0.8, 0, 2)),
        ({"distribution": "gamma(0.6, 3)"}, stats.gamma(0.6, 0, 3)),
        ({"distribution": "gamma(200, 3)"}, stats.gamma(200, 0, 3)),
    ],
)
def test_readings_follow_their_distribution(sensor, distribution):
    assert stats.kstest(values(sense(decimals=9, **sensor)), distribution.cdf).pvalue > 0.001


@pytest.mark.parametrize(
    ("text", "distribution"),
    [
        ("binomial(8, 0.3)", stats.binom(8, 0.3)),
        ("poisson(2.5)", stats.poisson(2.5)),
        ("bernoulli(0.01)", stats.bernoulli(0.01)),
    ],
)
def test_counts_follow_their_distribution(text, distribution):
    drawn = values(sense(distribution=text))
    shares = np.bincount(drawn.astype(int)) / len(drawn)
    assert shares == pytest.approx(distribution.pmf(np.arange(len(shares))), abs=0.012)
    assert drawn.mean() == pytest.approx(
        distribution.mean(), abs=4 * distribution.std() / len(drawn) ** 0.5
    )


def test_correlation_falls_to_one_over_e_in_its_time_and_leaves_the_spread_alone():
    series = values(sense("10h", distribution="normal(0, 3)", correlation="10min")).reshape(200, -1)
    assert np.corrcoef(series[:, :-10].ravel(), series[:, 10:].ravel())[0, 1] == pytest.approx(
        1 / math.e, abs=0.03
    )
    assert series.std() == pytest.approx(3, rel=0.03)


def test_a_daily_swing_peaks_by_the_local_clock():
    sensor = STEADY | {"distribution": "10", "daily": {"amplitude": 4, "peak": "14:30"}}
    run = simulate(
        fleet("1d", t={"sensors": {"s": sensor}})
        | {"timezone": "Asia/Tokyo", "start": "2025-06-01 07:00"}
    )
    for hour, value in seconds(run, "SELECT hour(time) + minute(time) / 60, value FROM readings"):
        assert value == pytest.approx(10 + 4 * math.cos(math.tau * (hour - 14.5) / 24), abs=0.05)


def test_a_fitted_sensor_takes_after_its_series():
    dice, noise = np.random.default_rng(1), [0.0]
    for _ in range(30 * 144 - 1):
        noise.append(0.8 * noise[-1] + 0.6 * dice.normal())
    real = 15 + 5 * np.sin(math.tau * np.arange(len(noise)) / 144) + noise
    moments = np.datetime64("2019-03-01T00:00") + np.arange(len(real)) * np.timedelta64(10, "m")
    write(
        "real.csv",
        "time,temp\n" + "".join(f"{t},{v:.3f}\n" for t, v in zip(moments, real, strict=True)),
    )
    run = sense("10d", 10, fit="real.csv", period="10min")
    made = values(run).reshape(-1, 144)
    assert made.mean(axis=0) == pytest.approx(
        15 + 5 * np.sin(math.tau * np.arange(144) / 144), abs=0.6
    )
    rest = made - made.mean(axis=0)
    assert rest.std() == pytest.approx(1, abs=0.08)
    assert np.corrcoef(rest[:, 1:].ravel(), rest[:, :-1].ravel())[0, 1] == pytest.approx(
        0.8, abs=0.04
    )
    assert (values(dwellsim.run(run.path)) == made.ravel()).all()


def test_a_stock_runs_down_and_is_refilled():
    steps = np.diff(values(sense("3d", 1, max=100, falls=48, period="1h")))
    assert set(steps.round(1)) == {-2, 98}


@pytest.mark.parametrize("prediction", ["last", "trend"])
def test_a_receiver_can_predict_each_sample_that_was_not_sent_within_the_tolerance(prediction):
    sensor = {"distribution": "normal(0, 0.1)", "correlation": "3h", "daily": {"amplitude": 8}}
    truth = values(sense("1d", 1, **sensor))
    sent = seconds(
        sense("1d", 1, tolerance=0.3, prediction=prediction, **sensor),
        "SELECT (t(time) // 60)::INT, value FROM readings ORDER BY seq",
    )
    assert len(sent) < len(truth) / (10 if prediction == "last" else 25)
    for minute, value in enumerate(truth):
        *before, (last_at, last) = (pair for pair in sent if pair[0] <= minute)
        slope = (
            (last - before[-1][1]) / (last_at - before[-1][0])
            if before and prediction == "trend"
            else 0
        )
        assert abs(value - last - slope * (minute - last_at)) <= 0.3 + 1e-9


def test_a_heartbeat_ends_a_silence():
    run = sense("1h", 1, distribution="5", tolerance=1, heartbeat="25min")
    assert seconds(run, "SELECT t(time) FROM readings ORDER BY seq") == [1, 1501, 3001]


def test_a_places_sensor_fuses_the_latest_readings_of_the_things_that_are_in_it():
    own = {
        by: {"fuses": "t.heat", "by": by, "period": "10min", "decimals": 6}
        for by in ("mean", "max", "count")
    }
    thing = {"count": 30, "disconnect": 0, "sensors": {"heat": STEADY}}
    run = simulate(fleet("3h", {"dock": {"count": 3, "sensors": own}}, t=thing))
    expected = seconds(
        run,
        """WITH ticks AS (SELECT DISTINCT time FROM readings WHERE sensor LIKE 'dock%'),
        pairs AS (FROM ticks, (SELECT DISTINCT thing FROM things)),
        placed AS (SELECT pairs.*, space, event FROM pairs ASOF JOIN things USING (thing, time))
        SELECT placed.time, space, round(avg(value), 6), max(value), count(*) FROM placed
        ASOF JOIN readings ON thing || '.heat' = sensor AND placed.time > readings.time
        WHERE event = 'arrival' GROUP BY ALL ORDER BY ALL""",
    )
    found = seconds(
        run,
        """SELECT time, sensor[:5], any_value(value) FILTER (property = 'mean'),
        any_value(value) FILTER (property = 'max'), any_value(value) FILTER (property = 'count')
        FROM readings WHERE sensor LIKE 'dock%' GROUP BY ALL ORDER BY ALL""",
    )
    assert len(found) == 17 * 3
    for ours, theirs in zip(found, expected, strict=True):
        assert ours[:2] == theirs[:2] and ours[2:] == pytest.approx(theirs[2:], abs=2e-6)


MODELS = """from dwellsim.fleet import MovementModel, ReadingModel
import numpy as np
class Onwards(MovementModel):
    def weights(self, places, hour):
        return np.roll(np.eye(len(places.names)), 1 if hour == 0 else -1, axis=1)
class Counter(ReadingModel):
    step: float = 1
    def values(self, samples):
        return np.nan_to_num(samples.previous) + 1 / self.step
"""


def test_plug_in_models_choose_the_way_and_the_readings():
    sensor = STEADY | {"model": {"type": "counter", "step": 0.5}}
    thing = {"model": {"type": "onwards"}, "sensors": {"s": sensor}}
    run = simulate(fleet("2h", t=thing), plugins=[write("models.py", MODELS)])
    assert values(run).tolist() == list(range(2, 240, 2))
    stops = seconds(
        run, "SELECT t(time), space[5:]::INT FROM things WHERE event = 'departure' ORDER BY time"
    )
    steps = [((b - a) % 5, time < 3600) for (time, a), (_, b) in pairwise(stops)]
    assert set(steps) == {(1, True), (4, False)}
    sensor["model"]["step"] = 0
    with pytest.raises(dwellsim.RunError, match=r'models\.py:9: the model "counter" failed'):
        simulate(fleet(t=thing), plugins=["models.py"])


def test_a_sensor_can_be_fixed_to_a_space():
    run = simulate(fleet(more={"spaces": {"town": {"sensors": {"noise": STEADY}}}}))
    assert one(run, "SELECT any_value(sensor), count(received) FROM readings") == ("town.noise", 60)


@pytest.mark.parametrize(("more", "distinct"), [({}, 100), ({"decimals": 2}, 2)])
def test_a_narrow_range_is_kept(more, distinct):
    drawn = values(sense(min=0.004, max=0.009, **more))
    assert (min(drawn), max(drawn)) == (0.004, 0.009) and len(set(drawn)) >= distinct
