"""The structure of an AIL script: its macros, agent blocks, handlers and statements."""

from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from dwellsim.core import limits
from dwellsim.core.errors import InputError, Problems, SourceLocation, quoted, unknown
from dwellsim.core.textfiles.script_source import ScriptSource
from dwellsim.core.textfiles.text_lines import TextLines
from dwellsim.people.syntax import Statement, Word, parse

#: For each command: its numbers of arguments, and how it is written.
COMMANDS = {
    "goto": ((1, 2, 3), "goto(NAME); or goto(X, Y); or goto(X, Y, FLOOR);"),
    "wait": ((1,), "wait(SECONDS); such as wait(2.5); or wait(15min);"),
    "interact": ((2,), "interact(SENSOR, COMMAND);"),
    "wait_until": ((1,), "wait_until(07:30);"),
    "wander": ((1, 2), "wander(DURATION); or wander(DURATION, METRES);"),
    "fidget": ((3,), "fidget(DURATION, PAUSE, MOVEMENT);"),
    "send": ((1, 2), "send(MESSAGE); or send(MESSAGE, PERSON);"),
    "leave": ((0, 1), "leave(); or leave(DOOR);"),
    **{name: ((1,), f"{name}(DURATION);") for name in ("sit", "sleep", "lie_still")},
    **{
        name: ((0,), f"{name}();")
        for name in ("roam", "come_home", "light_on", "light_off", "shut_doors")
    },
    **{
        n: ((1,), f"{n}(NAME);")
        for n in ("switch_on", "switch_off", "open", "close", "take", "put", "help_up")
    },
}
BLOCKS = {
    **{name: ((1,), f"{name}(NAME) {{ … }}") for name in ("activity", "incident", "use")},
    "repeat": ((0, 1), "repeat(TIMES) { … } or repeat { … }"),
    "during": ((1,), "during(DURATION) { … }"),
    "choose": ((0,), "choose { weight(3) { … } weight(1) { … } }"),
    "weight": ((1,), "weight(NUMBER) { … }"),
    "chance": ((1, 2), "chance(0.3) { … } or chance(0.3, TRAIT) { … }"),
    "in_full": ((0,), "in_full { … }"),
    "if": ((1,), "if(SENSOR == ON) { … }"),
    "else": ((0,), "else { … }"),
}
_DEFINITIONS = {
    "macro": "macro(NAME) { … } or macro(NAME, PARAMETER, …) { … }",
    "agent": "agent(NAME) { … }",
    "on": "on(MESSAGE) { … }",
}


@dataclass(eq=False)
class Definition:
    """A macro, an agent block, a handler, or the statements that stand outside all those."""

    name: Word
    script: "Script"
    body: list[Statement]
    parameters: tuple[str, ...] = ()

    def place(self) -> SourceLocation:
        return self.script.place(self.name)


class Script:
    """One parsed and checked script.

    It may call the macros of `shared` too, unless it has its own of that name. A malformed
    statement is reported and left out.
    """

    def __init__(
        self, source: ScriptSource, problems: Problems, shared: "Script | None" = None
    ) -> None:
        self.source = source
        self.macros: dict[str, Definition] = {}
        self.agents: dict[str, Definition] = {}
        self.loose: Definition | None = None
        #: By agent; under None, those for everyone who uses this script.
        self.handlers: dict[str | None, list[Definition]] = {}
        self.callable: dict[str, Definition] = dict(shared.callable) if shared else {}
        #: False if it, or the shared script, could not be parsed.
        self.readable: bool = shared is None or shared.readable
        self._problems, self._lines = problems, TextLines(source.text)
        try:
            statements = parse(source)
        except InputError as error:
            problems.absorb(error)
            self.readable = False
            return

        if loose := self._take_definitions(statements, None):
            self.loose = Definition(loose[0].name, self, loose)
        for name, agent in self.agents.items():
            agent.body = self._take_definitions(agent.body, name)
        self.callable |= self.macros
        for definition in self.definitions():
            definition.body = self._checked(definition.body, "", 0)
        self._break_loops()

    def definitions(self) -> Iterator[Definition]:
        yield from (*self.macros.values(), *self.agents.values())
        yield from (handler for handlers in self.handlers.values() for handler in handlers)
        if self.loose:
            yield self.loose

    def macro_called(self, statement: Statement) -> Definition | None:
        """The macro that it calls. A macro hides a command only if the argument counts match."""
        macro = self.callable.get(statement.name.text) if statement.body is None else None
        return macro if macro and len(macro.parameters) == len(statement.arguments) else None

    def place(self, word: Word) -> SourceLocation:
        return self.source.problem(*self._lines.place_of(word.starts[0] + word.offset), "").place

    def report(self, word: Word, message: str) -> None:
        for start in word.starts:
            line, column = self._lines.place_of(start + word.offset)
            self._problems.add(*self.source.problem(line, column, message))

    def _take_definitions(self, statements: list[Statement], agent: str | None) -> list[Statement]:
        """Store the macros, agents and handlers, and return the other statements."""
        others = []
        for statement in statements:
            if (body := statement.body) is None:
                others.append(statement)
                continue
            kind, arguments = statement.name.text, statement.arguments
            if kind not in _DEFINITIONS or (agent is not None and kind != "on"):
                others.append(statement)
            elif not arguments or (kind != "macro" and len(arguments) > 1):
                self.report(statement.name, f"write {_DEFINITIONS[kind]}")
            elif kind == "on":
                self.handlers.setdefault(agent, []).append(Definition(arguments[0], self, body))
            else:
                name, *parameters = (argument.text for argument in arguments)
                known = self.macros if kind == "macro" else self.agents
                if name in known:
                    message = f"{kind} {quoted(name)} is at {known[name].place()} already."
                    self.report(arguments[0], f"{message} Join or rename them.")
                else:
                    known[name] = Definition(arguments[0], self, body, tuple(parameters))
        return others

    def _checked(self, statements: list[Statement], parent: str, depth: int) -> list[Statement]:
        sound: list[Statement] = []
        previous = ""
        passed: set[int] = set()  # a statement that is repeated is one object
        for statement in statements:
            if id(statement) in passed:
                sound.append(statement)
                previous = ""
                continue
            name = statement.name.text
            if statement.unfinished and name not in (*BLOCKS, *_DEFINITIONS):
                self.report(statement.unfinished, f'a ";" is missing after {name}(…).')
            if (fault := self._fault(statement, parent, previous, depth)) is None:
                passed.add(id(statement))
                body = statement.body and self._checked(statement.body, name, depth + 1)
                sound.append(statement._replace(body=body) if body is not None else statement)
            elif fault:
                self.report(statement.name, fault)
            previous = name if statement.body is not None else ""
        return sound

    def _fault(self, statement: Statement, parent: str, previous: str, depth: int) -> str | None:
        name, is_block = statement.name.text, statement.body is not None
        if (parent == "choose") != (name == "weight" and is_block):
            return f"write {BLOCKS['choose'][1]}"
        if self.macro_called(statement):
            return None
        if name in _DEFINITIONS:
            inside = 'this cannot stand inside another block. Is a "}" missing above?'
            return inside if is_block else f"write {_DEFINITIONS[name]}"
        if depth >= limits.NESTING:
            return f"blocks are nested deeper than the limit of {limits.NESTING}."
        if name == "else" and previous not in ("if", "chance"):
            return "else must come right after an if or chance block."
        counts, form = COMMANDS.get(name) or BLOCKS.get(name) or ((), "")
        if len(statement.arguments) in counts and is_block == (name in BLOCKS):
            return None
        if name in self.callable and not is_block:
            return f"write {name}({', '.join(self.callable[name].parameters)});"
        if form:
            return f"write {form}"
        if is_block:
            return unknown("kind of block", name, [*BLOCKS, *_DEFINITIONS])
        return (
            unknown("command or macro", name, [*COMMANDS, *self.callable]) if self.readable else ""
        )

    def _calls(self, statements: list[Statement]) -> Iterator[Definition]:
        for statement in statements:
            if statement.body is not None:
                yield from self._calls(statement.body)
            elif (macro := self.macro_called(statement)) and macro.script is self:
                yield macro

    def _break_loops(self) -> None:
        calls = {macro: dict.fromkeys(self._calls(macro.body)) for macro in self.macros.values()}
        while True:
            try:
                TopologicalSorter(calls).prepare()
                return
            except CycleError as error:
                loop: list[Definition] = error.args[1][::-1]
            names = [macro.name.text for macro in loop]
            chain = " -> ".join(names if len(names) < 9 else [*names[:4], "…", *names[-4:]])
            self.report(
                loop[0].name,
                f"the macro {quoted(names[0])} calls itself ({chain}) and would never end. "
                "Remove one of these calls, or use repeat.",
            )
            calls[loop[0]], loop[0].body = {}, []
