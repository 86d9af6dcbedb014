"""Joint activities, visitors, pets, and days away or ill."""

import pytest

import dwellsim
from tests.homes import problems, same_tables
from tests.people.houses import house, lived, table

BEDS = {"mia_bed": {"rect": [4, 6, 2, 1]}}
FAMILY = {
    name: {"routine": each}
    for name, each in {"anna": "parent", "tom": "parent", "mia": "child"}.items()
}
IDLE = {"idle": {"activities": {}}}
PAIR = {"ada": {"routine": "idle"}, "ben": {"routine": "idle"}}
LUNCH = {
    "who": ["ada", "ben"],
    "do": "eat",
    "start": "12:00",
    "lasts": "30min",
    "before": {"do": "cook_for_all", "label": "cook", "lasts": "20min"},
    "missed": {"do": "snack", "label": "leftovers", "lasts": "10min"},
}


def times(run, *labels):
    """Who did each, and from when to when, in whole minutes of the day."""
    return table(
        run,
        f"""SELECT activity, agent, strftime(start_time, '%H:%M'), strftime(end_time, '%H:%M')
            FROM activities WHERE depth = 0 AND activity IN {(*labels, "")}
            ORDER BY activity, agent, start_time""",
    )


def away(start, until):
    return {"activities": {"trip": {"do": "go_out", "start": start, "until": until}}}


@pytest.fixture(scope="module")
def month(tmp_path_factory):
    return dwellsim.run(house(FAMILY, BEDS), duration="28d", out=tmp_path_factory.mktemp("month"))


def test_a_family_cooks_one_dinner_a_day_and_the_child_never_does(month):
    evenings = "FROM activities WHERE activity = 'cook' AND depth = 0 AND hour(start_time) > 15"
    assert table(month, f"SELECT count(*), count(DISTINCT start_time::DATE) {evenings}") == [
        (28, 28)
    ]
    assert table(month, f"SELECT DISTINCT agent {evenings} ORDER BY 1") == [("anna",), ("tom",)]


def test_most_of_dinner_time_is_shared(month):
    """In the two ARAS households, 72 and 74 % of it is."""
    [(share,)] = table(
        month,
        """SELECT avg((eating > 1)::INT) FROM (SELECT count(*) AS eating FROM activities,
            unnest(range(date_trunc('minute', start_time), end_time, INTERVAL 1 MINUTE)) m(minute)
            WHERE activity = 'dinner' GROUP BY m.minute)""",
    )
    assert share > 0.6


def test_a_parent_puts_the_child_to_bed(month):
    [(nights,)] = table(
        month,
        """SELECT count(*) FROM activities a JOIN activities b
            ON a.start_time BETWEEN b.start_time AND b.end_time
            WHERE a.activity = 'put_to_bed' AND b.activity = 'bedtime' AND b.agent = 'mia'""",
    )
    assert nights >= 20


def test_people_of_two_households_cook_for_themselves():
    people = {
        name: {"routine": "retiree", "household": name, "traits": {"cooks": 100}} for name in "ab"
    }
    dinners = "SELECT count(*) FROM activities WHERE activity = 'cook' AND hour(start_time) > 14"
    assert table(lived(people), dinners) == [(14,)]


def test_one_cooks_and_then_all_eat():
    lunch = LUNCH | {"before": LUNCH["before"] | {"by": "ben"}}
    run = lived(PAIR, routines=IDLE, together={"lunch": lunch}, duration="1d")
    [cook, ada, ben] = times(run, "cook", "lunch", "leftovers")
    assert cook[:3] == ("cook", "ben", "12:00") and cook[3] in ("12:20", "12:21")
    for name, (label, agent, start, end) in {"ada": ada, "ben": ben}.items():
        assert (label, agent) == ("lunch", name)
        assert "12:20" <= start <= "12:22" and "12:50" <= end <= "12:53"


@pytest.mark.parametrize(("back", "eats"), [("13:30", ["leftovers"]), ("23:00", [])])
def test_nobody_waits_for_someone_who_is_out_and_they_do_not_eat_hours_later(back, eats):
    routines = IDLE | {"out": away("09:00", back)}
    routines["out"]["activities"]["trip"]["chance"] = 0.9999
    people = PAIR | {"ben": {"routine": "out"}}
    run = lived(people, routines=routines, together={"lunch": LUNCH}, duration="1d")
    found = times(run, "cook", "lunch", "leftovers")
    assert [(label, start < "12:30") for label, who, start, _ in found if who == "ada"] == [
        ("cook", True),
        ("lunch", True),
    ]
    assert [label for label, who, *_ in found if who == "ben"] == eats


def test_a_cook_who_is_removed_leaves_nobody_waiting():
    people = PAIR | {"ben": {"routine": "idle", "removed": "2025-03-03 12:10"}}
    lunch = LUNCH | {"before": LUNCH["before"] | {"by": "ben"}}
    run = lived(people, routines=IDLE, together={"lunch": lunch}, duration="2d")
    assert [row[:2] for row in times(run, "lunch", "leftovers")] == [("leftovers", "ada")] * 2


@pytest.mark.parametrize(
    ("routines", "expected"),
    [
        (
            {"first": away("09:00", "18:00")},
            'ada and ben can never share "lunch": ada is always out',
        ),
        ({"first": {"between": "go_out"}}, "ada is always out or asleep"),
        (
            {"first": away("04:00", "13:30"), "second": away("13:00", "20:00")},
            "they are never all in and awake",
        ),
    ],
)
def test_an_activity_that_its_members_can_never_share_is_refused(routines, expected):
    people = {"ada": {"routine": "first"}, "ben": {"routine": "second"}}
    data = house(people, routines={"second": IDLE["idle"]} | routines, together={"lunch": LUNCH})
    assert expected in problems(data)[0]


def test_a_member_needs_a_routine_and_a_known_name():
    people = PAIR | {"ben": {}}
    lunch = LUNCH | {"who": ["adda", "ben"]}
    first, second = problems(house(people, routines=IDLE, together={"lunch": lunch}))
    assert 'Did you mean "ada"?' in first + second
    assert 'ben cannot take part in "lunch" without a routine' in first + second


def test_a_call_is_no_part_of_what_it_interrupts_and_lapses_for_someone_who_is_long_out():
    answer = "on(ready) { activity(dinner) { goto(@table); wait(30min); } }"
    people = {
        "cook": {"script": "wait_until(19:00); send(ready);"},
        "home": {"routine": "idle", "script": answer},
        "soon": {"routine": "soon", "script": answer},
        "late": {"routine": "late", "script": answer},
    }
    routines = IDLE | {"soon": away("09:00", "19:10"), "late": away("09:00", "23:00")}
    run = lived(people, routines=routines, duration="1d")
    assert [row[1:3] for row in times(run, "dinner")] == [("home", "19:00"), ("soon", "19:10")]


def test_a_visitor_is_out_from_the_start_and_comes_in_only_for_the_visit():
    visit = {"do": "relax", "start": "14:00", "lasts": "3h", "days": ["sat"]}
    run = lived(
        {"oma": {"routine": "guest"}},
        routines={"guest": {"between": "go_out", "activities": {"visit": visit}}},
        sensors={"front": {"type": "contact", "door": "front_door"}},
    )
    opened = "SELECT strftime(time, '%a %H:%M') FROM readings WHERE text = 'OPEN' ORDER BY time"
    assert table(run, opened) == [("Sat 14:00",), ("Sat 17:00",)]
    outermost = "SELECT activity, category FROM activities WHERE depth = 0 ORDER BY start_time"
    assert table(run, outermost) == [
        ("go_out", "out"),
        ("enter_home", "out"),
        ("visit", "leisure"),
        ("go_out", "out"),
    ]


def test_a_pet_sets_off_motion_sensors_and_passes_only_a_door_that_stands_open():
    script = "wait(2d); open(bedroom_door); goto(stove); lie_still(9d);"
    sensors = {"motion": {"type": "motion", "rooms": "all"}}
    sensors |= {door: {"type": "contact", "door": door} for door in ("bath_door", "bedroom_door")}
    people = {"ada": {"script": script}, "rex": {"routine": "dog"}}
    run = lived(people, sensors=sensors, duration="4d")
    caused = "SELECT sensor, min(day(time)) FROM readings WHERE cause = 'rex' GROUP BY 1 ORDER BY 1"
    assert table(run, caused) == [("bedroom_motion", 5), ("living_motion", 3)]
    assert table(run, "SELECT role, persona FROM people WHERE agent = 'rex'") == [("pet", "dog")]
    assert (
        "cannot open a door" in problems(house({"rex": {"role": "pet", "script": "leave();"}}))[0]
    )


def test_on_ill_days_someone_stays_in_and_on_days_away_nothing_stirs():
    spells = {"ill": [{"at": "1d", "lasts": "2d"}], "away": [{"at": "2025-03-07"}]}
    people = {"ada": {"routine": "office_worker", **spells}}
    run = lived(people, sensors={"pir": {"type": "motion", "room": "living"}}, duration="8d")
    kinds = ["usual", "ill", "ill", "usual", "away", "away", "away", "usual"]
    assert table(run, "SELECT routine, kind FROM days ORDER BY date") == [
        ("office_worker", k) for k in kinds
    ]
    assert table(run, "FROM positions WHERE away AND day(time) IN (4, 5)") == []
    assert table(
        run,
        """SELECT DISTINCT day(start_time) FROM activities
        WHERE activity = 'rest_ill' AND hour(start_time) > 3 ORDER BY 1""",
    ) == [(4,), (5,)]
    assert (
        table(run, "FROM readings WHERE time BETWEEN '2025-03-07 12:00' AND '2025-03-09 14:00'")
        == []
    )


def test_a_household_with_the_same_random_trips_is_away_together():
    people = {
        name: each | {"away": [{"every": "6d", "lasts": "2d"}]} for name, each in FAMILY.items()
    }
    travellers = "SELECT count(*) FROM days WHERE kind = 'away' GROUP BY date"
    assert set(table(lived(people, BEDS, duration="30d"), travellers)) == {(3,)}


def test_each_day_names_the_routine_that_it_came_from():
    drift = {"type": "recurring", "to": "student", "at": "1d", "lasts": "1d", "every": "3d"}
    run = lived({"ada": {"routine": "retiree", "drift": [drift]}}, duration="5d")
    names = [name for (name,) in table(run, "SELECT routine FROM days ORDER BY date")]
    assert names == ["retiree", "student", "retiree", "retiree", "student"]


def test_a_family_gives_the_same_rows_however_its_time_is_cut_and_a_copy_goes_on_alike():
    whole = dwellsim.run("family", duration="2d", out="whole")
    with dwellsim.start("family", duration="2d", out="stepped") as live:
        live.advance("18h 31min")
        ahead = live.copy().advance("3h")
        assert live.advance("3h") == ahead
        while not live.ended:
            live.advance("47min")
        assert same_tables(whole, live.finish())


def test_a_joint_meal_on_some_days_leaves_the_usual_ones_on_the_others():
    people = {name: {"routine": "retiree"} for name in ("ada", "ben")}
    together = {
        "lunch": LUNCH | {"days": "sun"},
        "dinner": LUNCH | {"days": "sat", "start": "19:00"},
    }
    meals = """SELECT activity, count(*) FROM activities WHERE activity IN ('lunch', 'dinner')
        GROUP BY 1 ORDER BY 1"""
    assert table(lived(people, together=together), meals) == [("dinner", 14), ("lunch", 14)]


def test_a_child_eats_when_all_adults_are_ill_and_so_is_the_child():
    ill = {"ill": [{"at": "1d", "lasts": "2d"}]}
    run = lived({name: each | ill for name, each in FAMILY.items()}, BEDS, duration="3d")
    meals = """SELECT activity FROM activities WHERE agent = 'mia' AND day(start_time) = 4
        AND activity IN ('breakfast', 'lunch', 'dinner') ORDER BY start_time"""
    assert table(run, meals) == [("breakfast",), ("lunch",), ("dinner",)]


@pytest.mark.parametrize(("who", "kind"), [("ada", "away"), ("oma", "ill"), ("oma", "away")])
def test_a_visitor_does_not_come_while_ill_or_away_or_to_an_empty_home(who, kind):
    people = {"ada": {"routine": "retiree"}, "oma": {"routine": "visitor"}}
    people[who] |= {kind: [{"at": "1d", "lasts": "2d"}]}
    tea = {"who": ["ada", "oma"], "do": "eat", "start": "12:00", "lasts": "30min"}
    run = lived(people, together={"tea": tea}, duration="4d")
    came = "SELECT day(start_time) FROM activities WHERE agent = 'oma' AND activity = 'tea'"
    assert sorted(table(run, came)) == [(3,), (6,)]


def test_an_alarm_calls_people_out_of_a_queue_and_they_are_back_in_before_their_label_resumes():
    script = """macro(boil) { activity(boil) { goto(stove); use(kettle) { wait(10min); } } }
        on(alarm) { activity(drill) { leave(); wait(5min); } }"""
    routines = {"r": {"activities": {"boil": {"start": "00:10", "lasts": "10min"}}}}
    people = {"p": {"count": 3, "routine": "r"}}
    run = lived(
        people, script=script, routines=routines, alerts={"alarm": {"at": "15min"}}, duration="2h"
    )
    assert [row[2] for row in times(run, "drill")] == ["00:15"] * 3
    assert len(times(run, "enter_home")) == 3
    last = "SELECT strftime(max(end_time), '%H:%M') FROM activities WHERE activity = 'boil'"
    assert table(run, last) == [("00:45",)]


def test_nobody_comes_home_to_a_house_in_flames():
    run = lived(
        {"ada": {"script": "leave(); wait(3h); come_home(); goto(stove);"}},
        simulators={"fire": {"type": "fire", "in": "stove", "at": "1min"}},
        duration="4h",
    )
    assert table(run, "SELECT arg_max(away, time) FROM positions") == [(True,)]
