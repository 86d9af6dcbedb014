"""LoRaWAN: how long fleets with radios take, and how well it agrees with the formulas.

Usage, for the agreement: python -m benchmarks.lorawan
"""

import math
import tempfile
from pathlib import Path

import dwellsim
from benchmarks.lorawan_cases import building_aloha, fleet_aloha, hand_battery_days
from benchmarks.processes import measure
from benchmarks.table import Row, at_most

LOADS = (0.05, 0.1, 0.25, 0.5, 1, 1.5, 2)


def bicing(bikes, stations, radius, period, gateways, duration):
    settings = {
        "bikes": bikes,
        "stations": stations,
        "fleet.subspaces.station.radius": radius,
        "fleet.things.bike.sensors.availability.period": period,
        "fleet.things.bike.radio": "{battery: 2400}",
        "fleet.lorawan": f"{{channels: 8, gateways: {{mast: {{count: {gateways}}}}}}}",
    }
    options = [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]
    return measure("run", "bicing", "--for", duration, *options, "--json", tries=1)


def rows():
    bicing(10, 10, 1_000, "60s", 1, "10min")  # which compiles the loops
    for title, fleet, most_s in (
        ("`bicing` on LoRaWAN, 10 gateways", (6_000, 421, 3_200, "60s", 10), 30),
        ("100,000 things on LoRaWAN, 50 gateways", (100_000, 7_000, 10_000, "15min", 50), 120),
    ):
        cost = bicing(*fleet, "1d")
        bikes = cost.summary["radios"]["bike"]
        yield Row(
            f"{title}, a day of {bikes['sent'] / 1e6:.1f} million packets",
            f"{bikes['received'] / bikes['sent']:.1%} delivered, {cost.megabytes:.0f} MB",
            at_most(most_s, cost.cpu_seconds, "CPU s"),
        )


def answer(scenario, query):
    with tempfile.TemporaryDirectory() as folder:
        return dwellsim.run(scenario, out=Path(folder, "run")).sql(query)[0][0].as_py()


def agreement():
    print(f"| Offered load G | {' | '.join(map(str, LOADS))} | Largest gap |")
    print(f"|---|{'---|' * (len(LOADS) + 1)}")
    expected = [math.exp(-2 * load) for load in LOADS]
    print(f"| Pure ALOHA | {' | '.join(f'{share:.3f}' for share in expected)} | |")
    query = "SELECT avg((received IS NOT NULL)::INT) FROM packets"
    for title, case, count in (("A building", building_aloha, 500), ("A fleet", fleet_aloha, 2000)):
        ours = [answer(case(load, count, 100_000 // count), query) for load in LOADS]
        gap = max(abs(a - b) for a, b in zip(ours, expected, strict=True))
        print(f"| {title} | {' | '.join(f'{share:.3f}' for share in ours)} | {gap:.3f} |")
    print("\n| Days on 2,400 mAh, sending every 10 minutes | By hand | Ours |\n|---|---|---|")
    for factor in (7, 12):
        keys = {"spreading_factor": factor, "battery": 2400}
        building, fleet = building_aloha(0.1, 1, 1), fleet_aloha(0.1, 1, 1)
        building["radios"]["d0"] |= keys | {"send": {"every": "10min", "size": 10}}
        fleet["fleet"]["things"]["meter"]["radio"] = keys
        fleet["fleet"]["things"]["meter"]["sensors"]["level"]["period"] = "10min"
        for title, scenario, size in (("A building", building, 10), ("A fleet", fleet, 16)):
            days = answer(scenario | {"duration": "1d"}, "SELECT max(battery_days) FROM devices")
            by_hand = hand_battery_days(2400, factor, 600, size)
            print(f"| {title}, SF{factor}, {size} bytes | {by_hand:,.1f} | {days:,.1f} |")


if __name__ == "__main__":
    agreement()
