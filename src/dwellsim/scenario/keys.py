"""Checks a scenario's keys and values, and leaves out what is at fault so that the rest goes on."""

from typing import Any

from dwellsim.core.errors import KeyPath, Problems
from dwellsim.core.specs import validate
from dwellsim.scenario.spec import ScenarioSpec
from dwellsim.world.sections import Section


def check_keys(
    kind: type[ScenarioSpec], data: dict[str, Any], context: object, problems: Problems
) -> tuple[ScenarioSpec, bool]:
    """The spec, and whether its plan is sound. What is at fault is reported and left out."""
    sound_plan, faults = True, validate(kind, data, context)
    if not isinstance(faults, list):
        return faults, sound_plan
    for path, message in faults:
        problems.add(path, message)
        sound_plan &= _leave_out(kind, data, path, problems)
    drawn = data.get("plan") or not problems.broken_names  # or else its only nodes are at fault
    sound_plan &= bool(drawn or any(map(data.get, kind.keys_marked(Section.STANDS_ALONE))))
    spec = validate(kind, data if sound_plan else data | {"plan": {}}, context)
    if isinstance(spec, list):
        raise problems.error()
    return spec, sound_plan


def _leave_out(
    kind: type[ScenarioSpec], data: dict[str, Any], path: KeyPath, problems: Problems
) -> bool:
    """Remove the entry that holds `path`. False if the plan cannot do without it."""
    named = [(key,) for key in kind.named_sections() if key not in ("parameters", "routines")]
    for section in (*named, ("plan", "objects")):
        if path[: len(section)] == section and len(path) > len(section):
            entries = data["plan"]["objects"] if len(section) == 2 else data[section[0]]
            entries.pop(path[len(section)], None)
            problems.broken_names.add(str(path[len(section)]))
            return True
    if path[0] != "plan":
        data.pop(str(path[0]), None)
    # A mistyped or faulty section would make every name in it seem unknown to the scripts.
    return path[0] in set(kind.known_keys()) - set(kind.keys_marked(Section.REFERRED_TO))
