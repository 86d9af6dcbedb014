"""The report's account of why a LoRaWAN network lost what it did."""

from dwellsim.core.blocks import PageBlock, percent, table
from dwellsim.core.errors import counted
from dwellsim.lorawan.network import LorawanTotals


def frames_table(title: str, totals: LorawanTotals) -> PageBlock:
    counts = {
        "Heard by a gateway": totals["heard"],
        "Lost: too weak at every working gateway": totals["too_weak"],
        "Lost: collided with other frames": totals["collided"],
        "Lost: gateways were sending, or had no free demodulator": totals["gateway_busy"],
    }
    counts |= {f"Sent at {name}": n for name, n in totals["spreading_factors"].items() if n}
    sent = max(sum(totals["spreading_factors"].values()), 1)
    about = f"Gateways sent {counted(totals['downlinks'], 'frame')}."
    if totals["overflows"]:
        about += (
            f" A full queue dropped {counted(totals['overflows'], 'packet')}: they came faster "
            "than the duty cycle or the receive windows let them go."
        )
    rows = [[name, count, percent(count / sent)] for name, count in counts.items()]
    return table(title, ["Uplink frames", "Count", "Share"], rows, about)
