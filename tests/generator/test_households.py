"""What a user can fix of a generated home, and what is refused."""

from pathlib import Path

import pytest

import dwellsim
from dwellsim.homes import generate_home
from dwellsim.options.homes import KITS, HomeOptions
from tests.generator.test_plans import home
from tests.homes import one


@pytest.mark.parametrize("residents", range(1, 7))
def test_a_home_has_as_many_residents_as_were_asked_for_and_each_sleeps_in_a_bedroom(residents):
    run = dwellsim.run(home(residents, residents=residents, kit=KITS[residents % 5]), duration="3h")
    assert one(run, "SELECT count(*) FROM people WHERE role = 'resident'") == residents
    first_rooms = "SELECT arg_min(room, time) AS room FROM positions JOIN people USING (agent)"
    found = run.sql(f"{first_rooms} WHERE role = 'resident' GROUP BY agent")["room"].to_pylist()
    assert all(room.startswith("bedroom") for room in found)


@pytest.mark.parametrize("spelling", ["parent,parent,child,dog", "Parent, parent + child dog"])
def test_a_household_can_be_given_as_personas(spelling):
    people = home(0, household=spelling)["people"].values()
    assert [each["routine"] for each in people] == ["parent", "parent", "child", "dog"]
    assert generate_home(0, HomeOptions(household=spelling)).household == "family"


def test_a_couple_shares_a_bed_and_flatmates_do_not():
    for household, beds in (("retiree,retiree", 1), ("student,student", 2)):
        assert len({each["at"] for each in home(2, household=household)["people"].values()}) == beds


def test_a_small_size_is_given_only_to_households_that_fit_it():
    found = [generate_home(seed, HomeOptions(size="bedsit")) for seed in range(12)]
    assert {each.household for each in found} == {"single", "couple"}


def test_two_homes_whose_residents_have_one_name_do_not_wake_together():
    times = set()
    for seed in (1, 2):
        scenario = home(seed, household="retiree", kit="contacts")
        (entry,) = scenario["people"].values()
        bare = {"people": {"ada": {"routine": "retiree", "at": entry["at"]}}, "start": "2025-03-03"}
        run = dwellsim.run(scenario | bare, duration="12h")
        times.add(one(run, "SELECT min(end_time)::TIMESTAMP FROM activities WHERE depth = 0"))
    assert len(times) == 2


def test_anomalies_come_at_about_the_rate_that_was_asked_for():
    """Four weeks at 7 a week is a Poisson count of 28, of which some must wait for their chance."""
    run = dwellsim.run(home(5, household="couple", kit="contacts", anomalies=7), duration="28d")
    count, kinds = one(run, "SELECT count(*), count(DISTINCT kind) FROM incidents")
    assert 14 <= count <= 42 and kinds == 4
    assert not any("anomalies" in each for each in home(5)["people"].values())


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"residents": 5, "size": "bedsit"}, "needs 3 bedrooms, and does not fit a bedsit"),
        ({"household": "family", "size": 40}, "needs 2 bedrooms, and does not fit 40 m²"),
        ({"size": 500}, "homes have 29 to 200 m²"),
        ({"size": "hous"}, 'Did you mean "house"'),
        ({"size": "60-60.5"}, "at least 2 m²"),
        ({"household": "couple", "residents": 3}, "has 2 residents, not 3"),
        ({"household": "retiree,dog", "residents": 2}, "has 1 resident, not 2"),
        ({"household": "couple,dog"}, "must stand alone"),
        ({"household": "child,cat"}, "no adult lives there"),
        ({"household": "parent,chld"}, 'Did you mean "child"'),
        ({"household": "student," * 6}, "needs 6 bedrooms"),
        ({"household": "student," * 70}, "at most 6 residents"),
        ({"example": "starter"}, "not both"),
    ],
)
def test_what_cannot_be_is_refused_before_anything_is_written(options, said):
    with pytest.raises(dwellsim.InputError, match=said):
        dwellsim.new(random=True, out="mine", **options)
    assert not Path("mine").exists()


def test_an_option_of_a_random_home_is_not_ignored_for_an_example():
    with pytest.raises(dwellsim.InputError, match="only for a generated home"):
        dwellsim.new("starter", kit="grid")


def test_with_no_seed_each_home_is_new_and_says_which_seed_repeats_it():
    first, second = (dwellsim.new(random=True)[0] for _ in range(2))
    assert first.read_text(encoding="utf-8") != second.read_text(encoding="utf-8")
    again = dwellsim.new(random=True, seed=dwellsim.load(first).spec.seed, out="again")[0]
    assert again.read_bytes() == first.read_bytes()
