"""The `until` part of a scenario, and the model that ends a run when it says so."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, field_validator, model_validator

from dwellsim.compiled import compiled
from dwellsim.core import limits
from dwellsim.core.conditions import SensorTest, Tests, check_sensor_test
from dwellsim.core.errors import quoted, unknown
from dwellsim.core.specs import Spec
from dwellsim.core.specs.base import Names
from dwellsim.core.specs.deferred import Deferred
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.devs import Atomic
from dwellsim.messages import topics
from dwellsim.messages.movement import TileEntries
from dwellsim.space.places import Places
from dwellsim.space.site import Site
from dwellsim.world.builder import WorldBuilder
from dwellsim.world.checking import CheckContext, Finding
from dwellsim.world.forms import FormPage, Heading, LayerForms
from dwellsim.world.layer import Layer
from dwellsim.world.positions import Whereabouts

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag, Outputs

UNTIL_EVENT = ("until", "event")


class Crowded(Spec):
    """An end condition: so many people are in a place at once."""

    place: Places = Field([], alias="in", description="The place. By default, the whole building.")
    people: int = Field(ge=1, le=2 * limits.ENTITIES, description="At least this many.")


class UntilSpec(Spec):
    """Conditions that end the run as soon as one of them holds.

    Otherwise it ends after its `duration`, which is then a day by default.
    """

    empty: Places | None = Field(
        None, description="The last person has left this place; with `true`, the building."
    )
    crowded: Crowded | None = Field(None, description="A place has filled up.")
    reading: Tests = Field(
        {},
        description="Any of these sensors reports such a value, as in {hall_co2: {above: 1500}}.",
    )
    event: Names = Field(
        [], description="A message, an alert, an activity or a kind of incident begins."
    )
    steps: int | None = Field(
        None,
        ge=1,
        description="This many steps have passed. A step is a second of a crowd, or a walk of a "
        "resident.",
    )
    things: int | None = Field(
        None, ge=1, description="This many of a fleet's things have appeared."
    )
    sensors: int | None = Field(
        None, ge=1, description="This many of a fleet's sensors have appeared."
    )
    by_hand: bool = Field(
        False,
        description="Whether Ctrl-C ends the run as complete. The run then has no default "
        "duration.",
    )

    @field_validator("empty", mode="before", json_schema_input_type=Places | bool | None)
    @classmethod
    def _everywhere(cls, given: Any) -> Any:
        return {"true": [], "false": None}.get(str(given).casefold(), given)

    @model_validator(mode="after")
    def _has_a_condition(self) -> Self:
        if self.empty is None and not any(value for _, value in self):
            raise ValueError(f"give one of: {', '.join(self.known_keys())}.")
        return self


class CountCondition(NamedTuple):
    """An end condition that is met when the number of people on the tiles comes to `people`."""

    reason: str
    #: One more entry at the end, where OUTSIDE points.
    inside: NDArray[np.bool_]
    people: int
    #: A building is not yet empty while these agents have still to come in.
    awaited: NDArray[np.bool_]


class EndConditions(NamedTuple):
    """A scenario's `until`, checked against its plan and its sensors."""

    spec: UntilSpec
    counts: list[CountCondition]
    watches: list[SensorTest]


class EndingSections(Spec):
    """The end conditions' part of a scenario."""

    until: Deferred[UntilSpec] | None = Field(
        None, description="What ends the run before its duration."
    )


class EndingForms(LayerForms):
    """The studio's forms for the end conditions."""

    pages = (
        FormPage(
            Heading.OUTCOME,
            "Ending",
            "until",
            "Fill in any of these to end a run before its duration is over.",
            rank=-1,
        ),
    )


class EndingLayer(Layer[EndingSections, None]):
    """The conditions that end a run."""

    sections = EndingSections
    forms = EndingForms

    def declare(self, context: CheckContext) -> None:
        context.declared.mention(self.spec.until.reading if self.spec.until else ())

    def check(self, context: CheckContext) -> None:
        self.conditions = _check_until(self.spec.until, context) if self.spec.until else None

    def find_impossible(self, context: CheckContext) -> Iterator[Finding]:
        if not (until := self.spec.until):
            return
        yield from context.impossible_tests(("until", "reading"), until.reading)
        declared = context.declared
        for name in until.event:
            if name in declared.events or declared.has_any_events:
                continue
            if name in declared.late_events:
                cause = f"an incident of the kind {quoted(name)} cannot end a run. Use `duration`."
            else:
                cause = unknown(
                    "message, alert, activity or incident", name, sorted(declared.events)
                )
                cause = f"this can never happen, since in this scenario {cause}"
            yield UNTIL_EVENT, cause

    def build(self, builder: WorldBuilder) -> None:
        if not (conditions := self.conditions):
            return
        monitor = builder.add(EndMonitor("ending", conditions, builder.site, builder.appearances))
        builder.send(topics.RUN_ENDED, monitor.ended)
        builder.receive(topics.MOVEMENT, monitor.movement, builder.declared.agents.person_roles)
        builder.receive_readings(monitor.readings, {each.sensor for each in conditions.watches})
        if conditions.spec.event:
            builder.receive(topics.NOTICES, monitor.notices)
            builder.receive(topics.INTERVALS, monitor.marks)

    def describe(self) -> dict[str, Any]:
        until = self.spec.until
        return {"until": until.model_dump(mode="json", exclude_defaults=True) if until else None}


def _check_until(spec: UntilSpec, context: CheckContext) -> EndConditions:
    site, problems, declared = context.site, context.problems, context.declared
    sensors, coming = (
        declared.sensors,
        np.array([n in declared.arriving for n in site.agents], bool),
    )
    for key, level in (("things", "thing"), ("sensors", "sensor")):
        most = declared.entity_counts[level]
        if (getattr(spec, key) or 0) > most and (declared.stations or not problems.found):
            advice = "Give it arrivals."
            problems.add(("until", key), f"the fleet never has more than {most:,}. {advice}")
    counts = []
    wanted = [("empty", spec.empty, 0)] if spec.empty is not None else []
    wanted += [("crowded", spec.crowded.place, spec.crowded.people)] if spec.crowded else []
    for key, places, people in wanted:
        with problems.at(("until", key)):
            inside = np.zeros(site.plan.frame.size + 1, np.bool_)
            inside[site.area(places)] = True
            counts.append(
                CountCondition(key, inside, people, coming & (key == "empty" and not places))
            )
            if len(site.agents) < max(people, 1) and not problems.broken_names:
                raise ValueError(f"this can never happen with {len(site.agents):,} people.")
    path = ("until", "reading")
    watches = [
        check_sensor_test(n, test, sensors, (*path, n), problems)
        for n, test in spec.reading.items()
    ]
    return EndConditions(spec, counts, watches)


class EndMonitor(Atomic):
    """The model that checks the end conditions. `ended` carries the reason, at the very instant."""

    def __init__(
        self,
        name: str,
        conditions: EndConditions,
        site: Site,
        appearances: Mapping[str, NDArray[np.int64]],
    ) -> None:
        super().__init__(name)
        self.movement, self.readings = self.input_port("movement"), self.input_port("readings")
        self.notices, self.marks = self.input_port("notices"), self.input_port("marks")
        self.ended = self.output_port("ended")
        self.conditions = conditions
        self.whereabouts = Whereabouts(site.plan.frame, len(site.agents))
        self.unseen = np.ones(len(site.agents), np.bool_)
        self.steps, self.stepped_at = 0, -1
        #: When and why it ends: for certain, and unless people change their minds.
        self.certain = self.foreseen = FOREVER, ""
        for key in ("things", "sensors"):
            if count := getattr(conditions.spec, key):  # just after, so that its rows are there
                self.certain = min(
                    self.certain, (int(np.sort(appearances[key])[count - 1]) + 1, key)
                )

    def time_advance(self) -> int | None:
        due = min(self.certain, self.foreseen)[0]
        return None if due == FOREVER else due - self.now

    def output(self) -> "Outputs":
        return [(self.ended, min(self.certain, self.foreseen)[1])]

    def internal(self) -> None:
        self.certain = self.foreseen = FOREVER, ""

    def external(self, elapsed: int, bag: "Bag") -> None:
        spec, counts, watches = self.conditions
        heard = (notice.text for notice in bag.get(self.notices, ()))
        reasons = [f"event {text}" for text in heard if text in spec.event]
        for mark in bag.get(self.marks, ()):
            if mark.starts and mark.name in spec.event:  # a crowd's may be later in its step
                self.certain = min(self.certain, (max(mark.time, self.now), f"event {mark.name}"))
        for reading in bag.get(self.readings, ()):
            met = [each for each in watches if each.met_by(reading.sensor, reading.values)]
            reasons += [f"reading {each.sensor} {each.test}" for each in met]
        if self.movement in bag:
            self.steps += self.stepped_at != self.now
            self.stepped_at = self.now
            reasons += ["steps"] if spec.steps and self.steps > spec.steps else []
            if counts:
                self._foresee(bag[self.movement])
        if reasons:
            self.certain = min(self.certain, (self.now, min(reasons)))

    def _foresee(self, movements: list[Any]) -> None:
        people = self.whereabouts
        self.unseen[people.advance(self.now).agent] = False
        for movement in movements:
            people.add(self.now, movement)
        entries = people.ahead(FOREVER)
        self.foreseen = min(
            (
                _first_time(
                    count.inside, people.tile_of, count.awaited & self.unseen, entries, count.people
                ),
                count.reason,
            )
            for count in self.conditions.counts
        )


@compiled
def _first_time(
    inside: NDArray[np.bool_],
    tile_of: NDArray[np.int64],
    awaited: NDArray[np.bool_],
    entries: TileEntries,
    people: int,
) -> int:
    """When the count falls to 0, if that is wanted, or else rises to `people`; or FOREVER."""
    there = np.empty(len(tile_of), np.int64)
    for agent in range(len(tile_of)):
        there[agent] = inside[tile_of[agent]] or awaited[agent]
    count = before = there.sum()
    for entry in range(len(entries.time)):
        agent, time = entries.agent[entry], entries.time[entry]
        count += inside[entries.tile[entry]] - there[agent]
        there[agent] = inside[entries.tile[entry]]
        if entry + 1 == len(entries.time) or entries.time[entry + 1] > time:
            if count >= people > 0 or count == people == 0 < before:
                return int(time)
            before = count
    return FOREVER
