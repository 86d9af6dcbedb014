"""What gateways hear of the uplinks on the air, and when they can answer."""

from typing import Any

from dwellsim.compiled import inlined, inner
from dwellsim.lorawan.phy import CAPTURE_RATIOS, FACTORS, FASTEST, GATEWAY_NEEDS, SLOWEST
from dwellsim.lorawan.state import (
    COLLIDED,
    GATEWAY_BUSY,
    HEARD,
    NONE,
    TOO_WEAK,
    LorawanState,
    fade,
    fresh_key,
    is_on,
    spend_air_time,
)

#: Uplinks until a device gives up on a gateway: the standard's ADR_ACK_LIMIT and ADR_ACK_DELAY.
_PATIENCE = 64 + 32


@inlined
def adapted_factor(state: LorawanState, device: Any, time: int) -> int:
    """The fastest spreading factor that has the margin to spare at some gateway.

    A device goes on counting on a gateway that has stopped, until it has missed it long enough.
    """
    known = working = 0.0
    for nth in range(len(state.gateways)):
        gateway = state.radios[state.gateways[nth]]
        offered = device["power_mw"] * state.gains[nth] / gateway["least_mw"]
        if is_on(gateway, time):
            working = max(working, offered)
        if not gateway["off"] or gateway["off_since"]:  # it has worked at some time
            known = max(known, offered)
    device["missed"] = device["missed"] + 1 if working < known else 0
    factor, spare = FASTEST, known if device["missed"] <= _PATIENCE else working
    while factor < SLOWEST and spare < GATEWAY_NEEDS[factor - FASTEST] * state.settings.margin:
        factor += 1
    return factor


@inlined
def begin_uplink(state: LorawanState, number: int, time: int, end: int) -> None:
    """Put a frame on the air. It disturbs what gateways are receiving, and they may lock on."""
    device, counters = state.radios[number], state.counters[0]
    channel, factor, key = device["channel"], device["factor"] - FASTEST, fresh_key(device)
    device["frame"], device["fate"] = counters["on_air"], TOO_WEAK
    for nth in range(len(state.gateways)):
        power = device["power_mw"] * state.gains[nth] * fade(state.settings, key, nth)
        state.powers[device["frame"], nth] = power
        for place in range(state.receiving[nth]):
            other = state.receptions[nth, place]
            if other["channel"] == channel:
                other["energy"][factor] += power * (min(end, other["end"]) - time)
        gateway = state.radios[state.gateways[nth]]
        if power >= gateway["least_mw"] * GATEWAY_NEEDS[factor] and is_on(gateway, time):
            device["fate"] = GATEWAY_BUSY
            if gateway["ready_at"] <= time and state.receiving[nth] < state.receptions.shape[1]:
                _lock_on(state, nth, number, power, time, end)
    uplink = state.uplinks[device["frame"]]
    uplink["end"], uplink["device"] = end, number
    uplink["channel"], uplink["factor"] = channel, factor
    counters["on_air"] += 1
    counters["factors"][factor] += 1


@inlined
def _lock_on(state: LorawanState, nth: int, number: int, power: float, time: int, end: int) -> None:
    reception, channel = (
        state.receptions[nth, state.receiving[nth]],
        state.radios[number]["channel"],
    )
    state.receiving[nth] += 1
    reception["start"], reception["end"], reception["device"] = time, end, number
    reception["power_mw"], reception["gain"] = power, state.gains[nth]
    reception["channel"], reception["cut_off"] = channel, False
    for factor in range(FACTORS):
        reception["energy"][factor] = 0.0
    for frame in range(state.counters[0]["on_air"]):
        other = state.uplinks[frame]
        if other["channel"] == channel:
            overlap = min(end, other["end"]) - time
            reception["energy"][other["factor"]] += state.powers[frame, nth] * overlap


@inlined
def end_uplink(state: LorawanState, number: int, time: int) -> float:
    """Take a frame off the air. Returns its milliwatts at the best gateway that got it, or 0.

    That gateway's place in the list becomes the device's `hub`.
    """
    device, counters, strongest = state.radios[number], state.counters[0], 0.0
    device["hub"] = NONE
    for nth in range(len(state.gateways)):
        for place in range(state.receiving[nth]):
            reception = state.receptions[nth, place]
            if reception["device"] != number:
                continue
            if not reception["cut_off"] and is_on(state.radios[state.gateways[nth]], time):
                survives = _survives(reception, device["factor"] - FASTEST, state.settings.capture)
                device["fate"] = max(device["fate"], HEARD if survives else COLLIDED)
                if survives and reception["power_mw"] > strongest:
                    strongest = reception["power_mw"]
                    device["hub"], device["gain"] = nth, reception["gain"]
            state.receiving[nth] -= 1
            state.receptions[nth, place] = state.receptions[nth, state.receiving[nth]]
            break
    counters["fates"][device["fate"]] += 1
    counters["on_air"] -= 1
    freed, last = device["frame"], counters["on_air"]
    state.uplinks[freed] = state.uplinks[last]
    state.radios[state.uplinks[freed]["device"]]["frame"] = freed
    for nth in range(len(state.gateways)):
        state.powers[freed, nth] = state.powers[last, nth]
    return strongest


@inner
def _survives(reception: Any, factor: int, capture: bool) -> bool:
    if not capture:
        return bool(reception["energy"][factor] == 0)
    own = reception["power_mw"] * (reception["end"] - reception["start"])
    survives = True
    for other in range(FACTORS):
        survives &= own >= reception["energy"][other] * CAPTURE_RATIOS[factor, other]
    return survives


@inlined
def send_downlink(state: LorawanState, nth: int, band: int, time: int, lasts: int) -> bool:
    """Returns whether the gateway could send. It receives nothing meanwhile."""
    gateway = state.radios[state.gateways[nth]]
    if not is_on(gateway, time) or max(gateway["ready_at"], gateway["free_at"][band]) > time:
        return False
    spend_air_time(state.settings, gateway, band, time, lasts)
    for place in range(state.receiving[nth]):
        reception = state.receptions[nth, place]
        reception["cut_off"] |= reception["end"] > time
    state.counters[0]["downlinks"] += 1
    return True
