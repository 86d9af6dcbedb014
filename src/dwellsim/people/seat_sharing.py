"""Works out which furniture has several users, and from when."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from dwellsim.people.person import Person
from dwellsim.people.seats import SeatsShared


def seat_sharing(
    people: Sequence[Person],
) -> tuple[frozenset[int], list[tuple[int, str, SeatsShared]]]:
    """The furniture that is shared at the start; and who is to be told of more, and when."""
    users: Counter[int] = Counter()
    at_start = shared = frozenset[int]()
    later = []
    present: list[Person] = []
    in_order = sorted(people, key=lambda person: person.joins or 0)
    for time, group in groupby(in_order, lambda person: person.joins or 0):
        joining = list(group)
        users.update(fixture for person in joining for fixture in person.needs.seats)
        before, shared = shared, frozenset(fixture for fixture, n in users.items() if n > 1)
        if time == 0:
            at_start = shared
        elif shared:
            more = shared - before
            told = [person for person in present if more & person.needs.seats] if more else []
            later += [(time, person.name, SeatsShared(shared)) for person in (*told, *joining)]
        present += joining
    return at_start, later
