"""Thread and Zigbee: the meshes on IEEE 802.15.4."""

import math
from dataclasses import replace

from dwellsim.core.units import MILLISECOND, SECOND
from dwellsim.messages.radio import IEEE_802_15_4_TYPE
from dwellsim.radio.standards.ieee_802_15_4 import Ieee802154Standard
from dwellsim.radio.standards.mesh_rules import MeshRules

_NO_LIMIT = 100_000


class ThreadStandard(Ieee802154Standard):
    """Thread, with the constants of OpenThread (link_quality.hpp, mle_constants.hpp, mac.h)."""

    name, title, protocol_type = "thread", "Thread", IEEE_802_15_4_TYPE
    hub_noun, hub_stem = "border router", "border_router"

    access = replace(Ieee802154Standard.access, tries=16, failures_to_disconnect=4)
    # Beyond 802.15.4's own: 10 bytes of security, 5 of mesh header, and 10 of IPv6 and UDP.
    payload_bytes, header_bytes = 91, 42
    mesh = MeshRules(
        link_costs={1: 20, 2: 10, 4: 2},
        most_cost=15,
        most_parent_cost=4,
        most_hops=16,
        usual_routers=16,
        most_routers=32,
        most_children=32,  # as many ports set it; OpenThread's own default is 10
        timeout_us=100 * SECOND,
        rejoin_us=32 * SECOND,  # the longest time between two advertisements
        search_us=750 * MILLISECOND,
        poll_us=30 * SECOND,  # assumed: products choose their own
        poll_bytes=28,
        hold_us=240 * SECOND,
    )


def _zigbee_margin_db(cost: int) -> float:
    """The margin from which round(1 / p**4) is at most `cost`.

    With Rayleigh fading, a frame arrives with the chance p = exp(-1 / margin).
    """
    return -10 * math.log10(math.log(cost + 0.5) / 4)


class ZigbeeStandard(Ieee802154Standard):
    """Zigbee PRO, in which each coordinator has a network of its own."""

    name, title, protocol_type = "zigbee", "Zigbee", IEEE_802_15_4_TYPE

    # Beyond 802.15.4's own: 8 bytes of network header, 18 of security, and 8 of APS header.
    payload_bytes, header_bytes = 82, 51
    mesh = MeshRules(
        link_costs={cost: _zigbee_margin_db(cost) for cost in range(1, 7)} | {7: 0},
        most_cost=254,
        most_parent_cost=3,
        most_hops=30,  # twice the greatest depth
        usual_routers=_NO_LIMIT,
        most_routers=_NO_LIMIT,
        most_children=20,  # as in Z-Stack
        keeps_to_hub=True,
        timeout_us=45 * SECOND,  # three link status messages
        rejoin_us=15 * SECOND,  # one
        search_us=500 * MILLISECOND,
        poll_us=7_500 * MILLISECOND,
        poll_bytes=18,
        hold_us=7_680 * MILLISECOND,  # macTransactionPersistenceTime
    )
