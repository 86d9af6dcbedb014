"""A frame's rate, time on the air and errors, from the tables of the standards."""

import math
from typing import Any

from dwellsim.compiled import inner
from dwellsim.radio.standards.tables import LOWEST_SINR_DB, STEPS_PER_DB, StandardTables


@inner
def airtime_us(standard: Any, size: int, mbps: float) -> int:
    """For a frame of `size` bytes, headers included."""
    symbols = (standard["padding_bits"] + 8 * size) / (standard["symbol_us"] * mbps)
    return int(standard["preamble_us"] + standard["symbol_us"] * math.ceil(symbols - 1e-9))


@inner
def rate_for(tables: StandardTables, standard: Any, mbps: float, snr_db: float, tries: int) -> int:
    """The row of the rate `mbps`. For 0, the fastest that is safe, less one for each failed try."""
    chosen = first = standard["first_rate"]
    for row in range(first, first + standard["rates"]):
        rate = tables.rates[row]
        is_safe = rate["half_lost_db"] + standard["rate_margin_db"] <= snr_db
        if rate["mbps"] == mbps or (mbps == 0 and is_safe):
            chosen = row
    return int(chosen if mbps else max(chosen - tries, first))


@inner
def errors_per_byte(tables: StandardTables, rate: int, sinr: float) -> float:
    """n bytes get through with the chance exp(-n times this)."""
    last = tables.log_errors.shape[1] - 1
    place = min(max((10 * math.log10(sinr) - LOWEST_SINR_DB) * STEPS_PER_DB, 0.0), last)
    step = min(int(place), last - 1)
    below, above = tables.log_errors[rate, step], tables.log_errors[rate, step + 1]
    return math.exp(below + (above - below) * (place - step))
