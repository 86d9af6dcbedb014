"""Makes the table `devices`, with a row for each radio and wire of a building."""

from typing import Any

import numpy as np

from dwellsim.core.units import HOUR
from dwellsim.messages.rows import NEVER, Rows, labels
from dwellsim.radio.network import RadioNetwork
from dwellsim.space import Plan
from dwellsim.space.site import Spot
from dwellsim.world.device_figures import battery_columns, traffic_columns


def device_rows(network: RadioNetwork, plan: Plan, end: int) -> Rows:
    radios, recorder = network.checked.radios, network.packet_recorder
    spots = [radio.spot for radio in radios]
    columns: dict[str, Any] = {
        "device": labels([radio.name for radio in radios]),
        "group_name": labels([radio.group for radio in radios]),
        "type": labels([radio.spec.type for radio in radios]),
        "hub": np.array([radio.spec.hub for radio in radios]),
        "room": labels([spot and _room_at(plan, spot) for spot in spots]),
        "floor": np.array([spot.floor if spot else NEVER for spot in spots]),
        "x": np.array([spot.x if spot else np.nan for spot in spots], np.float64),
        "y": np.array([spot.y if spot else np.nan for spot in spots], np.float64),
        "gives_coverage": network.gives_coverage(end),
    }
    columns |= traffic_columns(recorder.counts["sent"], recorder.counts["arrived"], recorder.delays)
    return Rows("devices", columns | _batteries(network, end))


def _room_at(plan: Plan, spot: Spot) -> str | None:
    return plan.layout.room_name(int(plan.frame.under(*spot)))


def _batteries(network: RadioNetwork, end: int) -> dict[str, Any]:
    """A battery is in use from when its radio is installed until that last stops."""
    capacity = network.checked.setup.radios["battery"] / HOUR
    capacity[capacity == 0] = np.nan
    used = capacity * (1 - network.charge_left(network.reached))
    used[~network.ours] = np.nan  # an outside medium does not say what its radios draw
    stopped: dict[str, int] = {}
    for off in network.going_on(end):
        stopped[off.subject] = min(off.start, stopped.get(off.subject, end))
    in_use = [
        stopped.get(radio.name, network.reached) - radio.installed
        for radio in network.checked.radios
    ]
    return battery_columns(capacity, used, np.array(in_use))
