"""A scenario as a Gymnasium environment. Importing this module registers `dwellsim/Home-v0`."""

from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.errors import InputError, RunError, at_option, unknown
from dwellsim.core.extras import require
from dwellsim.core.specs import parse_duration
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.units import DAY, HOUR, SECOND
from dwellsim.core.values import as_number
from dwellsim.engine.arguments import length_of
from dwellsim.engine.live_run import Interfaces, LiveRun
from dwellsim.scenario import load

require("gymnasium", "dwellsim.live.environment")

import gymnasium  # noqa: E402

Vector = NDArray[np.float32]
#: The name that stands for the local time of day, from 0 to 1.
TIME_OF_DAY = "time_of_day"
_LARGEST = 1e9


class HomeEnv(gymnasium.Env[Vector, Vector]):
    """A Gymnasium environment in which each episode is a run, and each step lasts `step`.

    An observation has a number for each name in `observe`. An action has a number from 0 to 1 for
    each actuator in `control`. `reward` is called with the LiveRun after each step. The other
    arguments are those of `dwellsim.load`. Nothing is written to the disk.
    """

    live: LiveRun

    def __init__(
        self,
        scenario: Any,
        observe: Sequence[str],
        control: Sequence[str],
        reward: Callable[[LiveRun], float],
        step: str | timedelta = "1min",
        duration: str | timedelta | None = None,
        settings: Mapping[str, object] | None = None,
        **loading: Any,
    ) -> None:
        self.scenario = load(scenario, settings=settings, duration=duration, **loading)
        self.length = length_of(self.scenario, duration)
        self.observe, self.control = _names("observe", observe), _names("control", control)
        self.reward, self.step_length = reward, step
        with at_option("step"):
            if not parse_duration(step):
                raise ValueError("give a duration above 0, such as 1min.")
        actuators = self.scenario.nodes.actuators
        for name in self.control:
            if name not in actuators:
                raise InputError.at("control", unknown("actuator", name, actuators))
        self._start(self.scenario.spec.seed)
        is_state = [name == TIME_OF_DAY or self._is_state(name) for name in self.observe]
        low, high = np.where(is_state, [[0], [1]], [[-_LARGEST], [_LARGEST]]).astype(np.float32)
        self._limits = low, high
        self.observation_space = gymnasium.spaces.Box(low, high)
        self.action_space = gymnasium.spaces.Box(0, 1, (len(self.control),), np.float32)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Vector, dict[str, Any]]:
        """Start a run with this seed, or else with the next of the environment's own seeds."""
        super().reset(seed=seed)
        self._start(int(self.np_random.integers(2**63)) if seed is None else seed)
        return self._observation(), self._info()

    def step(self, action: Vector) -> tuple[Vector, float, bool, bool, dict[str, Any]]:
        """An episode is truncated at the run's duration, and terminated by any other end."""
        live, shares = self.live, np.asarray(action, float)
        if live.ended:
            raise RunError("This episode has ended. Call reset().")
        if shares.shape != (len(self.control),) or np.isnan(shares).any():
            raise InputError.at("action", f"give a number for each of {', '.join(self.control)}.")
        for name, share in zip(self.control, shares.clip(0, 1).tolist(), strict=True):
            actuator = self.scenario.nodes.actuators[name]
            least, most = actuator.scale
            if live.now >= actuator.installed:
                live.set(
                    name, share >= 0.5 if actuator.switched else least + share * (most - least)
                )
        live.advance(self.step_length)
        truncated = live.ended and live.ended_by == "duration"
        reward = float(self.reward(live))
        return self._observation(), reward, live.ended and not truncated, truncated, self._info()

    def _start(self, seed: int) -> None:
        """A gauge has no value before its first reading, so up to an hour may pass here."""
        live = self.live = LiveRun(self.scenario, seed, self.length, Interfaces(open=True))
        latest = min(HOUR, (self.length or DAY) // 2)
        while live.now < latest and not live.ended and None in map(self._value, self.observe):
            live.advance(timedelta(microseconds=max(SECOND, live.now // 10)))

    def _value(self, name: str) -> object:
        if name == TIME_OF_DAY:
            return Calendar(self.scenario.spec.start).clock(self.live.reached) / DAY
        return self.live.value(name)

    def _is_state(self, name: str) -> bool:
        if not isinstance(value := self._value(name), str):
            return False
        if as_number(value) is None:
            raise InputError.at("observe", f"the values of {name} are neither numbers nor states.")
        return True

    def _observation(self) -> Vector:
        numbers = [as_number(self._value(name)) or 0 for name in self.observe]
        return np.array(numbers, np.float32).clip(*self._limits)

    def _info(self) -> dict[str, Any]:
        return {"time": self.live.time.isoformat(), "seed": self.live.seed}


def _names(option: str, given: Sequence[str]) -> list[str]:
    if not (names := [given] if isinstance(given, str) else list(given)):
        raise InputError.at(option, "give at least one name.")
    return names


gymnasium.register("dwellsim/Home-v0", f"{__name__}:HomeEnv")
