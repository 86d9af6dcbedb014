"""Checks a scenario's nodes, actuators and expectations against its building."""

from collections.abc import Mapping
from pathlib import Path

from dwellsim.core.errors import InputError, KeyPath, Problems
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.specs.episodes import offset_of
from dwellsim.core.textfiles import read_text
from dwellsim.messages.home import SensorInfo
from dwellsim.nodes.blueprints import NodeContext, draw_up
from dwellsim.nodes.expectations import resolve
from dwellsim.nodes.network import CheckedNodes
from dwellsim.nodes.recordings import Recording, Series
from dwellsim.scenario.named_files import find_beside
from dwellsim.scenario.spec import ScenarioSpec
from dwellsim.space import Plan
from dwellsim.space.actuators import list_actuators


class ScenarioFiles:
    """Reads the files that a scenario names, each once."""

    def __init__(self, folder: Path, calendar: Calendar, problems: Problems) -> None:
        self.folder, self.calendar, self.problems = folder, calendar, problems
        #: By the name that the scenario gives.
        self.texts: dict[str, str] = {}
        self._files: dict[str, Recording] = {}
        self._series: dict[tuple[str, str | None, bool], Series | None] = {}

    def text(self, given: str, path: KeyPath) -> tuple[str, str] | None:
        """With the file's name."""
        file = find_beside(self.folder, given, path, self.problems)
        if file and given not in self.texts:
            self.texts[given] = read_text(file)
        return (self.texts[given], str(file)) if file else None

    def read(
        self, given: str, column: str | None, path: KeyPath, played: bool = True
    ) -> Series | None:
        if (key := (given, column, played)) not in self._series:
            self._series[key] = None
            try:
                if given not in self._files and (found := self.text(given, path)):
                    self._files[given] = Recording(*found, self.calendar)
                if given in self._files:
                    self._series[key] = self._files[given].series(column, played)
            except InputError as error:
                self.problems.absorb(error)
        return self._series[key]


def equip(
    name: str,
    spec: ScenarioSpec,
    plan: Plan,
    sensors: Mapping[str, SensorInfo],
    files: ScenarioFiles,
) -> CheckedNodes:
    problems, calendar = files.problems, files.calendar
    actuators = list_actuators(spec.actuators, plan, calendar, problems)
    topics = spec.mqtt.topics(name)
    around = NodeContext(sensors, actuators, topics, calendar, files.read)
    nodes = draw_up(spec.nodes, around, problems)
    for number, node in enumerate(spec.mqtt.outside):
        if node not in nodes:
            problems.unknown(("mqtt", "outside", number), "node", node, nodes)
    for number, message in enumerate(spec.mqtt.send):
        if offset_of(message.at, calendar) < 0:
            problems.add(("mqtt", "send", number), f"{message.at} is before the run starts.")
    expectations = resolve(spec.expect, sensors, actuators, nodes, problems)
    for expectation in expectations:
        for node in {node for node, _ in expectation.ports} & set(spec.mqtt.outside):
            message_ = f"the ports of {node} cannot be seen, since it is outside. Test an actuator."
            problems.add(("expect", expectation.name), message_)
    fixtures = plan.fixtures.numbers.items()
    openings = {name: n for (family, name), n in fixtures if family in ("door", "window")}
    return CheckedNodes(spec.mqtt, topics, nodes, actuators, sensors, expectations, openings)
