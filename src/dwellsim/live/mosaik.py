"""Makes a scenario a simulator for mosaik, which then keeps the clock."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any

from dwellsim.core.errors import InputError
from dwellsim.core.extras import require
from dwellsim.core.specs import LONGEST, format_duration
from dwellsim.core.specs.base import check_name
from dwellsim.core.textfiles import read_text
from dwellsim.core.values import encode
from dwellsim.devs import SECOND
from dwellsim.engine.live_run import Interfaces, LiveRun
from dwellsim.live.mosaik_inputs import InputFilter, InputKey
from dwellsim.messages import Command, Reading, topics
from dwellsim.messages.home import Notice, Signal
from dwellsim.messages.mqtt import Publish
from dwellsim.nodes.layer import NodesLayer
from dwellsim.scenario import Scenario
from dwellsim.scenario.finding import find_scenario, is_stored
from dwellsim.scenario.loading import load_draft
from dwellsim.simulators.outside.model import Outside
from dwellsim.world.ending import UNTIL_EVENT

require("mosaik", __name__)
import mosaik_api_v3  # noqa: E402

_SETTINGS = ["scenario", "seed", "settings", "plugins", "out"]
_WHOLE = "scenario"
#: The input on which every value acts, whatever its source is taken for.
_EVENT = "event"


def _model(outputs: list[str], trigger: str, **more: object) -> dict[str, object]:
    inputs = [trigger, _EVENT]
    model = {"public": False, "params": [], "attrs": [*outputs, *inputs], "trigger": inputs}
    return model | {"non-persistent": [each for each in outputs if each == "readings"]} | more


# Hybrid, since mosaik keeps only the last of the events between a time-based simulator's steps.
_META: Any = {
    "type": "hybrid",
    "models": {
        "Scenario": _model(["readings"], "notice", public=True, params=_SETTINGS),
        "Sensor": _model(["value", "readings"], "command"),
        "Actuator": _model(["state"], "command"),
    },
}


class Dwellsim(mosaik_api_v3.Simulator):
    """A mosaik simulator of one Scenario, whose children are `sensor/NAME` and `actuator/NAME`.

    A step runs up to the next multiple of `step_size`, or to the next time at which an input can
    come, so that each input acts at its own time. `readings` go out only at those multiples.
    """

    def __init__(self) -> None:
        super().__init__(_META)  # type: ignore[no-untyped-call]
        self.live: LiveRun | None = None
        #: The latest step's time and `max_advance`, and the next multiple of `step_size`.
        self.time, self.horizon, self.next_regular = -1, 1, 0
        self.is_repeat = False
        #: The readings that the latest step gives, if it is a regular one; and those since.
        self.readings: list[dict[str, Any]] | None = None
        self.fresh: list[dict[str, Any]] = []
        self.latest: dict[str, object] = {}
        self.inputs = InputFilter()
        self.handled_error = sys.exc_info()[1]

    def init(self, sid: str, time_resolution: float = 1.0, step_size: int = 1) -> Any:  # type: ignore[override]
        self.tick, self.step_size = time_resolution * SECOND, step_size
        return self.meta

    def create(  # type: ignore[override]
        self,
        num: int,
        model: str,
        scenario: str,
        seed: int | None = None,
        settings: Mapping[str, object] | None = None,
        plugins: Iterable[str] = (),
        out: str | None = None,
    ) -> list[Any]:
        if num != 1 or self.live:
            raise InputError.at("mosaik", "a dwellsim simulator holds one Scenario. Start another.")
        loaded = _load(scenario, settings, plugins)
        if any(isinstance(each, Outside) for each in loaded.spec.simulators.values()):
            raise InputError.at(
                loaded.file, "take out its outside simulators, and let mosaik run them."
            )
        seed = loaded.spec.seed if seed is None else seed
        self.live = live = LiveRun(loaded, seed, LONGEST, Interfaces(live_readings=True, open=True))
        world = live.world
        network = world.models(NodesLayer)
        assert network is not None
        world.listen(topics.DELIVERED, self._note_reading, world.site.sensed)
        world.listen(topics.ACTUATOR_STATES, self._note_state)
        for name, sensed in loaded.site.sensed.items():
            self.latest[f"sensor/{name}"] = next(iter(sensed.properties.values()))
        for name in loaded.nodes.actuators:
            self.latest[f"actuator/{name}"] = network.actuator_controller.state.get(name)
        live.record_to(out, threaded=True)
        children = [{"eid": eid, "type": eid.partition("/")[0].title()} for eid in self.latest]
        return [{"eid": _WHOLE, "type": model, "children": children}]

    def step(self, time: int, inputs: Any, max_advance: int) -> int:
        assert self.live is not None
        self.live.run_until(round(time * self.tick))
        given: dict[InputKey, object] = {}
        events: list[tuple[str, object]] = []
        for eid, attributes in inputs.items():
            for attribute, by_source in attributes.items():
                if attribute == _EVENT:
                    events += [(eid, value) for value in by_source.values()]
                else:
                    given |= {(eid, source): value for source, value in by_source.items()}
        for eid, value in self.inputs.acting(given) + events:
            if value is not None:
                _send_input(self.live, eid, encode(value))
        is_regular = time >= self.next_regular
        self.next_regular += self.step_size * is_regular
        following = min(self.next_regular, max(max_advance, time) + 1)
        if time == 0 and given:
            following = 1  # which shows whether those inputs were events
        # `max_advance` is the last tick before an input can come, or else the end of the run. One
        # that has just moved up to the next regular step is taken for the first.
        in_step = max_advance + 1 == self.next_regular and max_advance != self.horizon
        goal = following if in_step else min(following, max(max_advance, time + 1))
        self.live.run_until(round(goal * self.tick))
        self.readings, self.fresh = (self.fresh, []) if is_regular else (None, self.fresh)
        self.is_repeat, self.time, self.horizon = time == self.time, time, max_advance
        return following

    def get_data(self, outputs: Any) -> Any:
        def answer(eid: str, attribute: str) -> object:
            if attribute != "readings":
                return self.latest.get(eid)
            return [r for r in self.readings or () if eid in (_WHOLE, f"sensor/{r['sensor']}")]

        data = {
            eid: {a: answer(eid, a) for a in wanted if a != "readings" or self.readings is not None}
            for eid, wanted in outputs.items()
        }
        # In a loop of weak connections, outputs for the same time would go round for ever.
        return data | {"time": self.next_regular if self.is_repeat else self.time}

    def finalize(self) -> None:
        if (live := self.live) and not live.failed:
            # mosaik does not say why it stops, but an error or Ctrl-C is still on its way up.
            failed = sys.exc_info()[1] not in (None, self.handled_error)
            if not live.ended and (failed or live.now < round(self.horizon * self.tick)):
                live.abandon("mosaik stopped early")
            else:
                live.end("duration")
                live.close()

    def _note_reading(self, _: int, reading: Reading) -> None:
        times = {"time": reading.time / SECOND, "reported": reading.reported / SECOND}
        self.fresh.append(reading._asdict() | times)
        self.latest[f"sensor/{reading.sensor}"] = next(iter(reading.values.values()))

    def _note_state(self, _: int, state: Signal) -> None:
        self.latest[f"actuator/{state.name}"] = state.value


def _send_input(live: LiveRun, eid: str, text: str) -> None:
    family, _, name = eid.partition("/")
    if family == _WHOLE:
        live.world.inject(topics.NOTICES_SENT, Notice(check_name(text)))
    elif family == "sensor":
        live.world.inject(topics.COMMANDS, Command(name, text, None))
    else:
        live.send(Publish(live.scenario.nodes.topics.command(name), text, False))


def _load(scenario: str, settings: Mapping[str, object] | None, plugins: Iterable[str]) -> Scenario:
    """Load it without checking its end: mosaik sets the length, and can send any notice."""
    file, longest = find_scenario(scenario), format_duration(LONGEST)
    text = read_text(file)
    loaded, problems = load_draft(
        file, text, None, settings, plugins, duration=longest, strict=False
    )
    for where, problem in () if is_stored(file) else loaded.impossible:
        if where != UNTIL_EVENT:
            problems.add(*problem)
    problems.raise_any()
    return loaded
