"""Our radio beside ns-3: how long each takes for `hotspot`, and how well they agree.

Usage, for the agreement: python -m benchmarks.radio
"""

import os
import tempfile
import time
from pathlib import Path

import dwellsim
from benchmarks.radio_cases import by_distance, low_rate_load, saturated, wifi_load
from benchmarks.table import Row, Skipped, at_least
from dwellsim.simulators.outside.ns3 import bridge

# The model was built on other cases: 6 Mb/s at 70, 90, 100, 110 and 130 m; 802.15.4 at 60, 100 and
# 140 m; ten stations under load; and 1, 10 and 50 saturated ones.
DELIVERY = {
    "Wi-Fi at 6 Mb/s, metres": {m: by_distance("wifi", m, 6) for m in (75, 85, 95, 105, 115)},
    "Wi-Fi at 54 Mb/s, 1,000 bytes, metres": {
        m: by_distance("wifi", m, 54, size=1_000) for m in (40, 60, 70, 80)
    },
    "802.15.4, metres": {m: by_distance("802.15.4", m) for m in (80, 110, 120, 130, 160)},
    "Wi-Fi, 5 stations, Mb/s offered": {n: wifi_load(5, n) for n in (18, 22, 30, 40)},
    "Wi-Fi at 12 Mb/s, 25 stations, Mb/s offered": {n: wifi_load(25, n, 12) for n in (6, 9, 12)},
    "802.15.4, 5 stations, packets/s": {n: low_rate_load(5, n) for n in (120, 240, 480)},
    "802.15.4, 30 stations, packets/s": {n: low_rate_load(30, n) for n in (60, 120, 240, 480)},
    "5 GHz at 6 Mb/s, metres": {m: by_distance("wifi_5ghz", m, 6) for m in (45, 52, 57, 62, 70)},
    "5 GHz at 54 Mb/s, 1,000 bytes, metres": {
        m: by_distance("wifi_5ghz", m, 54, size=1_000) for m in (25, 36, 42, 48)
    },
    "5 GHz, 5 stations, Mb/s offered": {
        n: wifi_load(5, n, metres=6, kind="wifi_5ghz") for n in (18, 24, 30, 40)
    },
}
STATIONS = (1, 2, 5, 15, 20, 30, 40, 50)


def agreement():
    print("| Share delivered | At | Ours | ns-3 | Largest gap |\n|---|---|---|---|---|")
    for title, cases in DELIVERY.items():
        ours, theirs = ([case.measure(ns3)[0] for case in cases.values()] for ns3 in (False, True))
        gap = max(abs(a - b) for a, b in zip(ours, theirs, strict=True))
        shares = (", ".join(f"{share:.2f}" for share in each) for each in (ours, theirs))
        print(
            f"| {title} | {', '.join(map(str, cases))} | {' | '.join(shares)} | {gap:.3f} |",
            flush=True,
        )
    for kind in ("wifi", "wifi_5ghz"):
        saturation(kind)


def saturation(kind):
    print(f"\n| Saturated stations of `{kind}` | {' | '.join(map(str, STATIONS))} |")
    print(f"|---|{'---|' * len(STATIONS)}")
    ours, theirs = ([saturated(n, kind).measure(ns3)[1] for n in STATIONS] for ns3 in (False, True))
    for title, rates in (("Ours, Mb/s", ours), ("ns-3, Mb/s", theirs)):
        print(f"| {title} | {' | '.join(f'{rate:.1f}' for rate in rates)} |")
    gaps = (f"{100 * (a / b - 1):+.1f}" for a, b in zip(ours, theirs, strict=True))
    print(f"| Gap, % | {' | '.join(gaps)} |")


def rows():
    """Ours is a whole `dwellsim.run`, with its crowd and its files. Theirs is ns-3's own CPU."""
    scenario, tries = dwellsim.load("hotspot"), []
    try:
        bridge()
    except dwellsim.RunError:
        raise Skipped("ns-3 is not installed: see docs/how-to/cosim.md") from None
    with tempfile.TemporaryDirectory() as folder:
        for number in range(4):  # the first loads the compiled loops
            began = time.process_time()
            ours = dwellsim.run(scenario, out=Path(folder, str(number)))
            tries.append(time.process_time() - began)
        before = sum(os.times()[2:4])
        theirs = dwellsim.run(scenario, out=Path(folder, "ns3"), cosim={"radio": "ns3"})
        seconds = sorted(tries[1:])[1], sum(os.times()[2:4]) - before
    mine, peer = (
        f"{took:.2f} s, {phones['received'] / phones['sent']:.1%} delivered"
        for took, run in zip(seconds, (ours, theirs), strict=True)
        for phones in [run.summary["radios"]["phone"]]
    )
    ratio = at_least(50, seconds[1] / seconds[0], "times as fast")
    yield Row("`hotspot`, 50 phones for 600 s", mine, ratio, f"ns-3: {peer}")


if __name__ == "__main__":
    agreement()
