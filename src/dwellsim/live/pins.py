"""Checks a node's pins against those of the original ESP32 (ESP32-WROOM-32)."""

from dwellsim.core.errors import InputError, Problem, SourceLocation
from dwellsim.nodes.blueprints import Blueprint

# 1 and 3 are the console, and 6 to 11 the flash memory.
_OUTPUTS = {0, 2, 4, 5, *range(12, 20), 21, 22, 23, 25, 26, 27, 32, 33}
_INPUTS = _OUTPUTS | {34, 35, 36, 39}
_ANALOG = {32, 33, 34, 35, 36, 39}  # the second converter is out of use while Wi-Fi is on
_UARTS = 2


def check_pins(file: str, blueprint: Blueprint, required: bool) -> None:
    """Raise InputError for each wrong pin, and if pins are `required` for each missing one."""
    node, parts, faults = blueprint.data["name"], blueprint.data["parts"], []
    kinds = {name: kind for name, kind, *_ in blueprint.data["models"]}
    for model, pins in blueprint.pins.items():
        ours = blueprint.kinds[kinds[model]].__module__.startswith("dwellsim.devices.")
        needs = {
            "grove": [_ANALOG],
            "analog": [_ANALOG],
            "digital": [_INPUTS],
            "mhz19": [_OUTPUTS, _INPUTS],
        }.get(parts.get(model), [_OUTPUTS] if ours else [_INPUTS] * max(len(pins), 1))
        if not pins and required:
            faults.append(f"{node}.{model} needs a pin, one of: {_listed(needs[0])}.")
        faults += [
            f"{node}.{model} cannot use GPIO {pin} of an ESP32. It can use: {_listed(allowed)}."
            for pin, allowed in zip(pins, needs, strict=False)
            if pin not in allowed
        ]
    if list(parts.values()).count("mhz19") > _UARTS:
        faults.append(f"{node} needs more than the {_UARTS} free UARTs of an ESP32.")
    if faults:
        raise InputError(Problem(SourceLocation(file), fault) for fault in faults)


def _listed(pins: set[int]) -> str:
    return ", ".join(map(str, sorted(pins)))
