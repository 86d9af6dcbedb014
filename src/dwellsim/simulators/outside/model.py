"""A simulator in another process: its part of a scenario, and its messages as JSON."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, JsonValue, ValidationError

from dwellsim.core.errors import UnknownName, quoted, unknown
from dwellsim.core.specs.base import Names, explain, listed
from dwellsim.core.units import SECOND
from dwellsim.messages.movement import AWAY
from dwellsim.simulators import (
    Command,
    Damage,
    Hazard,
    Incident,
    Message,
    Movement,
    Notice,
    Places,
    Reading,
    Signal,
    Simulation,
    SimulatorSpec,
    Site,
    Switch,
    Walk,
)
from dwellsim.world.outside import PROTOCOL, OutsideSimulator


class Outside(SimulatorSpec):
    """A program in any language. Whoever starts the run says where it is."""

    listens: Annotated[
        list[Literal["movement", "switches", "notices"]],
        BeforeValidator(listed, json_schema_input_type=str | list[str]),
    ] = Field([], description="What it is sent: any of `movement`, `switches` and `notices`.")
    sensors: Names = Field([], description="The sensors whose readings it is sent.")
    settings: dict[str, JsonValue] = Field({}, description="Passed to it at the start.")

    def check(self, site: Site) -> None:
        for sensor in self.sensors:
            if sensor not in site.sensors:
                raise UnknownName(sensor, unknown("sensor", sensor, site.sensors))


class _OutsideMessage(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)

    time: int | None = None


class _HazardMessage(_OutsideMessage):
    type: Literal["hazard"]
    place: Places = Field(alias="in", min_length=1)
    pace: float


class _DamageMessage(_OutsideMessage):
    type: Literal["damage"]
    device: str


class _CommandMessage(_OutsideMessage):
    type: Literal["command"]
    sensor: str
    command: str


class _NoticeMessage(_OutsideMessage):
    type: Literal["notice"]
    text: str
    to: str | None = None


class _SwitchMessage(_OutsideMessage):
    type: Literal["switch"]
    family: Literal["object", "lid", "door", "window", "light"]
    name: str
    on: bool


class _SignalMessage(_OutsideMessage):
    type: Literal["signal"]
    name: str
    value: float | str


class _IncidentMessage(_OutsideMessage):
    type: Literal["incident"]
    kind: str
    subject: str
    starts: bool = True


class _MoveMessage(_OutsideMessage):
    type: Literal["move"]
    agent: str
    to: tuple[float, ...] | None
    end: int | None = None


_Output = (
    _HazardMessage
    | _DamageMessage
    | _CommandMessage
    | _NoticeMessage
    | _SwitchMessage
    | _SignalMessage
    | _IncidentMessage
    | _MoveMessage
)


class _OutsideAnswer(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    next: int | None
    outputs: list[Annotated[_Output, Field(discriminator="type")]] = []


class OutsideSimulation(Simulation):
    """A simulation in another process.

    It is started in the first instant, so that a failure to start leaves a run folder too.
    """

    copyable = False

    def __init__(self, spec: Outside, site: Site, seed: int, partner: OutsideSimulator) -> None:
        self.spec, self.site, self.seed, self.partner = spec, site, seed, partner
        self.listens, self.sensors = spec.listens, spec.sensors
        self.next_time, self.started = 0, False

    def step(self, now: int) -> list[Message]:
        if not self.started:
            self._start()
            return []
        outputs = self._ask("step", now).outputs
        for output in outputs:
            if output.time not in (None, now):
                tense = "past" if (output.time or 0) < now else "future"
                raise ValueError(
                    f"it sent an event into the {tense}, at {(output.time or 0) / SECOND:g} s."
                )
        return [self._message(output) for output in outputs]

    def update(self, now: int, messages: Sequence[Any]) -> None:
        self._start()
        if inputs := [entry for message in messages for entry in self._entries(message)]:
            self._ask("update", now, inputs=inputs)

    def finish(self, end: int) -> None:
        self._start()
        self.partner.ask("finish", end)

    def _start(self) -> None:
        if not self.started:
            self.started = True
            self._ask(
                "start",
                0,
                protocol=PROTOCOL,
                name=self.partner.name,
                seed=self.seed,
                start=self.site.calendar.start.isoformat(),
                settings=self.spec.settings,
                people=self.site.agents,
                walls=[wall._asdict() for wall in self.site.plan.layout.walls],
            )

    def _ask(self, op: str, now: int, **fields: object) -> _OutsideAnswer:
        try:
            answer = _OutsideAnswer.model_validate(self.partner.ask(op, now, **fields))
        except ValidationError as error:
            fault = error.errors()[0]
            key = quoted(".".join(map(str, fault["loc"])))
            raise ValueError(
                f"its answer to {op} makes no sense at {key}: {explain(fault)[1]}"
            ) from None
        if answer.outputs and op != "step":
            raise ValueError(
                f"it answered {op} with outputs. Ask for a step with next, and send them then."
            )
        self.next_time = answer.next
        return answer

    def _entries(self, message: Any) -> Iterator[dict[str, Any]]:
        if isinstance(message, Movement):
            for start, end, x0, y0, x1, y1, agent, floor0, floor1, *_ in message.segments.tolist():
                ends = [
                    None if f == AWAY else [x, y, f]
                    for x, y, f in ((x0, y0, floor0), (x1, y1, floor1))
                ]
                who = self.site.agents[agent]
                yield {
                    "type": "move",
                    "agent": who,
                    "start": start,
                    "end": end,
                    "from": ends[0],
                    "to": ends[1],
                }
        elif isinstance(message, Reading):
            yield {"type": "reading", "sensor": message.sensor, "values": message.values}
        elif isinstance(message, Switch):
            family, name = self.site.plan.fixtures[message.fixture][:2]
            yield {"type": "switch", "family": family, "name": name, "on": message.on}
        else:
            yield {"type": "notice", "text": message.text, "to": message.to, "from": message.sender}

    def _message(self, said: _Output) -> Message:
        match said:
            case _HazardMessage():
                return Hazard("", self.site.area(said.place), said.pace)
            case _DamageMessage():
                return Damage(said.device)
            case _CommandMessage():
                return Command(said.sensor, said.command, None)
            case _NoticeMessage():
                return Notice(said.text, said.to)
            case _SwitchMessage():
                return Switch(self.site.fixture(said.family, said.name), said.on, None)
            case _SignalMessage():
                return Signal(said.name, said.value)
            case _IncidentMessage():
                return Incident(said.kind, said.subject, said.starts)
            case _MoveMessage():
                return Walk(said.agent, said.to, said.end)
