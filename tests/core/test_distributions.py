"""One parser serves draws of durations and counts, and the tables of a fleet sensor's values."""

import numpy as np
import pytest
from scipy import stats

from dwellsim.compiled import draws
from dwellsim.compiled.sampling import sample
from dwellsim.core.distributions import parse_delay, parse_distribution
from dwellsim.core.units import SECOND
from dwellsim.fleet.value_tables import parse_values, tabulate
from dwellsim.people.amounts import parse_length, parse_times

COUNT = 4_000


def drawn(distribution):
    return np.array([sample(*distribution, key, 0, 0) for key in draws(np.uint64(1), COUNT)])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("gamma(0.3, 2min)", stats.gamma(0.3, 0, 120)),
        ("gamma(7, 2)", stats.gamma(7, 0, 2)),
        ("beta(2, 5)", stats.beta(2, 5)),
        ("beta(0.4, 0.5)", stats.beta(0.4, 0.5)),
        ("Weibull(1e1, 0.8)", stats.weibull_min(0.8, 0, 10)),
        ("poisson(2.5)", stats.poisson(2.5)),
        ("poisson(1h)", stats.poisson(3600)),
        ("binomial(8, 0.3)", stats.binom(8, 0.3)),
        ("binomial(100000, 0.999)", stats.binom(100_000, 0.999)),
        ("bernoulli(0.1)", stats.bernoulli(0.1)),
    ],
)
def test_a_scripts_durations_follow_scipys_distribution_in_seconds(text, expected):
    distribution = parse_length(text)
    seconds = np.sort(drawn(distribution)) / SECOND
    shares = np.searchsorted(seconds, seconds, side="right") / COUNT
    assert np.abs(shares - expected.cdf(seconds)).max() < 1.63 / COUNT**0.5  # Kolmogorov, at 1 %
    assert distribution.mean() / SECOND == pytest.approx(expected.mean())


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("constant(5)", 5),
        ("uniform(5, 5)", 5),
        ("triangular(5, 5, 5)", 5),
        ("NORMAL(+5., 0)", 5),
        ("lognormal(5e0, 0)", 5),
        ("binomial(5, 1)", 5),
        ("lognormal(0, 5)", 0),
        ("exponential(0)", 0),
        ("weibull(0, 1e-9)", 0),
        ("gamma(2, 0)", 0),
        ("poisson(0)", 0),
        ("bernoulli(0)", 0),
    ],
)
def test_a_distribution_without_spread_gives_one_value_in_draws_and_in_tables(text, value):
    assert set(drawn(parse_distribution(text))) == {value}
    table = tabulate(text, None, None)
    assert table.stepped
    assert table.edges[:-1][np.diff(table.below) > 0].tolist() == [value]


@pytest.mark.parametrize(
    "text", ["beta(1e-20, 1e-20)", "gamma(1e14, 1e14)", "lognormal(1e-300, 9)"]
)
def test_extreme_parameters_give_numbers(text):
    assert np.isfinite(drawn(parse_distribution(text))).all()


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("gauss(0, 1)", 'no distribution named "gauss"'),
        ("gamma(1)", r"write gamma\(SHAPE, SCALE\)"),
        ("triangular(1, 5, 3)", "from the lowest to the highest"),
        ("beta(0, 1)", "ALPHA must be above 0"),
        ("weibull(1, nan)", '"nan" is not a number'),
        ("binomial(2.5, 0.5)", "TRIES must be a whole number"),
        ("bernoulli(-0.1)", "a chance is from 0 to 1"),
        ("poisson(50001)", "MEAN must be at most 50,000"),
    ],
)
@pytest.mark.parametrize("parse", [parse_length, parse_times, parse_values])
def test_a_faulty_distribution_gets_the_same_error_everywhere(parse, text, complaint):
    with pytest.raises(ValueError, match=complaint):
        parse(text)


def test_only_a_sensors_values_may_be_below_zero():
    assert parse_values("normal(-5, 2)").mean() == -5
    with pytest.raises(ValueError, match="DEVIATION must be 0 or more"):
        parse_values("normal(5, -2)")
    with pytest.raises(ValueError, match="not a number of 0 or more"):
        parse_distribution("normal(-5, 2)")


def test_a_duration_in_a_scenario_needs_a_unit_but_a_shape_does_not():
    assert parse_delay("gamma(2, 3s)").mean() == 6 * SECOND
    with pytest.raises(ValueError, match="needs a unit"):
        parse_delay("gamma(2, 3)")
