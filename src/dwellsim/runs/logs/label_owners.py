"""Finds the people whose names start a log's labels, as in `ada_sleep` and `ben_visit`."""

import re
from collections import defaultdict
from collections.abc import Collection

from dwellsim.core.categories import category_of

_PREFIXED = re.compile(r"([^_]+(?:_[0-9]+)?)_(.+)")
#: A name starts labels of at least this many categories, unlike `take` or `morning`.
_FEWEST_CATEGORIES = 3


def label_owners(labels: Collection[str]) -> list[str]:
    """The names, if every label starts with one and one of them starts a whole day's labels."""
    by_prefix: dict[str, set[str]] = defaultdict(set)
    for label in labels:
        if not (parts := _PREFIXED.fullmatch(label)):
            return []
        by_prefix[parts[1]].add(parts[2])
    names, has_resident = [], False
    for prefix, rests in by_prefix.items():
        categories = set(map(category_of, rests)) - {"other"}
        is_varied = len(categories) >= _FEWEST_CATEGORIES
        has_resident |= is_varied and "sleep" in categories
        second, *others = {rest.partition("_")[0] for rest in rests}
        names.append(f"{prefix}_{second}" if is_varied and not others else prefix)
    return names if has_resident else []
