"""Traits, personas beside the time-use survey, and the signals of daily life."""

from statistics import median, stdev

import pytest

import dwellsim
from benchmarks import time_use
from benchmarks.flats import block
from tests.needs import samples
from tests.people.houses import lived, table

RISING = """SELECT agent, avg(hour(end_time) + minute(end_time) / 60) FROM activities
    WHERE activity = 'sleep' AND isodow(end_time) < 6 AND hour(end_time) BETWEEN 2 AND 12
    GROUP BY agent"""


def lengths(run, sensor, condition):
    """How many seconds the sensor's readings met the condition, each time."""
    query = f"""SELECT epoch(lead(time) OVER (ORDER BY seq) - time) FROM (
            FROM (SELECT *, {condition} AS met FROM readings WHERE sensor = '{sensor}')
            QUALIFY met IS DISTINCT FROM lag(met) OVER (ORDER BY seq)) QUALIFY met"""
    return [seconds for (seconds,) in table(run, query) if seconds is not None]


@pytest.mark.parametrize(("group", "persona"), time_use.GROUPS.items())
def test_a_persona_spends_its_days_as_its_group_in_the_survey_does(group, persona):
    survey = time_use.surveyed(samples("time-use"))
    for day_type, (asleep, hours) in time_use.simulated(persona, 200, seed=7).items():
        assert asleep == pytest.approx(survey[group, day_type, "sleeping"], abs=12)
        for category, ours in hours.items():
            theirs = sum(survey[group, day_type, category]) / 100
            assert time_use.is_near(ours, theirs), (day_type, category, ours, theirs)


def test_office_workers_differ_in_when_they_rise():
    """In the survey, 25 % are up by 05:30 and 32 % still sleep at 07:30."""
    hours = [hour for _, hour in table(dwellsim.run(block(23, "office_worker")), RISING)]
    assert 0.8 < stdev(hours) < 2


def test_a_trait_that_is_set_moves_the_day_and_leaves_the_others_as_drawn():
    runs = [lived({"ada": {"routine": "retiree", "traits": {"late": h}}}) for h in (-1, 1)]
    [(_, early)], [(_, late)] = (table(run, RISING) for run in runs)
    assert late - early == pytest.approx(2, abs=0.05)
    assert runs[0].summary["traits"]["ada"] | {"late": 1} == runs[1].summary["traits"]["ada"]


@pytest.mark.parametrize("seed", range(3))
def test_times_that_the_scenario_gives_are_kept_whatever_is_drawn(seed):
    routines = {"mine": {"like": "retiree", "activities": {"sleep": {"until": "06:00"}}}}
    run = lived({"ada": {"routine": "mine"}}, routines=routines, seed=seed)
    assert table(run, RISING) == [("ada", 6)]


def test_a_restless_person_stirs_that_much_more_often():
    def stirs(restless):
        people = {"ada": {"script": "sit(2d);", "traits": {"restless": restless}}}
        pir = {"type": "motion", "room": "living", "hold": "0.1s", "fine_range": 1000}
        return len(
            lengths(lived(people, sensors={"pir": pir}, duration="2d"), "pir", "text = 'ON'")
        )

    # Each small movement takes about 3 s, and the mean time between them is 150 s.
    assert stirs(1) / stirs(0.25) == pytest.approx((600 + 3) / (150 + 3), rel=0.15)


def test_a_rota_repeats_by_its_cycle():
    shift = {"do": "go_out", "start": "06:00", "lasts": "8h", "days": "mon", "weeks": [2]}
    run = lived(
        {"a": {"routine": "r"}},
        routines={"r": {"cycle": 2, "activities": {"shift": shift}}},
        duration="28d",
    )
    days = "SELECT day(start_time) FROM activities WHERE activity = 'shift' ORDER BY 1"
    assert table(run, days) == [(10,), (24,)]


def test_pastimes_share_the_free_time_by_weight_and_a_break_interrupts_them():
    activities = {
        "read": {"weight": 3, "lasts": "30min", "start": ["04:00", "12:00"]},
        "phone": {"weight": 1, "lasts": "30min", "start": ["16:00", "20:00"]},
        "toilet": {"start": "09:10", "lasts": "4min", "interrupts": True},
    }
    run = lived({"a": {"routine": "r"}}, routines={"r": {"activities": activities}}, duration="2d")
    hours = """SELECT activity, min(hour(start_time)), max(hour(start_time)) FROM activities
        WHERE activity != 'relax' GROUP BY 1 ORDER BY 1"""
    [phone, read, toilet] = table(run, hours)
    assert 16 <= phone[1] <= phone[2] <= 20 and 4 <= read[1] <= read[2] <= 12
    assert toilet == ("toilet", 9, 9)
    assert table(run, "SELECT max(depth) FROM activities") == [(0,)]


def test_random_falls_never_come_in_sleep_and_differ_in_length():
    people = {"ada": {"routine": "retiree", "anomalies": [{"type": "fall", "every": "2d"}]}}
    run = lived(people, duration="200d")
    minutes = [m for (m,) in table(run, "SELECT epoch(end_time - start_time) / 60 FROM incidents")]
    assert len(minutes) == pytest.approx(100, abs=3 * 10)
    assert min(minutes) < 5 and max(minutes) > 60
    asleep = """FROM incidents i JOIN activities a
        ON i.start_time BETWEEN a.start_time AND a.end_time WHERE activity IN ('sleep', 'nap')"""
    assert table(run, asleep) == []


def test_no_kettle_boils_at_once_and_flushes_and_showers_vary():
    sensors = {"kettle_plug": {"type": "power", "object": "kettle"}}
    sensors |= {f"{n}_water": {"type": "water", "object": n} for n in ("toilet", "shower", "sink")}
    run = lived({"ada": {"routine": "remote_worker"}}, sensors=sensors, duration="28d")
    boils = lengths(run, "kettle_plug", "value > 100")
    assert len(boils) > 50 and min(boils) > 30
    assert min(lengths(run, "sink_water", "value > 0")) > 1
    for sensor in ("toilet_water", "shower_water"):
        seconds = lengths(run, sensor, "value > 0")
        assert stdev(seconds) > 0.15 * median(seconds)


def test_doors_and_cupboards_stay_open_by_habit():
    """In the CASAS Kyoto flat, half stay open for over a minute."""
    run = dwellsim.run("family", duration="7d")
    for sensor in ("bathroom_contact", "parents_contact", "cabinet_contact"):
        seconds = lengths(run, sensor, "text = 'OPEN'")
        assert 0.3 < sum(each > 60 for each in seconds) / len(seconds) < 0.95


def test_an_early_sleeper_stays_up_for_an_activity_that_the_scenario_gives():
    piano = {"do": "relax", "start": "21:30", "lasts": "20min", "patience": "30min"}
    routines = {"mine": {"like": "retiree", "activities": {"piano": piano}}}
    run = lived({"ada": {"routine": "mine", "traits": {"late": -2.5}}}, routines=routines)
    assert table(run, "SELECT count(*) FROM activities WHERE activity = 'piano'") == [(7,)]
