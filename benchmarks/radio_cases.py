"""The scenarios on which our radio is compared with ns-3, and what is measured in each."""

import json
import math
import tempfile
from pathlib import Path
from typing import NamedTuple

import dwellsim


class Case(NamedTuple):
    """Stations in a circle round one hub, each sending `size` bytes `every` so many seconds."""

    type: str
    stations: int
    metres: float
    every: float
    size: int
    seconds: float
    fading: bool = True
    rate: float | None = None

    def scenario(self):
        own = {"type": self.type, "rate": self.rate}
        send = {"every": f"{self.every:.6f}s", "size": self.size}
        radios = {"hub": own | {"hub": True, "at": [0, 0]}}
        for n in range(self.stations):
            angle = 2 * math.pi * n / self.stations
            at = [self.metres * math.cos(angle), self.metres * math.sin(angle)]
            radios[f"s{n}"] = own | {"at": at, "send": send}
        propagation = {"exponent": 3, "shadowing": 0, "fading": self.fading}
        return {"duration": f"{self.seconds}s", "propagation": propagation, "radios": radios}

    def measure(self, ns3, seed=0):
        """The share delivered, and the Mb/s received. Both leave out the start and the end."""
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "case.json")
            file.write_text(json.dumps(self.scenario()))
            cosim = {"radio": "ns3"} if ns3 else {}
            run = dwellsim.run(file, seed=seed, out=Path(folder, "run"), cosim=cosim)
            since, until = run.start.timestamp() + 1, run.end.timestamp() - 1
            [row] = run.sql(f"""SELECT
                avg((received IS NOT NULL)::INT) FILTER (epoch(time) BETWEEN {since} AND {until}),
                sum(8 * size) FILTER (epoch(received) BETWEEN {since} AND {until})::DOUBLE
                FROM packets""").to_pylist()
        share, bits = row.values()
        return share, (bits or 0) / (until - since) / 1e6


def by_distance(kind, metres, rate=None, fading=True, size=100):
    return Case(kind, 4, metres, 0.25, size, 400, fading, rate)


def wifi_load(stations, mbps, rate=54, metres=10, fading=True, kind="wifi"):
    return Case(kind, stations, metres, stations * 8_000 / (mbps * 1e6), 1_000, 8, fading, rate)


def low_rate_load(stations, packets_a_second, metres=10, fading=True):
    return Case("802.15.4", stations, metres, stations / packets_a_second, 50, 30, fading)


def saturated(stations, kind="wifi"):
    return Case(kind, stations, 3, stations / 3_000, 1_500, 6, False, 54)
