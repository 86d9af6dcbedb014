"""Lays out a scenario's plan, and takes its layers through each phase of checking."""

from collections.abc import Sequence
from typing import Any

from dwellsim.core.plugins import naming_faults
from dwellsim.space import Footprint, Placer, Plan, PlanSpec, lay_out
from dwellsim.space.fixtures import Fixtures
from dwellsim.space.furniture import SEATS, kind_of
from dwellsim.space.room_kinds import room_kinds
from dwellsim.space.site import Site
from dwellsim.world.checking import CheckContext
from dwellsim.world.layer import Layer


@naming_faults()
def check_layers(
    layers: Sequence[Layer[Any, Any]], context: CheckContext, is_plan_sound: bool
) -> None:
    """Raises InputError if not even the plan can be laid out."""
    spec, problems, declared = context.spec, context.problems, context.declared
    for layer in layers:
        layer.declare(context)
    drawn = spec.plan if spec.has_building else PlanSpec(map=["."])
    layout = lay_out(drawn, problems) if is_plan_sound else None
    if layout is None:
        for layer in layers:
            layer.check_without_plan(context)
        raise problems.error()

    placer = Placer(layout, problems)
    objects = place_objects(spec.plan, placer)
    fixtures = Fixtures.of(spec.plan, layout, objects)
    others = [each for layer in layers for each in layer.furnish(context, placer, fixtures)]
    plan = Plan(layout, [*objects.items(), *others], fixtures, room_kinds(drawn, layout, objects))
    objects = {name: plan.clear_of_furniture(footprint) for name, footprint in objects.items()}
    context.site = Site(plan, context.calendar, objects, {}, {}, declared.agents.people)

    context.table_names = {table.name for layer in layers for table in layer.tables}
    for layer in layers:
        layer.install(context)
    for layer in layers:
        layer.check(context)
    for path, message in () if declared.has_any_events else declared.listened_for:
        context.check_spelling(path, "message", message, declared.messages)
    if not problems.found:  # or what is missing may only have been left out as faulty
        for layer in layers:
            context.impossible += layer.find_impossible(context)


def place_objects(plan: PlanSpec, placer: Placer) -> dict[str, Footprint]:
    objects = {}
    for name, spec in plan.objects.items():
        if kind_of(name, spec.kind) in SEATS and spec.interact is None and spec.range is None:
            spec = spec.model_copy(update={"interact": "top"})
        if footprint := placer.place(spec, ("plan", "objects", name)):
            objects[name] = footprint
    return objects
