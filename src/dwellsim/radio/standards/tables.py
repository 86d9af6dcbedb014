"""Turns radio standards into the arrays that the compiled loops read."""

from collections.abc import Sequence
from dataclasses import fields
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.messages.records import Records, record
from dwellsim.messages.sharing import shared
from dwellsim.radio.standards.access_methods import AdvertisingAccess, CsmaAccess, DcfAccess
from dwellsim.radio.standards.base import RadioStandard
from dwellsim.radio.standards.mesh_rules import MESH_RULES

#: An error curve is sampled at these SINRs, and read with straight lines between its logarithms.
LOWEST_SINR_DB, HIGHEST_SINR_DB, STEPS_PER_DB = -40, 60, 100

_WHOLE = "header_bytes preamble_us symbol_us padding_bits scan_us"
_REAL = "rate_margin_db"
_OF_ACCESS = {
    field.name: np.float64 if "_db" in field.name else np.int64
    for method in (DcfAccess, CsmaAccess, AdvertisingAccess)
    for field in fields(method)
}
_OWN = record(
    int64=f"access first_channel channels first_rate rates {_WHOLE}",
    float64=f"loss_at_one_metre_db obstacle_factor ghz_above floor_factor {_REAL}",
)
#: A standard's constants and those of its access method and mesh, under their own names. Those that
#: it lacks are 0. Its channels and rates are so many rows from the first.
STANDARD = np.dtype([*_OWN.descr, *_OF_ACCESS.items(), *MESH_RULES.descr], align=True)
CHANNEL = record(float64="mhz width_mhz")
#: `ack_rate` is the row of the rate at which a frame of this rate is acknowledged.
RATE = record(int64="ack_rate", float64="mbps half_lost_db")


@shared
class StandardTables(NamedTuple):
    """The constants of some standards, as arrays. They never change."""

    standards: Records
    channels: Records
    rates: Records
    #: For each rate, the logarithm of its errors per byte at each sampled SINR.
    log_errors: NDArray[np.float64]


def tables_of(standards: Sequence[type[RadioStandard]]) -> StandardTables:
    rows = np.zeros(len(standards), STANDARD)
    channels: list[tuple[float, float]] = []
    rates: list[tuple[int, float, float]] = []
    for row, standard in zip(rows, standards, strict=True):
        constants = {name: getattr(standard, name) for name in f"{_WHOLE} {_REAL}".split()}
        for name, value in (constants | vars(standard.access) | standard.band()._asdict()).items():
            row[name] = value
        if standard.mesh:
            rules = standard.mesh.as_record()[0]
            for name in MESH_RULES.names or ():
                row[name] = rules[name]
        row["access"] = standard.access.code
        row["first_channel"], row["channels"] = len(channels), len(standard.channels_mhz)
        channels += [(mhz, standard.channel_width_mhz) for mhz in standard.channels_mhz.values()]
        row["first_rate"], row["rates"] = len(rates), len(standard.rates)
        ack_rate = len(rates)
        for rate in standard.rates:
            ack_rate = len(rates) if rate.basic else ack_rate
            rates.append((ack_rate, rate.mbps, rate.half_lost_db))
    log_errors = np.concatenate([error_table(standard) for standard in standards])
    return StandardTables(rows, np.array(channels, CHANNEL), np.array(rates, RATE), log_errors)


def error_table(standard: type[RadioStandard]) -> NDArray[np.float64]:
    """A standard's rows of `log_errors`. Raises ValueError if its curve is not usable."""
    steps = (HIGHEST_SINR_DB - LOWEST_SINR_DB) * STEPS_PER_DB
    sinr_db = np.linspace(LOWEST_SINR_DB, HIGHEST_SINR_DB, steps + 1)
    with np.errstate(all="ignore"):
        curves = [standard.errors_per_byte(rate, sinr_db.copy()) for rate in standard.rates]
    errors = np.array(curves, np.float64)
    if errors.shape != (len(curves), len(sinr_db)) or not (errors >= 0).all():
        raise ValueError("it must give a number from 0 up for each SINR in the array.")
    table: NDArray[np.float64] = np.log(errors.clip(1e-300, 1e300))
    return table
