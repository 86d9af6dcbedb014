"""Makes a scenario a simulator for mosaik, which then keeps the clock."""

from collections.abc import Iterable, Mapping
from typing import Any

from dwellsim.cosim.outside import Outside
from dwellsim.devices.values import encode
from dwellsim.devs import SECOND, Simulator
from dwellsim.errors import InputError
from dwellsim.extras import require
from dwellsim.messages import Command, Reading
from dwellsim.messages.home import Notice, Signal
from dwellsim.messages.mqtt import Publish
from dwellsim.runs.driver import Course, Driver
from dwellsim.runs.record import building_entities, opening_record
from dwellsim.runs.running import begin_folder
from dwellsim.runs.writing import Writer
from dwellsim.scenario import World, load
from dwellsim.specs.base import check_name

require("mosaik", __name__)
import mosaik_api_v3  # noqa: E402

_SETTINGS = ["scenario", "seed", "settings", "plugins", "out"]
_META: Any = {
    "type": "time-based",
    "models": {
        "Scenario": {"public": True, "params": _SETTINGS, "attrs": ["readings", "notice"]},
        "Sensor": {"public": False, "params": [], "attrs": ["value", "readings", "command"]},
        "Actuator": {"public": False, "params": [], "attrs": ["state", "command"]},
    },
}
_WHOLE = "scenario"


class Dwellsim(mosaik_api_v3.Simulator):
    """It holds one Scenario, whose children are `sensor/NAME` and `actuator/NAME`.

    A step takes its inputs at its start, and its outputs tell of all that happens during it.
    """

    def __init__(self) -> None:
        super().__init__(_META)  # type: ignore[no-untyped-call]
        self.driver: Driver | None = None
        self.end = 1
        self.readings: list[dict[str, Any]] = []
        self.latest: dict[str, object] = {}
        #: What each input last said, since mosaik repeats it at every step.
        self.said: dict[tuple[str, str], object] = {}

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
        if num != 1 or self.driver:
            raise InputError.at("mosaik", "a dwellsim simulator holds one Scenario. Start another.")
        self.scenario = loaded = load(scenario, settings=settings, plugins=plugins)
        if any(isinstance(each, Outside) for each in loaded.spec.simulators.values()):
            raise InputError.at(
                loaded.file, "take out its outside simulators, and let mosaik run them."
            )
        seed = loaded.spec.seed if seed is None else seed
        self.world = world = World(loaded, seed, list(loaded.spec.sensors), open=True)
        assert world.network is not None
        self.simulator = Simulator(world)
        self.simulator.listen(world.delivered, self._note_reading)
        self.simulator.listen(world.network.states, self._note_state)
        for name, sensed in loaded.premises.site.sensed.items():
            self.latest[f"sensor/{name}"] = next(iter(sensed.properties.values()))
        for name in loaded.equipment.actuators:
            self.latest[f"actuator/{name}"] = world.network.switchboard.state.get(name)
        record = opening_record(loaded, seed)
        writer = Writer(begin_folder(loaded, record, None, out), loaded.spec.start)
        for rows in building_entities(loaded):
            writer.add(rows)
        self.driver = Driver(self.simulator, world, writer, record, Course(2**62))
        children = [{"eid": eid, "type": eid.partition("/")[0].title()} for eid in self.latest]
        return [{"eid": _WHOLE, "type": model, "children": children}]

    def step(self, time: int, inputs: Any, max_advance: int) -> int:
        assert self.driver is not None
        self.readings, self.end = [], round(max_advance * self.tick)
        for eid, attributes in inputs.items():
            for source, value in (pair for said in attributes.values() for pair in said.items()):
                if value is not None and value != self.said.get((eid, source)):
                    self._obey(eid, encode(value))
                self.said[eid, source] = value
        self.driver.advance(min(round((time + self.step_size) * self.tick), self.end))
        return time + self.step_size

    def get_data(self, outputs: Any) -> Any:
        def answer(eid: str, attribute: str) -> object:
            if attribute != "readings":
                return self.latest.get(eid)
            return [r for r in self.readings if eid in (_WHOLE, f"sensor/{r['sensor']}")]

        return {eid: {a: answer(eid, a) for a in wanted} for eid, wanted in outputs.items()}

    def finalize(self) -> None:
        if self.driver:
            self.driver.close(None if self.simulator.now >= self.end else "mosaik stopped early")

    def _obey(self, eid: str, text: str) -> None:
        (family, _, name), world = eid.partition("/"), self.world
        assert world.network is not None
        if family == _WHOLE:
            self.simulator.inject(world.notices, Notice(check_name(text)))
        elif family == "sensor":
            self.simulator.inject(world.commands, Command(name, text, None))
        else:
            topic = self.scenario.equipment.topics.command(name)
            # The actuators subscribe in the first instant.
            at = None if self.simulator.now else 1
            self.simulator.inject(world.network.inbound, Publish(topic, text, False), at)

    def _note_reading(self, _: int, reading: Reading) -> None:
        times = {"time": reading.time / SECOND, "reported": reading.reported / SECOND}
        self.readings.append(reading._asdict() | times)
        self.latest[f"sensor/{reading.sensor}"] = next(iter(reading.values.values()))

    def _note_state(self, _: int, state: Signal) -> None:
        self.latest[f"actuator/{state.name}"] = state.value
