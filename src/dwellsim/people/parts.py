"""Finds which part of the scripts each person runs."""

from collections.abc import Mapping
from typing import NamedTuple

from dwellsim.core.errors import Problems, unknown
from dwellsim.core.textfiles.script_source import ScriptSource
from dwellsim.people.groups import Roster
from dwellsim.people.personas import library_source
from dwellsim.people.script import Definition, Script


class ScriptPart(NamedTuple):
    """The instructions and handlers that one person runs."""

    main: Definition | None
    handlers: list[Definition]
    #: The script whose macros their routine can call.
    script: Script | None
    #: The built-in macros, if anyone needs them.
    library: Script | None

    def overrides(self, macro: str) -> bool:
        """Whether the scenario has a macro of its own in place of this built-in one."""
        own = self.script.callable.get(macro) if self.script else None
        return bool(own and not own.parameters and own.script is not self.library)


def find_parts(
    roster: Roster,
    own_sources: Mapping[str, ScriptSource],
    shared_source: ScriptSource | None,
    problems: Problems,
) -> tuple[dict[str, ScriptPart], list[Script]]:
    """Each person's part, and all the user's scripts."""
    specs = {name: member.spec for name, member in roster.members.items()}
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
        entry = roster.members[name].entry
        own = scripts[own_sources[entry]] if entry in own_sources else None
        keys = dict.fromkeys([name, entry, None])
        used = [script for script in (own, shared) if script]
        handlers = [h for script in used for key in keys for h in script.handlers.get(key, [])]
        main = _main(name, entry, own, shared, present == [name])
        if (
            own
            and not (main or handlers or spec.routine)
            and (some := next(own.definitions(), None))
        ):
            advice = f"Call a macro, or add agent({entry}) {{ … }}."
            own.report(some.name, f"this script gives {entry} nothing to do. {advice}")
        parts[name] = ScriptPart(main, handlers, own or shared or library, library)

    every_script = [*([shared] if shared else []), *scripts.values()]
    for script in every_script:
        for name, block in script.agents.items():
            if name not in parts and name not in (*roster.groups, *problems.broken_names):
                script.report(block.name, unknown("person", name, parts))
            elif name in parts and parts[name].main is None:
                advice = f"Make it the script of {name} too, or the scenario's own `script`."
                script.report(block.name, f"{name} does not use this script. {advice}")
    if shared and shared.loose and len(present) != 1 and not problems.broken_names:
        shared.report(shared.loose.name, "say who does this: put it inside agent(NAME) { … }.")
    return parts, every_script


def _main(
    name: str, entry: str, own: Script | None, shared: Script | None, alone: bool
) -> Definition | None:
    """The agent block of a group is for those of its members who have none of their own."""
    offers = [own.loose, own.agents.get(name) or own.agents.get(entry)] if own else []
    if shared:
        offers += [
            shared.agents.get(name) or shared.agents.get(entry),
            shared.loose if alone else None,
        ]
    found = [offer for offer in offers if offer]
    for other in found[1:]:
        message = f"{name} has instructions at {found[0].place()} already. Join the two."
        other.script.report(other.name, message)
    return found[0] if found else None
