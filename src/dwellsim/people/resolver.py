"""Finds what the instructions of a script name, and reports at their lines what is not there."""

from typing import NamedTuple

from dwellsim.errors import Problems, quoted
from dwellsim.people.script import Block, Goto, Interact
from dwellsim.people.syntax import Word
from dwellsim.people.targets import TargetError, Targets
from dwellsim.space import Footprint


class Destination(NamedTuple):
    label: str
    thing: Footprint


#: What a goto or an interact names: ("sensor" or None, name), or (floor, column, row).
TargetKey = tuple[str | None, str] | tuple[int, int, int]


class Resolver:
    def __init__(self, targets: Targets, problems: Problems) -> None:
        self.targets = targets
        self.problems = problems
        self._found: dict[TargetKey, Destination] = {}

    def destination(self, block: Block, instruction: Goto | Interact) -> Destination | None:
        word = instruction[0]
        try:
            if isinstance(instruction, Interact):
                self.targets.commands(word.text)
                return self._look_up(("sensor", word.text))
            return self._look_up(instruction.tile or (None, word.text))
        except TargetError as error:
            if word.text not in self.problems.broken_names:
                self.complain(block, word, str(error))
            return None

    def command(self, block: Block, instruction: Interact) -> tuple[str, str] | None:
        sensor, command = instruction
        try:
            return sensor.text, self.targets.command(sensor.text, command.text)
        except TargetError as error:
            self.complain(block, command, str(error))
            return None

    def check(self, block: Block) -> None:
        """Report the block's unknown names, whether or not anyone runs it."""
        for instruction in block.instructions:
            if isinstance(instruction, Goto):
                self.destination(block, instruction)
            elif isinstance(instruction, Interact) and self.destination(block, instruction):
                self.command(block, instruction)

    def complain(self, block: Block, word: Word, message: str) -> None:
        self.problems.add(*block.source.problem(word.line, word.column, message))

    def _look_up(self, key: TargetKey) -> Destination:
        if key not in self._found:
            if len(key) == 3:
                self._found[key] = Destination(
                    f"tile ({key[1]}, {key[2]})", self.targets.tile(*key)
                )
            else:
                self._found[key] = Destination(quoted(key[1]), self.targets.named(key[1], key[0]))
        return self._found[key]
