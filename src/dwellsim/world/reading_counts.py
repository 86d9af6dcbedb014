"""Counts readings in SQL. One reading has a row for each of its properties."""


def reading_counts(keys: str, rows: str) -> str:
    """SQL for these `keys` with the number of `readings` of each. The keys must name the sensor.

    A bit stands for each `seq`, which takes far less memory than DISTINCT.
    """
    return f"""SELECT {keys}, sum(found)::BIGINT AS readings FROM (
        SELECT {keys}, bit_count(bit_or(1::UBIGINT << (seq & 63)::UBIGINT)) AS found
        FROM ({rows}) GROUP BY {keys}, seq >> 6) GROUP BY {keys}"""
