"""Finds which part of the scripts each person runs."""

from collections.abc import Mapping
from typing import NamedTuple

from dwellsim.core.errors import Problems, unknown
from dwellsim.core.textfiles.script_source import ScriptSource
from dwellsim.people.routines import library_source
from dwellsim.people.script import Definition, Script
from dwellsim.people.spec import PersonSpec


class ScriptPart(NamedTuple):
    """The instructions and handlers that one person runs."""

    main: Definition | None
    handlers: list[Definition]
    #: The script whose macros their routine can call.
    script: Script | None


def find_parts(
    specs: Mapping[str, PersonSpec],
    own_sources: Mapping[str, ScriptSource],
    shared_source: ScriptSource | None,
    problems: Problems,
) -> tuple[dict[str, ScriptPart], list[Script]]:
    """Each person's part, and all the user's scripts."""
    uses_library = any(spec.routine or spec.anomalies for spec in specs.values())
    library = Script(library_source(), problems) if uses_library else None
    shared = Script(shared_source, problems, library) if shared_source else None
    scripts = {
        s: Script(s, problems, shared or library) for s in dict.fromkeys(own_sources.values())
    }
    parts = {}
    # Loose instructions are for the only person, whoever may join later.
    present = [name for name, spec in specs.items() if spec.joins is None] or list(specs)
    for name, spec in specs.items():
        own = scripts[own_sources[name]] if name in own_sources else None
        used = [script for script in (own, shared) if script]
        handlers = [
            h for script in used for key in (name, None) for h in script.handlers.get(key, [])
        ]
        main = _main(name, own, shared, present == [name])
        if (
            own
            and not (main or handlers or spec.routine)
            and (some := next(own.definitions(), None))
        ):
            advice = f"Call a macro, or add agent({name}) {{ … }}."
            own.report(some.name, f"this script gives {name} nothing to do. {advice}")
        parts[name] = ScriptPart(main, handlers, own or shared or library)

    every_script = [*([shared] if shared else []), *scripts.values()]
    for script in every_script:
        for name, block in script.agents.items():
            if name not in parts and name not in problems.broken_names:
                script.report(block.name, unknown("person", name, parts))
            elif name in parts and parts[name].main is None:
                advice = f"Make it the script of {name} too, or the scenario's own `script`."
                script.report(block.name, f"{name} does not use this script. {advice}")
    if shared and shared.loose and len(present) != 1 and not problems.broken_names:
        shared.report(shared.loose.name, "say who does this: put it inside agent(NAME) { … }.")
    return parts, every_script


def _main(name: str, own: Script | None, shared: Script | None, alone: bool) -> Definition | None:
    offers = [own.loose, own.agents.get(name)] if own else []
    if shared:
        offers += [shared.agents.get(name), shared.loose if alone else None]
    found = [offer for offer in offers if offer]
    for other in found[1:]:
        message = f"{name} has instructions at {found[0].place()} already. Join the two."
        other.script.report(other.name, message)
    return found[0] if found else None
