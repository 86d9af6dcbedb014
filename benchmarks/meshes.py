"""Our meshes beside ns-3 with the same routes, and the time that a day of a large mesh takes.

Usage: python -m benchmarks.meshes [agreement | speed]
"""

import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import dwellsim

EXPONENT = 4  # so steep that nobody can skip a neighbour


class MeshCase(NamedTuple):
    """A grid of powered radios with the hub in a corner. Each sends 40 bytes `every` so often."""

    type: str
    columns: int
    rows: int
    #: Over the sensitivity, between two neighbours.
    margin_db: float
    every: float
    seconds: float

    def scenario(self):
        metres = 10 ** ((100 - 40.05 - self.margin_db) / (10 * EXPONENT))
        send = {"every": f"{self.every:.6f}s", "size": 40}
        radios = {
            f"n{x}_{y}": {"type": self.type, "at": [metres * x, metres * y]}
            | ({"send": send} if x or y else {"hub": True})
            for x in range(self.columns)
            for y in range(self.rows)
        }
        propagation = {"exponent": EXPONENT, "shadowing": 0}
        return {"duration": f"{self.seconds}s", "propagation": propagation, "radios": radios}

    def measure(self, ns3, seed=0):
        """The most hops of a packet, the share delivered, and that of the farthest radio."""
        with tempfile.TemporaryDirectory() as folder:
            cosim = {"radio": "ns3"} if ns3 else {}
            run = dwellsim.run(self.scenario(), seed=seed, out=Path(folder, "run"), cosim=cosim)
            arrived, far = (
                "avg((received IS NOT NULL)::INT)",
                f"n{self.columns - 1}_{self.rows - 1}",
            )
            [row] = run.sql(f"""SELECT max(hops), {arrived}, {arrived} FILTER (source = '{far}')
                FROM packets WHERE epoch(time) < {run.end.timestamp() - 2}""").to_pylist()
        return tuple(row.values())


def line(kind, hops, margin_db, packets_a_second, packets=2_000):
    """Each radio sends so many `packets`. The rate is that of all together."""
    every = hops / packets_a_second
    return MeshCase(kind, hops + 1, 1, margin_db, every, round(packets * every))


def grid(kind, columns, rows, margin_db, packets_a_second, packets=1_000):
    every = (columns * rows - 1) / packets_a_second
    return MeshCase(kind, columns, rows, margin_db, every, round(packets * every))


HOPS, GRIDS = (2, 3, 4, 5, 6), ((2, 2), (3, 3), (4, 4))
CASES = {
    "Zigbee line, 0.5 dB, 2 packets/s": [line("zigbee", n, 0.5, 2) for n in HOPS],
    "Zigbee line, 11 dB, 100 packets/s": [line("zigbee", n, 11, 100) for n in HOPS],
    "Zigbee grid, 0.5 dB, 5 packets/s": [grid("zigbee", *size, 0.5, 5) for size in GRIDS],
    "Zigbee grid, 5 dB, 60 packets/s": [grid("zigbee", *size, 5, 60) for size in GRIDS],
    "Thread line, 3 dB, 40 packets/s": [line("thread", n, 3, 40) for n in HOPS[:3]],
    "Thread line, 11 dB, 100 packets/s": [line("thread", n, 11, 100) for n in HOPS],
    "Thread grid, 11 dB, 80 packets/s": [grid("thread", n, 3, 11, 80) for n in (3, 5, 7)],
}


def agreement():
    print("| Share delivered | Hops | Ours | ns-3 | Largest gap | For the farthest radio |")
    print("|---|---|---|---|---|---|")
    for title, cases in CASES.items():
        ours, theirs = ([case.measure(ns3) for case in cases] for ns3 in (False, True))
        gaps = (max(abs(a[n] - b[n]) for a, b in zip(ours, theirs, strict=True)) for n in (1, 2))
        cells = [title, ", ".join(str(hops) for hops, _, _ in theirs)]
        cells += [", ".join(f"{share:.2f}" for _, share, _ in each) for each in (ours, theirs)]
        print(f"| {' | '.join([*cells, *(f'{gap:.3f}' for gap in gaps)])} |", flush=True)


def office(kind, batteries):
    """Five storeys of 20 offices with doors that close, 300 people, and 200 motion sensors."""
    rooms, doors, sensors, radios, stairs = {}, {}, {}, {}, {}
    for floor in range(5):
        rooms[f"hall{floor}"] = {"rect": [0, 5, 64, 3], "floor": floor}
        for n in range(20):
            name, x, y = f"office{floor}_{n}", 6 * (n // 2), 8 * (n % 2)
            rooms[name] = {"rect": [x, y, 6, 5], "floor": floor, "material": "brick"}
            doors[f"{name}_door"] = {"at": [x + 1.5, y or 5], "floor": floor}
            for half in (0, 3):
                area = {"rect": [x + half, y, 3, 5], "floor": floor}
                sensors[f"{name}_{half}"] = {"type": "motion", "hold": "15s", **area}
        for x in (10, 30, 50) if kind and batteries else ():
            radios[f"router{floor}_{x}"] = {"type": kind, "at": [x, 6.5], "floor": floor}
        if floor:
            stairs[f"stairs{floor}"] = {
                "at": [62, 5.5 + 2 * (floor % 2)],
                "floors": [floor - 1, floor],
            }
    if kind:
        radios |= {
            f"hub{n}": {"type": kind, "hub": True, "at": [1, 6.5], "floor": n} for n in (0, 3)
        }
        radios["mote"] = {"type": kind, "sensors": "all", "battery": 1000 if batteries else None}
    return {
        "duration": "1d",
        "plan": {"tile": 0.5, "rooms": rooms, "doors": doors, "stairs": stairs},
        "crowds": {"staff": {"count": 300, "movement": "waypoint", "pause": "80min"}},
        "sensors": sensors,
        "radios": radios,
    }


def speed():
    print("| Radios | CPU, s | Packets | Delivered | Mean hops |\n|---|---|---|---|---|")
    kinds = [(kind, batteries) for kind in ("thread", "zigbee") for batteries in (False, True)]
    for kind, batteries in [(None, False), *kinds]:
        scenario = dwellsim.load(office(kind, batteries))
        with tempfile.TemporaryDirectory() as folder:
            dwellsim.run(scenario, duration="1min", out=Path(folder, "first"))  # loads the loops
            began = time.process_time()
            run = dwellsim.run(scenario, out=Path(folder, "run"))
            took = time.process_time() - began
            query = "SELECT count(*), count(received) / count(*), avg(hops) FROM packets"
            packets, share, hops = run.sql(query).to_pylist()[0].values()
        title = f"{kind}, {'on batteries' if batteries else 'powered'}" if kind else "none"
        traffic = f"{packets:,} | {share:.2%} | {hops:.1f}" if kind else " | | "
        print(f"| {title} | {took:.1f} | {traffic} |", flush=True)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("agreement", "speed"):
        {"agreement": agreement, "speed": speed}[part]()
