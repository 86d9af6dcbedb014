"""Who uses which bed, table, toilet and seat."""

import pytest

import dwellsim
from benchmarks.flats import FURNITURE, block
from dwellsim.people.layer import PeopleLayer
from tests.homes import problems
from tests.people.houses import HOUSE, house, lived, places_during, table, within

COUPLE = {"anna": {"routine": "office_worker"}, "tom": {"routine": "office_worker"}}
DOUBLE = HOUSE["plan"]["objects"]["double_bed"]["rect"]
SINGLE = [4, 6, 2, 1]


def beds(people, objects):
    uses = dwellsim.load(house(people, objects)).layer(PeopleLayer).contents()
    return {
        name: [each for each in uses[f"{name} uses"][0].split(", ") if "bed" in each]
        for name in people
        if f"{name} uses" in uses
    }


@pytest.mark.parametrize("other", ["dog_bed", "guest_bed"])
def test_a_couple_sleeps_on_two_sides_of_the_double_bed_and_not_in_another(other):
    nights = places_during(lived(COUPLE, {other: {"rect": SINGLE}}), "sleep")
    assert len(nights) > 10 and all(within(DOUBLE, x, y) for _, x, y in nights)
    sides = {name: {(x, y) for who, x, y in nights if who == name} for name in COUPLE}
    assert sides["anna"].isdisjoint(sides["tom"])


def test_a_child_gets_the_single_bed_whatever_the_order():
    found = beds({"mia": {"routine": "child"}} | COUPLE, {"bed2": {"rect": SINGLE}})
    assert found == {"mia": ["bed2"], "anna": ["double_bed"], "tom": ["double_bed"]}


def test_a_bed_may_have_several_owners_and_each_must_exist():
    objects = {"bed2": {"rect": SINGLE, "owner": ["anna", "tom"]}}
    assert beds(COUPLE, objects) == {"anna": ["bed2"], "tom": ["bed2"]}
    objects["bed2"]["owner"] = ["anna", "tomm"]
    assert 'Did you mean "tom"?' in problems(house(COUPLE, objects))[0]


def test_meals_are_eaten_at_the_dining_table_and_not_the_bedside_table():
    objects = {"bedside_table": {"at": [2.25, 6.75]}, "dining_table": {"rect": [3, 1.5, 1, 1]}}
    meals = places_during(lived({"ada": {"routine": "retiree"}}, objects, ["table"]), "eat")
    assert len(meals) > 15 and all(within([3, 1.5, 1, 1], x, y, 0.5) for _, x, y in meals)


@pytest.mark.parametrize(("start", "used"), [("double_bed", "near_toilet"), ("stove", "toilet")])
def test_the_nearer_toilet_is_used(start, used):
    script = "use(@toilet) { switch_on(@toilet); wait(9); switch_off(@toilet); }"
    sensors = {
        f"on_{name}": {"type": "switch", "object": name} for name in ("toilet", "near_toilet")
    }
    people = {"ada": {"at": start, "script": script}}
    run = lived(people, {"near_toilet": {"at": [5.75, 6.75]}}, sensors=sensors, duration="1min")
    assert table(run, "SELECT sensor FROM readings WHERE text = 'ON'") == [(f"on_{used}",)]


def test_nobody_queues_for_a_toilet_while_another_is_free():
    people = {"guest": {"count": 3, "at": "stove", "script": "use(@toilet) { wait(1min); }"}}
    run = lived(people, {"toilet2": {"at": [5.75, 6.75]}}, duration="5min")
    waits = "SELECT epoch(end_time - start_time) FROM activities WHERE activity = 'queue'"
    assert table(run, waits) == [(60,)]


def test_a_chair_takes_one_person_at_a_time():
    scripts = {
        "ada": "activity(first) { goto(chair); wait(5min); } goto(stove);",
        "ben": "wait(1min); activity(second) { goto(chair); wait(2min); } goto(stove);",
        "cy": "wait(10min); activity(third) { goto(chair); wait(2min); }",
    }
    people = {name: {"script": script} for name, script in scripts.items()}
    run = lived(people, {"chair": {"at": [1.25, 1.25]}}, duration="15min")
    [first], [second], [third] = (places_during(run, n) for n in ("first", "second", "third"))
    assert first[1:] == third[1:] == (1.25, 1.25)
    assert abs(second[1] - 1.25) + abs(second[2] - 1.25) == 0.5


def test_no_two_of_a_family_ever_have_one_place_at_dinner():
    run = dwellsim.run("family", duration="7d")
    seats = table(
        run,
        """SELECT count(*), count(DISTINCT (x, y)) FROM activities a ASOF JOIN positions p
            ON a.agent = p.agent AND a.start_time + INTERVAL 10 MINUTE >= p.time
            WHERE activity = 'dinner' GROUP BY time_bucket(INTERVAL 1 DAY, start_time)""",
    )
    assert len(seats) == 7 and all(people == places for people, places in seats)


def test_a_plan_whose_only_cooker_is_an_oven_is_cooked_in():
    people = {"ada": {"routine": "retiree", "anomalies": [{"type": "stove_left_on", "at": "1h"}]}}
    run = lived(people, {"oven": {"rect": [5, 3.5, 1, 0.5]}}, ["stove"])
    assert table(run, "SELECT kind, detail FROM incidents") == [("stove_left_on", "oven")]


def test_a_persona_whose_furniture_is_missing_is_named_with_it():
    [problem] = problems(house({"ada": {"routine": "frail"}}, without=["shower"]))
    assert 'ada cannot do "shower": the plan has no shower' in problem


def test_in_flats_without_owners_each_cooks_in_their_own_and_shuts_the_door_to_the_corridor():
    data = block(6, "retiree", FURNITURE | {"bed": (0, 0, 2, 2)}, with_sensors=True)
    for each in data["plan"]["objects"].values():
        del each["owner"]
    uses = dwellsim.load(data).layer(PeopleLayer).contents()
    assert all(
        uses[f"retiree{n} uses"] == [f"bed{n}, stove{n}, toilet{n}, shower{n}"] for n in range(6)
    )
    longest = """SELECT max(seconds) FROM (SELECT text, epoch(lead(time) OVER (PARTITION BY sensor
        ORDER BY seq) - time) AS seconds FROM readings WHERE sensor LIKE 'contact%')
        WHERE text = 'OPEN'"""
    assert table(dwellsim.run(data, duration="3d"), longest)[0][0] < 10


def office(kind):
    desks = {f"desk{n}": {"rect": [1 + 2 * (n % 6), 1 + 2 * (n // 6), 1, 0.5]} for n in range(12)}
    rooms = {"office": {"rect": [0, 0, 14, 6]}, "next": {"rect": [0, 6, 14, 4], "kind": kind}}
    doors = {"front": {"at": [0, 5]}, "inner": {"at": [2, 6]}}
    objects = desks | {"table": {"rect": [6, 8, 0.5, 0.5]}}
    return {
        "duration": "20min",
        "plan": {"rooms": rooms, "doors": doors, "objects": objects},
        "routines": {"lunching": {"like": "employee"}},
        "people": {
            "staff": {
                "count": 12,
                "routine": "lunching",
                "at": "office",
                "script": "during(30min) { eat(); }",
            }
        },
    }


@pytest.mark.parametrize(("kind", "at_table"), [("dining", 3), ("laboratory", 0)])
def test_staff_eat_at_their_desks_if_the_table_is_full_or_not_for_meals(kind, at_table):
    # A table of 0.5 m by 0.5 m has 2 m of edge, which seats three at 0.65 m each.
    rooms = table(
        dwellsim.run(office(kind)),
        "SELECT arg_max(room, time) FROM positions GROUP BY agent",
    )
    assert sorted(rooms) == [("next",)] * at_table + [("office",)] * (12 - at_table)


def test_check_says_when_staff_share_desks():
    scenario = office("dining")
    assert not dwellsim.load(scenario).layer(PeopleLayer).contents()["desks"]
    scenario["people"]["staff"]["count"] = 30
    [remark] = dwellsim.load(scenario).layer(PeopleLayer).contents()["desks"]
    assert remark.startswith("30 people share 12.")


def test_few_staff_are_spread_over_all_the_desks():
    scenario = office("dining") | {"people": {"staff": {"count": 3, "routine": "employee"}}}
    uses = dwellsim.load(scenario).layer(PeopleLayer).contents()
    desks = [uses[f"staff{n} uses"][0] for n in (1, 2, 3)]
    assert desks == ["desk0", "desk4", "desk8"]
