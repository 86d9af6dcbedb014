import pytest
from hypothesis import given
from hypothesis import strategies as st

from dwellsim.devices.fusion import brooks_iyengar, fuse, marzullo, mean, median

# The example of Brooks and Iyengar (1996): the fifth sensor tells each peer something else.
FOUR = [(2.7, 6.7), (0, 3.2), (1.5, 4.5), (0.8, 2.8)]


@pytest.mark.parametrize(
    ("fifth", "value", "bound"),
    [
        ((1.4, 4.6), 2.626923, (1.5, 3.2)),
        ((-0.6, 2.6), 2.4, (1.5, 2.8)),
        ((0.9, 4.1), 2.626923, (1.5, 3.2)),
        ((-0.7, 2.5), 2.375, (1.5, 2.8)),
    ],
)
def test_the_published_example_gives_the_published_values(fifth, value, bound):
    assert brooks_iyengar([*FOUR, fifth], 1) == pytest.approx((value, *bound), abs=1e-6)


def test_one_wild_sensor_in_three_moves_only_the_mean():
    intervals = [(value - 2, value + 2) for value in (20, 20.2, 30)]
    found = [method(intervals, 1)[0] for method in (brooks_iyengar, marzullo, median, mean)]
    assert found == pytest.approx([20.1, 20.1, 20.2, 23.4])


def test_intervals_that_only_touch_agree_on_that_point():
    assert brooks_iyengar([(303, 307), (299, 303)], 0) == (303, 303, 303)


@pytest.mark.parametrize("method", [brooks_iyengar, marzullo])
def test_with_no_shared_region_there_is_no_value(method):
    assert method([(0, 1), (2, 3), (4, 5)], 1) is None
    assert method([], 0) is None


def test_as_few_as_may_be_faulty_are_never_believed():
    assert fuse("brooks_iyengar", [(19, 21), (19, 21)], 2) is None
    assert fuse("brooks_iyengar", [(19, 21), (19, 21), (4, 6)], 2) is None
    assert fuse("brooks_iyengar", [(4, 6)] * 3 + [(19, 21)] * 2, 2)[0] == 5


numbers, widths = st.floats(-1e6, 1e6), st.floats(0, 1e3)


@given(st.data(), numbers, st.integers(0, 5), st.sampled_from(["brooks_iyengar", "marzullo"]))
def test_with_at_most_f_liars_the_bound_holds_the_true_value(data, truth, faulty, method):
    honest = data.draw(st.lists(st.tuples(widths, widths), min_size=faulty + 1, max_size=12))
    honest = [(truth - below, truth + above) for below, above in honest]
    near = st.one_of(numbers, st.floats(truth - 1e3, truth + 1e3))
    lies = data.draw(st.lists(st.tuples(near, widths), max_size=faulty))
    intervals = data.draw(st.permutations(honest + [(low, low + width) for low, width in lies]))
    value, low, high = fuse(method, intervals, faulty)
    assert low <= truth <= high
    assert low <= value <= high
    assert min(low for low, _ in honest) <= low <= high <= max(high for _, high in honest)
