"""The meaning of an AIL script: its instructions, macros and agent blocks, all checked."""

import re
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from dwellsim.errors import InputError, Place, Problems, quoted, unknown
from dwellsim.people.syntax import Source, Statement, Word, parse
from dwellsim.specs import parse_duration

_FORMS = {
    "goto": "goto(NAME); or goto(X, Y); or goto(X, Y, FLOOR);",
    "wait": "wait(SECONDS); such as wait(2.5); or wait(15min);",
    "interact": "interact(SENSOR, COMMAND);",
    "macro": "macro(NAME) { … }",
    "agent": "agent(NAME) { … }",
}


class Goto(NamedTuple):
    """To a name, or to (floor, column, row)."""

    word: Word
    tile: tuple[int, int, int] | None = None


class Wait(NamedTuple):
    duration: int


class Interact(NamedTuple):
    sensor: Word
    command: Word


@dataclass(eq=False)
class Block:
    """A macro, an agent block, or the instructions that stand outside both."""

    name: Word
    source: Source
    instructions: "list[Instruction]" = field(default_factory=list)

    def place(self) -> Place:
        return self.source.problem(self.name.line, self.name.column, "").place


class Call(NamedTuple):
    macro: Block


Instruction = Goto | Wait | Interact | Call


class Script:
    """One script. It may call the macros of `shared` too, unless it has its own of that name."""

    def __init__(self, source: Source, problems: Problems, shared: "Script | None" = None) -> None:
        self.source = source
        self.macros: dict[str, Block] = {}
        self.agents: dict[str, Block] = {}
        self.loose: Block | None = None
        #: Every block, each after all the macros that it calls.
        self.blocks: list[Block] = []
        self._problems = problems
        self._callable: dict[str, Block] = {}
        #: False if it, or the script that it leans on, could not be parsed.
        self.readable: bool = shared is None or shared.readable
        try:
            statements = parse(source)
        except InputError as error:
            problems.absorb(error)
            self.readable = False
            return

        bodies = [(block, s.body or []) for s in statements if (block := self._define(s))]
        if loose := [s for s in statements if s.body is None]:
            self.loose = Block(loose[0].name, source)
            bodies.append((self.loose, loose))
        self._callable = (shared.macros if shared else {}) | self.macros
        for block, body in bodies:
            block.instructions = [i for s in body if (i := self._instruction(s)) is not None]
        self._sort([block for block, _ in bodies])

    def complain(self, word: Word, message: str) -> None:
        self._problems.add(*self.source.problem(word.line, word.column, message))

    def _define(self, statement: Statement) -> Block | None:
        kind = statement.name.text
        if statement.body is None:
            return None
        if kind not in ("macro", "agent"):
            self.complain(statement.name, unknown("kind of block", kind, ["macro", "agent"]))
            return None
        if len(statement.arguments) != 1:
            self.complain(statement.name, f"write {_FORMS[kind]}")
            return None
        name, blocks = statement.arguments[0], self.macros if kind == "macro" else self.agents
        if name.text in blocks:
            first = blocks[name.text].place()
            self.complain(
                name, f"{kind} {quoted(name.text)} is at {first} already. Join or rename them."
            )
            return None
        blocks[name.text] = Block(name, self.source)
        return blocks[name.text]

    def _instruction(self, statement: Statement) -> Instruction | None:
        name, arguments = statement.name, statement.arguments
        texts = [argument.text for argument in arguments]
        if statement.body is not None:
            self.complain(name, 'a block cannot stand inside another. Is a "}" missing above?')
            return None
        if statement.unfinished and name.text not in ("macro", "agent"):
            self.complain(statement.unfinished, f'a ";" is missing after {name.text}(…).')
        match name.text, len(arguments):
            case _, 0 if name.text in self._callable:
                return Call(self._callable[name.text])
            case "goto", 1:
                return Goto(arguments[0])
            case "goto", 2 | 3 if all(re.fullmatch(r"[+-]?[0-9]{1,9}", text) for text in texts):
                column, row, floor = (int(text) for text in [*texts, "0"][:3])
                return Goto(arguments[0], (floor, column, row))
            case "goto", 2 | 3:
                self.complain(arguments[0], "goto(X, Y) takes whole numbers: tiles, not metres.")
            case "wait", 1:
                try:
                    return Wait(parse_duration(texts[0], bare_unit="s"))
                except ValueError as error:
                    self.complain(arguments[0], str(error))
            case "interact", 2:
                return Interact(*arguments)
            case known, _ if known in _FORMS:
                self.complain(name, f"write {_FORMS[known]}")
            case known, _ if known in self._callable:
                self.complain(name, f"a macro takes no arguments: write {known}();")
            case _ if self.readable:
                choices = ["goto", "wait", "interact", *self._callable]
                self.complain(name, unknown("command or macro", name.text, choices))
        return None

    def _sort(self, blocks: list[Block]) -> None:
        own = set(blocks)
        calls = {
            block: {
                i.macro: None for i in block.instructions if isinstance(i, Call) and i.macro in own
            }
            for block in blocks
        }
        while True:
            try:
                self.blocks = list(TopologicalSorter(calls).static_order())
                return
            except CycleError as error:
                loop: list[Block] = error.args[1][::-1]
            names = [block.name.text for block in loop]
            chain = " -> ".join(names if len(names) < 9 else [*names[:4], "…", *names[-4:]])
            self.complain(
                loop[0].name,
                f"the macro {quoted(names[0])} calls itself ({chain}) and would never end. "
                "Remove one of these calls.",
            )
            del calls[loop[0]][loop[1]]
            loop[0].instructions = [i for i in loop[0].instructions if i != Call(loop[1])]
