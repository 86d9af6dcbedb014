"""The smoke detector."""

from collections.abc import Sequence
from typing import ClassVar

from dwellsim.sensors.kinds import ActiveSensor, Properties, State


class SmokeSensor(ActiveSensor):
    """A sensor that raises the alarm when the smoke of a `fire` reaches it.

    With `room`, it hangs in the middle of that room.
    """

    handled: ClassVar[bool] = False
    properties: ClassVar[Properties] = {"smoke": "ALARM or CLEAR"}
    commands: ClassVar[Sequence[str]] = ("SMOKE", "RESET")
    device_class: ClassVar[str | None] = "smoke"
    attaches: ClassVar[bool] = False

    def initial_state(self) -> State:
        return {"smoke": "CLEAR"}

    def obey(self, state: State, command: str, seconds: float) -> None:
        state["smoke"] = "ALARM" if command == "SMOKE" else "CLEAR"
