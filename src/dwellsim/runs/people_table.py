"""Makes the table `people`: who each person is."""

from collections.abc import Sequence

import numpy as np

from dwellsim.messages.rows import NEVER, Rows, labels
from dwellsim.messages.tables import PEOPLE
from dwellsim.world.agents import PersonInfo


def people_rows(people: Sequence[PersonInfo]) -> Rows:
    texts = ("agent", "role", "persona", "group_name")
    ages = [NEVER if each.age is None else each.age for each in people]
    return Rows(
        PEOPLE.name,
        {key: labels([getattr(each, key) for each in people]) for key in texts}
        | {"age": np.array(ages, np.int64)},
    )
