"""Replaces one value of a file's data by an odd one."""

import copy

ODD = [None, "", "x", "$x", "nan", "-inf", "1e400", "\ud800", True, -1, 0, 1e-9, 0.5, 10**9, 10**30]
ODD += ["0s", "1us", "1ms", "99999w", "uniform(5, 1)", "exponential(0)", "normal(1e300, 1e300)"]
ODD += ["{x}", "{", [], {}, [None], [[]], [1, 2], ["x", "x"], {"x": 1}]


def paths_in(data, path=()):
    keys = data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ()
    return [p for key in keys for p in [(*path, key), *paths_in(data[key], (*path, key))]]


def changed(data, path, value):
    """The data itself stays as it is."""
    if not path:
        return value
    data = copy.copy(data)
    data[path[0]] = changed(data[path[0]], path[1:], value)
    return data
