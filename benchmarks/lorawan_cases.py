"""The scenarios on which LoRaWAN is compared with pure ALOHA, and a battery's life by hand."""

#: Seconds on the air for a payload of 10 bytes, and of 16, by Semtech's formula.
AIR_S = {(7, 10): 0.061696, (12, 10): 1.482752, (7, 16): 0.066816, (12, 16): 1.646592}
_ALOHA = {"channels": 1, "capture": False}


def building_aloha(load, devices, periods):
    """Devices that together offer `load` frames in each frame's time."""
    every = devices * AIR_S[7, 10] / load
    send = {"every": f"{every:.6f}s", "size": 10}
    radios = {"gw": {"type": "lorawan", "hub": True, "at": [0, 0]}}
    for n in range(devices):
        at = [n % 20 + 1, n // 20]
        radios[f"d{n}"] = {"type": "lorawan", "at": at, "spreading_factor": 7, "send": send}
    return {"duration": f"{every * periods:.0f}s", "lorawan": _ALOHA, "radios": radios}


def fleet_aloha(load, things, periods):
    every = things * AIR_S[7, 16] / load
    sensor = {"period": f"{every:.6f}s", "failure": 0}
    meter = {"count": things, "movement": "still", "sensors": {"level": sensor}}
    fleet = {
        "spaces": {"town": {"latitude": 47, "longitude": 15}},
        "subspaces": {"site": {"count": 50, "radius": 100}},
        "things": {"meter": meter | {"radio": {"spreading_factor": 7}}},
        "lorawan": _ALOHA | {"gateways": {"gw": {}}},
    }
    return {"duration": f"{every * periods:.0f}s", "fleet": fleet}


def hand_battery_days(capacity_mah, factor, every_s, size=10):
    """44 mA while it sends, 11.2 mA for eight symbols in each window, and 1.5 µA asleep."""
    windows_s = 8 * (2**factor + 2**12) / 125_000
    mean_ma = (44 * AIR_S[factor, size] + 11.2 * windows_s) / every_s + 0.0015
    return capacity_mah / mean_ma / 24
