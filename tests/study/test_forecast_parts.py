"""What a forecast is built of: waves, copies that forget, nudges, weights and the inbox."""

from pathlib import Path

import numpy as np
import pytest

import dwellsim
from dwellsim.core import limits
from dwellsim.core.specs.calendar import Calendar
from dwellsim.crowds.layer import CrowdsLayer
from dwellsim.devs import SECOND, Simulator
from dwellsim.scenario import World
from dwellsim.scenario.patterns import ForecastLayer
from dwellsim.study.forecast.alerts import Forecast, ForecastAlerter
from dwellsim.study.forecast.channels import ChannelValues
from dwellsim.study.forecast.ensemble import weigh
from dwellsim.study.forecast.inbox import Inbox
from dwellsim.study.forecast.questions import ForecastQuestions
from dwellsim.study.forecast.replica import Replica
from dwellsim.study.forecast.scores import BASE_RATE, COPIES, ForecastOutcome, Scores
from dwellsim.world.corrections import Corrections

ROOMS = """\
plan:
  rooms:
    hall: {rect: [0, 0, 6, 4]}
    den: {rect: [6, 0, 6, 4]}
  doors:
    entry: {at: [0, 2], width: 3}
    inner: {at: [6, 2]}
crowds:
  guest: CROWD
sensors:
  count: {type: counter, room: hall, period: 2s}
  pir: {type: motion, room: den}
forecast: {horizon: 10s, interval: 10s, patterns: {full: {crowded: {in: hall, people: 5}}}}
"""


def loaded(crowd="{count: 10, in: den}", more=""):
    Path("rooms.yaml").write_text(ROOMS.replace("CROWD", crowd) + more)
    return dwellsim.load("rooms.yaml")


def test_a_counter_sees_each_wave_come_in_until_the_count_is_used_up():
    waves = "{count: 7, in: entry, movement: go, to: hall, waves: {first: 5s, every: 10s, size: 3}}"
    run = dwellsim.run(loaded(waves), duration="50s")
    counts = run.sql("SELECT value FROM readings WHERE sensor = 'count' ORDER BY time")["value"]
    assert counts.to_pylist()[2::5] == [0, 3, 6, 7, 7]


def test_a_reseeded_copy_draws_the_next_wave_afresh_given_that_it_has_not_come():
    waves = "waves: {first: 'uniform(0s, 100s)', every: 1h, size: 1}"
    scenario = loaded(f"{{count: 1, in: entry, movement: go, to: hall, {waves}}}")
    worlds = (World(scenario, seed) for seed in range(50))
    simulator = Simulator(
        next(w for w in worlds if w.models(CrowdsLayer).start_times.released[0] > 60 * SECOND)
    )
    simulator.run(60 * SECOND)
    copies = (simulator.copy(seed).top.models(CrowdsLayer) for seed in range(40))
    times = np.array([crowd.state.members["next_at"][0] for crowd in copies]) / SECOND
    assert 60 <= times.min() < 68 and 92 < times.max() <= 100
    assert times.mean() == pytest.approx(80, abs=3 * 40 / (12 * 40) ** 0.5)


def test_a_recount_moves_people_between_a_counted_room_and_the_rest():
    scenario = loaded()
    replica, hall = (
        Replica.new(ForecastQuestions(scenario), scenario, 0),
        scenario.layer(ForecastLayer).targets[0].area,
    )
    for step, (change, expected) in enumerate([(7, 7), (-4, 3), (50, 10)], 1):
        replica.read_until((20 * step - 10) * SECOND)
        replica.correct(Corrections(SECOND, [(hall, change)]), np.random.default_rng(0))
        replica = replica.copy(step)
        _, truly = replica.measure_until(20 * step * SECOND)
        assert truly[-1, 0] == replica.held[0] == expected
        assert (replica.live.world.models(CrowdsLayer).state.tiles["occupant"] >= 0).sum() == 10


@pytest.mark.parametrize(("again", "times"), [("true", 2), ("false", 1)])
def test_an_alert_is_raised_again_only_if_it_says_so(again, times):
    sent = ", ".join(f"{{at: {second}s, topic: bell, payload: x}}" for second in (1, 3))
    more = f"alerts: {{bell: {{topic: bell, again: {again}}}}}\nmqtt: {{send: [{sent}]}}\n"
    assert dwellsim.run(loaded(more=more), duration="5s").news.num_rows == times


def test_the_copies_that_fit_weigh_most_and_no_readings_leave_only_one():
    own = np.tile(np.arange(20.0)[:, None], 200)
    weights = weigh(own, np.full(200, 7.0), np.ones(200))
    assert weights.argmax() == 7 and 4 <= 1 / (weights**2).sum() < 8


def test_each_place_has_a_base_rate_of_its_own():
    scores = Scores(2)
    for first in (1.0, 0.0):  # the second place is always crowded
        scores.add(
            {}, ForecastOutcome(np.ones(2, bool), np.ones(2, bool), np.array([[first, 1]] * 2))
        )
    assert scores.brier(np.arange(2))[BASE_RATE].tolist() == [(0.25 + 0) / 2] * 2


def test_a_replayed_reading_from_a_clock_that_is_far_ahead_is_not_kept():
    inbox = Inbox(ForecastQuestions(loaded()), 0)
    inbox.extend(
        ChannelValues(np.array([4, 10**6]) * SECOND, np.array([0, 0]), np.array([1.0, 2.0]))
    )
    assert inbox.counts == {"on time": 1, "from the future": 1} and len(inbox.waiting) == 1


def test_the_inbox_sorts_out_late_repeated_and_missing_readings(monkeypatch):
    inbox, count, pir = Inbox(ForecastQuestions(loaded()), 0), 0, 1

    def after(*readings):
        for second, channel, value in readings:
            inbox.add(second * SECOND, channel, value)
        return inbox.close()

    window = after((8, count, 5), (2, count, 1), (8, count, 5), (6, pir, 1), (12, pir, 0))
    assert window.summary.tolist() == [5, 0.4] and window.usable.all()
    window = after((9, count, 6), (4, count, 9), (19, pir, 1))
    assert window.summary == pytest.approx([6, 0.3]) and not window.stale
    assert window.silent.tolist() == [True, False] and np.isnan(window.quantities).all()
    assert after().stale and not after((38, count, 2)).stale
    monkeypatch.setattr(limits, "READINGS_WAITING", 1)
    after((41, count, 2), (43, count, 3))
    assert inbox.counts == {"on time": 7, "repeated": 1, "late": 1, "superseded": 1, "dropped": 1}


def test_an_alert_begins_at_the_threshold_and_ends_below_half_of_it():
    scenario, alerted = loaded(), []
    calendar = Calendar(scenario.spec.start)
    alerter = ForecastAlerter(
        ForecastQuestions(scenario), scenario.nodes.topics, calendar, lambda *_: None
    )
    for chance in (0.4, 0.5, 0.4, 0.6, 0.25, 0.2, 0.4):
        alerter.announce(Forecast(0, {COPIES: np.full((2, 1), chance)}, np.zeros(1), stale=False))
        alerted.append(int(alerter.alerted[0]))
    assert alerted == [0, 1, 1, 1, 1, 0, 0]
