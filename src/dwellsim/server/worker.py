"""The process of one run. It reads an Order and then requests, a line of JSON each, and answers.

An answer is a line too: the request's number, `ok` or `no`, and JSON. The order is number 0, and
the reason why a run that had started broke off goes under -1.
"""

import json
import os
import signal
import sys
import threading
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from dwellsim.errors import DwellsimError, InputError, RunError
from dwellsim.live.link import Mqtt
from dwellsim.runs import open_run
from dwellsim.runs.links import recorded_inputs
from dwellsim.runs.running import ExpectationError, Interrupted, run
from dwellsim.runs.steering import Steering
from dwellsim.scenario import Scenario, load
from dwellsim.server.orders import Control, Order
from dwellsim.server.refusals import refusal_of
from dwellsim.specs import parse_duration
from dwellsim.views.camera import Camera


class Worker:
    def __init__(self) -> None:
        # Whatever a plug-in prints must not come between the answers.
        self.answers, self.lock = os.fdopen(os.dup(1), "w", encoding="utf-8"), threading.Lock()
        os.dup2(2, 1)
        self.camera, self.started = Camera(), False

    def work(self, order: Order) -> None:
        try:
            self.steering = Steering(order.speed, order.paused, self.camera)
            self.steering.call(self._begun)
            threading.Thread(target=self._obey, daemon=True).start()
            link = None if order.mqtt is None else Mqtt(order.mqtt)
            scenario, inputs = _loaded(order)
            given = order.model_dump(include={"seed", "duration", "cosim"})
            run(scenario, **given, link=link, inputs=inputs, steering=self.steering)
        except (ExpectationError, Interrupted):
            pass  # run.json says so
        except DwellsimError as error:
            self._say(-1 if self.started else 0, "no", refusal_of(error).model_dump())

    def _begun(self) -> None:
        assert self.steering.folder is not None
        self.started = True
        self._say(0, "ok", self.steering.folder.name)

    def _obey(self) -> None:
        for line in sys.stdin:
            number, kind, body = json.loads(line)
            try:
                self._start(kind, body).add_done_callback(lambda done, n=number: self._end(n, done))  # type: ignore[misc]
            except DwellsimError as error:
                self._say(number, "no", refusal_of(error).model_dump())
        os.kill(os.getpid(), signal.SIGTERM)  # the server is gone; this keeps the rows so far

    def _start(self, kind: str, body: Any) -> Future[Any]:
        steering = self.steering
        if kind == "frame":
            return steering.call(lambda: self.camera.frame() | self._state())
        if kind == "going on":
            return steering.call(lambda: self.camera.going_on(body))
        if kind == "edit":
            return steering.edit(body)
        control = Control.model_validate(body)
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

    def _end(self, number: int, done: Future[Any]) -> None:
        if (error := done.exception()) is None:
            self._say(number, "ok", done.result())
        else:
            known = error if isinstance(error, DwellsimError) else RunError(repr(error))
            self._say(number, "no", refusal_of(known).model_dump())

    def _say(self, number: int, verdict: str, body: object) -> None:
        with self.lock:
            print(
                number,
                verdict,
                to_json(body, inf_nan_mode="null").decode(),
                file=self.answers,
                flush=True,
            )


def _loaded(order: Order) -> tuple[Scenario, Path | None]:
    """With the run whose inputs are fed in again, if any."""
    scenario = load(order.scenario, **order.model_dump(include={"script", "settings", "plugins"}))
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
    worker = Worker()
    if line := sys.stdin.readline():
        worker.work(Order.model_validate_json(line))
    sys.stderr.flush()
    os._exit(0)  # the thread that waits for requests would hold up an ordinary exit
