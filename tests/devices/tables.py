"""Table 3 of Alavi Fazel and Wainer (2024), and a scenario that plays it."""

from tests.homes import write

# From (s), T1, T2, T3, agreed with f = 1, CO2 a, CO2 b, fused. The two results were worked out
# apart from this code.
TABLE_3 = [
    (0, 20, 20.2, 20, 20.0714, 300, 302, 301),
    (2, 20, 19.8, 20.2, 20, 302, 303, 302.5),
    (4, 20, 20, 20.1, 20.0357, 301, 301, 301),
    (6, 20, 20.5, 20, 20.1786, 300, 300, 300),
    (8, 20, 20.3, 20.5, 20.2643, 301, 302, 301.5),
    (10, 21, 21, 21, 21, 303, 301, 302),
    (12, 23.6, 23.6, 23.6, 23.6, 299, 299, 299),
    (14, 23.7, 23.7, 23.7, 23.7, 300, 301, 300.5),
    (16, 23.9, 23.9, 23.9, 23.9, 300, 301, 300.5),
    (18, 24, 24, 24, 24, 310, 312, 311),
    (20, 24.2, 24.2, 24.2, 24.2, 305, 301, 303),
    (22, 25, 25, 25, 25, 301, 302, 301.5),
    (24, 25.2, 25.3, 25.6, 25.3714, 304, 301, 302.5),
    (26, 25, 25.3, 25.5, 25.2643, 301, 303, 302),
    (28, 25.2, 25.1, 25.1, 25.1357, 301, 301, 301),
]


def sensing(quantity, *columns, **base):
    models = {}
    for column in columns:
        models[column] = {"type": "replay", "file": "table.csv", "column": column}
        models[f"{column}_adc"] = {"type": "adc", "input": column}
    adcs = [f"{column}_adc" for column in columns]
    wrapper = {"type": "wrapper", "input": adcs, "quantity": quantity, "tolerance": 2}
    models[f"{quantity}_wrapper"] = wrapper
    return models | {quantity: {"type": "base", "input": f"{quantity}_wrapper", **base}}


def table_3(**base):
    """The first node has both quantities, and all are in one zone."""
    lines = [",".join(map(str, row[:4] + row[5:7])) for row in TABLE_3]
    write("table.csv", "\n".join(["time,T1,T2,T3,a,b", *lines]))
    nodes = {f"n{n}": {"zone": "z", "models": sensing("heat", f"T{n}", **base)} for n in (1, 2, 3)}
    nodes["n1"]["models"] |= sensing("co2", "a", "b")
    return write("table.json", {"duration": "30s", "nodes": nodes})
