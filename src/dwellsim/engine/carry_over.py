"""Puts the state of a running world into the world of its amended scenario."""

from collections import Counter
from collections.abc import Hashable
from typing import Any

from dwellsim.devs import Atomic, Model
from dwellsim.devs.copying import KERNEL_ATTRIBUTES, resume_at
from dwellsim.devs.models import family, ports_of
from dwellsim.engine.live_run import LiveRun
from dwellsim.messages import topics
from dwellsim.scenario import Scenario, World
from dwellsim.space.site import Site
from dwellsim.world.agents import ITEM
from dwellsim.world.handover import Handover, LatestReadings, PresentTracker
from dwellsim.world.layer import Layer
from dwellsim.world.merging import NeedsPast, StateMerger, attributes_of

_PRESENT = "the present"
#: The packages whose models may be built differently after an edit. Their layers' `carry_over`
#: says when that changes the past. A model of any other must be built as it was.
_ADAPTING = tuple(
    f"dwellsim.{package}."
    for package in "world devices people crowds fixtures sensors climate radio nodes".split()  # noqa: SIM905
)


def track_present(live: LiveRun) -> PresentTracker:
    """Add the model that a handover needs to a world that has taken no step."""
    world, roles = live.world, live.scenario.declared.agents.person_roles
    tracker = world.add(PresentTracker(_PRESENT, world.site))
    world.receive(topics.MOVEMENT, tracker.movement, roles)
    world.receive(topics.SWITCHES, tracker.switches)
    world.receive(topics.INTERVALS, tracker.marks, ())
    return tracker


def carry_over(
    first: LiveRun,
    running: World,
    amended: LiveRun,
    edit_at: int,
    latest: LatestReadings,
) -> None:
    """Give `amended` the state of `running`, which began as `first`. Both have taken no step.

    Raises NeedsPast unless that is the state that `amended` would have come to by itself.
    """
    now, world, layers = running.simulator.now, amended.world, amended.scenario.layers
    track_present(first)
    present = track_present(amended)
    named = [_parts_by_name(each) for each in (first.world, running, world)]
    before, during, after = named
    names = {id(part): name for parts in named for name, part in parts.items()}
    copies = {id(part): part for part in after.values()}
    copies |= {id(part): after[name] for name, part in during.items() if name in after}
    copies[id(running.site)] = world.site
    merger = StateMerger(names, copies)
    merger.replaced = (Site, Layer, *(kind for each in layers for kind in each.carried_by_itself()))

    models = {name: part for name, part in before.items() if isinstance(part, Model)}
    if gone := [model.full_name() for name, model in models.items() if name not in after]:
        raise NeedsPast(f"{gone[0]} is no longer there")
    earlier = {after[name]: (model, during[name]) for name, model in models.items()}
    old_layers = {type(layer): layer for layer in first.scenario.layers}
    handover = Handover(
        now, edit_at - now, merger, present, old_layers, world.site, earlier, latest
    )
    _check_site(first.scenario, amended.scenario, handover)
    _merge(world, handover)
    amended.simulator.now = now
    world.carry_over(handover)
    for model in family(world):
        if handover.is_new(model) and model not in handover.restarted:
            raise NeedsPast(f"{model.full_name()} would have been there from the start")
    kept = (model for model in earlier if model not in handover.restarted)
    resume_at(amended.simulator, {m: earlier[m][1] for m in kept if isinstance(m, Atomic)})


def _parts_by_name(world: World) -> dict[Hashable, Any]:
    """Its models and ports. Some have the same names, so those are counted."""
    parts: dict[Any, Any] = {}
    seen: Counter[Any] = Counter()
    for model in family(world):
        kind = model.full_name(), type(model)
        seen[kind] += 1
        parts[name := (kind, seen[kind])] = model
        for port in ports_of(model):
            seen[end := (name, port.name, port.is_input)] += 1
            parts[end, seen[end]] = port
    return parts


def _check_site(old: Scenario, new: Scenario, handover: Handover) -> None:
    before, after = ((s.plan.grid, s.plan.standable, s.plan.fixtures) for s in (old, new))
    handover.require_same(before, after, "the plan")
    items = set(old.declared.agents.names_of(ITEM))  # only the radios keep their numbers
    numbered = zip(old.declared.agents.names, new.declared.agents.names, strict=False)
    if any(name != now_named and name not in items for name, now_named in numbered):
        raise NeedsPast("it changes the numbers of a crowd's members or of drones")


def _merge(world: World, handover: Handover) -> None:
    merger = handover.merger
    for model, (first, running) in handover.earlier.items():
        states = [_state_of(each) for each in (first, running, model)]
        merger.may_differ = type(model).__module__.startswith(_ADAPTING)
        try:
            merged = merger.merged_entries(*states)
        except NeedsPast as error:
            raise NeedsPast(f"{model.full_name()}: {error}") from None
        if merger.may_differ and not merger.same(states[0], states[2]):
            handover.restarted.add(model)
        for name, value in merged.items():
            object.__setattr__(model, name, value)
    merger.may_differ = True
    world.take_state(*handover.earlier[world], merger)
    for model in filter(handover.is_new, family(world)):  # it may share an object with another
        for name, value in _state_of(model).items():
            object.__setattr__(model, name, merger.copies.get(id(value), value))


def _state_of(model: Model) -> dict[str, Any]:
    if isinstance(model, World):
        return {}
    return {k: v for k, v in attributes_of(model).items() if k not in KERNEL_ATTRIBUTES}
