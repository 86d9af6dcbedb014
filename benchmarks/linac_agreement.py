"""Our readings on Linac's sample beside Linac's own.

Usage: python -m benchmarks.linac_agreement FOLDER
"""

import sys
import tempfile
from pathlib import Path
from statistics import mean

import dwellsim

# Measured from Linac, commit 9b8cb99, over several seeds.
READINGS = (295, 304)
SECONDS = (22 * 60 + 16, 22 * 60 + 25)
BUSIEST = {"AD1_A": 144, "AD1_B": 38, "M18": 37, "M16": 25, "D_09": 20, "M17": 17}


def summaries(folder, seeds):
    scenario = dwellsim.load(folder / "floorplan.json", script=folder / "input.json")
    with tempfile.TemporaryDirectory() as runs:
        return [
            dwellsim.run(scenario, seed=s, out=Path(runs, str(s))).summary for s in range(seeds)
        ]


def main(folder):
    ours = summaries(folder, 100)
    rows = [
        ("Readings", "{} to {}".format(*READINGS), [run["readings"] for run in ours]),
        ("Seconds", "{} to {}".format(*SECONDS), [run["simulated_s"] for run in ours]),
        *((name, count, [run["sensors"][name] for run in ours]) for name, count in BUSIEST.items()),
    ]
    print("| | Linac | Our mean | Our range |\n|---|---|---|---|")
    for name, theirs, values in rows:
        print(
            f"| {name} | {theirs} | {mean(values):.1f} | {min(values):.0f} to {max(values):.0f} |"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
