"""The seven kinds of sensor that Linac has, under its class and property names."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from pydantic import Field

from dwellsim.core.units import MINUTE
from dwellsim.sensors.kinds import (
    ActiveSensor,
    Draw,
    PassiveSensor,
    PeriodicSensor,
    Properties,
    State,
    Values,
)
from dwellsim.sensors.views import Pulses, Samples
from dwellsim.space.furniture import FURNITURE


class PresenceSensor(PassiveSensor):
    """A sensor that says that someone is there."""

    properties: ClassVar[Properties] = {"triggered": "always 1"}

    def read(self, pulses: Pulses) -> Values:
        return {"triggered": 1}


class ProximitySensor(PassiveSensor):
    """A sensor that says how near someone is."""

    properties: ClassVar[Properties] = {
        "triggered": "always 1",
        "proximity": "distance in tiles to the centre of its physical area",
    }

    def read(self, pulses: Pulses) -> Values:
        return {"triggered": 1, "proximity": (pulses.distance_m / pulses.frame.tile_m).round(12)}


class FloorSensor(PassiveSensor):
    """A sensor that says where someone stands."""

    properties: ClassVar[Properties] = {"pressurePosition": "the tile, as JSON"}

    def read(self, pulses: Pulses) -> Values:
        return {"pressurePosition": pulses.tile_json()}


class FloorSensorGlobal(PeriodicSensor):
    """A sensor that says where everyone stands. It needs no place."""

    properties: ClassVar[Properties] = {"pressurePositions": "the tiles, as a JSON list"}

    def read(self, samples: Samples) -> Values:
        return {"pressurePositions": samples.tiles_json()}


class Television(ActiveSensor):
    """A television. It starts off, on channel 1, at volume 5. While off, it obeys only ON."""

    properties: ClassVar[Properties] = {
        "power": "ON or OFF",
        "channel": "1 to 4",
        "volume": "0 to 10",
    }
    commands: ClassVar[Sequence[str]] = (
        *("ON", "OFF", "VOLUME_UP", "VOLUME_DOWN"),
        *("CHANNEL1", "CHANNEL2", "CHANNEL3", "CHANNEL4"),
    )
    device_class: ClassVar[str | None] = "power"
    glyph: ClassVar[str | None] = "TV"

    def initial_state(self) -> State:
        return {"power": "OFF", "channel": 1, "volume": 5}

    def obey(self, state: State, command: str, seconds: float) -> None:
        if command in ("ON", "OFF"):
            state["power"] = command
        elif state["power"] == "OFF":
            return
        elif command == "VOLUME_UP":
            state["volume"] = min(state["volume"] + 1, 10)
        elif command == "VOLUME_DOWN":
            state["volume"] = max(state["volume"] - 1, 0)
        else:
            state["channel"] = int(command[-1])

    def draws(self) -> Mapping[str, Draw]:
        return {"ON": Draw(power=FURNITURE["tv"].power), "OFF": Draw()}


class Faucet(ActiveSensor):
    """A tap with a meter."""

    properties: ClassVar[Properties] = {
        "water_output": "litres a second now",
        "consumed_water": "litres since the start",
    }
    commands: ClassVar[Sequence[str]] = ("TURN_ON", "TURN_OFF")

    flow: float = Field(0.06, gt=0, le=1e6, description="Litres a second while it is on.")

    def initial_state(self) -> State:
        return {"water_output": 0.0, "consumed_water": 0.0, "on_since": 0.0}

    def obey(self, state: State, command: str, seconds: float) -> None:
        if command == "TURN_ON" and not state["water_output"]:
            state.update(water_output=self.flow, on_since=seconds)
        elif command == "TURN_OFF" and state["water_output"]:
            consumed = state["consumed_water"] + self.flow * (seconds - state["on_since"])
            state.update(water_output=0.0, consumed_water=round(consumed, 9))

    def draws(self) -> Mapping[str, Draw]:
        return {"TURN_ON": Draw(water=60 * self.flow), "TURN_OFF": Draw()}


class Toilet(ActiveSensor):
    """A cistern with a meter."""

    properties: ClassVar[Properties] = {
        "flush_amount": "litres in this flush",
        "consumed_water": "litres since the start",
    }
    commands: ClassVar[Sequence[str]] = ("FLUSH",)

    flush: float = Field(3.3, ge=0.001, le=1e6, description="Litres in each flush.")

    def initial_state(self) -> State:
        return {"flush_amount": self.flush, "consumed_water": 0.0}

    def obey(self, state: State, command: str, seconds: float) -> None:
        state["consumed_water"] = round(state["consumed_water"] + self.flush, 9)

    def draws(self) -> Mapping[str, Draw]:
        refill = FURNITURE["toilet"].water
        return {"FLUSH": Draw(water=refill, lasts=round(self.flush / refill * MINUTE))}
