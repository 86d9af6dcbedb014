"""The process of one run. It makes frames, and is steered and edited, as the server asks."""

from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import Any

from dwellsim.core.errors import DwellsimError, InputError, RunError
from dwellsim.core.specs import parse_duration
from dwellsim.engine.links import recorded_inputs
from dwellsim.engine.running import ExpectationError, Interrupted, run
from dwellsim.live.link import Mqtt
from dwellsim.runs import open_run
from dwellsim.scenario import Scenario, load
from dwellsim.server.channel import BROKE_OFF, ORDER, WorkerChannel
from dwellsim.server.orders import RunControl, RunOrder
from dwellsim.server.so_far import NotingSteering
from dwellsim.server.views.live_frames import LiveFrames


class RunWorker:
    def __init__(self) -> None:
        self.channel, self.camera, self.started = WorkerChannel(), LiveFrames(), False

    def work(self, line: str) -> None:
        order = RunOrder.model_validate_json(line)
        try:
            self.steering = NotingSteering(order.speed, order.paused, self.camera)
            self.steering.call(self._begun)
            self.channel.obey(self._start)
            link = None if order.mqtt is None else Mqtt(order.mqtt, max_rate=order.max_rate)
            scenario, inputs = _loaded(order)
            given = order.model_dump(include={"seed", "duration", "cosim"})
            run(scenario, **given, link=link, inputs=inputs, steering=self.steering)
        except (ExpectationError, Interrupted):
            pass  # run.json says so
        except DwellsimError as error:
            self.channel.say(BROKE_OFF if self.started else ORDER, error)

    def _begun(self) -> None:
        assert self.steering.folder is not None
        self.started = True
        self.channel.say(ORDER, self.steering.folder.name)

    def _start(self, kind: str, body: Any) -> Future[Any]:
        steering = self.steering
        if kind == "frame":
            return steering.call(lambda: self.camera.frame() | self._state())
        if kind == "edit":
            return steering.edit(body)
        control = RunControl.model_validate(body)
        if "speed" in control.model_fields_set:
            steering.set_speed(control.speed)
        if control.do == "step":
            try:
                return steering.step(parse_duration(control.length))
            except ValueError as error:
                raise InputError.at("length", str(error)) from None
        if control.do:
            getattr(steering, control.do)()
        return steering.call(lambda: steering.now)

    def _state(self) -> dict[str, Any]:
        return {"live": {"paused": self.steering.paused, "speed": self.steering.speed}}


def _loaded(order: RunOrder) -> tuple[Scenario, Path | None]:
    """With the run whose inputs are fed in again, if any."""
    options = order.model_dump(include={"script", "settings", "plugins", "duration"})
    scenario = load(order.scenario, **options)
    if not order.repeats:
        return scenario, None
    earlier = open_run(order.scenario)
    if not order.settings:  # a run's own scenario has its parameters filled in
        scenario = replace(scenario, parameters=earlier.info["parameters"])
    try:
        recorded_inputs(earlier)
    except RunError:
        return scenario, None
    return scenario, earlier.path


if __name__ == "__main__":
    worker = RunWorker()
    worker.channel.serve(worker.work)
