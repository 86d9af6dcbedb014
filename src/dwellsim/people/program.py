"""Turns checked scripts into what a person runs: rows of legs, commands and calls."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from dwellsim.people.resolver import Destination, Resolver
from dwellsim.people.script import Block, Call, Interact, Wait
from dwellsim.people.syntax import Word
from dwellsim.people.walking import LEG, Legs
from dwellsim.space import Tiles

_STAY = (0, 0, 0, 0)


class Stretch(NamedTuple):
    """Gotos and waits that need no decision on the way, then perhaps (sensor, command)."""

    legs: Legs
    command: tuple[str, str] | None


@dataclass(eq=False, repr=False)
class Routine:
    """A block, ready to run. Read-only, so every copy of a simulation shares it."""

    steps: "list[Stretch | Routine]" = field(default_factory=list)
    #: Totals for one run of it, macros included.
    legs: int = 0
    waiting: int = 0

    def __deepcopy__(self, memo: object) -> Self:
        return self


class Compiler:
    """Compiles for those who live in the same connected region as `person`, who is at `start`."""

    def __init__(self, resolver: Resolver, person: str, start: int) -> None:
        self._resolver = resolver
        self._plan = resolver.targets.plan
        self._person, self._start = person, start
        self._region = self._plan.home_region(np.array([start]))
        self._routines: dict[Block, Routine] = {}
        self._ranges: dict[int, tuple[int, int, int, int] | str] = {}
        self._tiles: list[Tiles] = [np.empty(0, np.int64)]
        self._size = 0

    def tiles(self) -> Tiles:
        """The array that all legs compiled so far point into."""
        return np.concatenate(self._tiles)

    def routine(self, main: Block) -> Routine:
        ahead = [main]  # a stack of our own, as macros may nest deeper than Python's
        while ahead:
            block = ahead[-1]
            if block in self._routines:
                ahead.pop()
                continue
            macros = {i.macro: None for i in block.instructions if isinstance(i, Call)}
            if missing := [macro for macro in macros if macro not in self._routines]:
                ahead += missing
            else:
                self._routines[block] = self._compile(block)
        return self._routines[main]

    def _compile(self, block: Block) -> Routine:
        routine = Routine()
        legs: list[tuple[int, ...]] = []

        def end_stretch(command: tuple[str, str] | None = None) -> None:
            if legs:
                routine.steps.append(Stretch(np.array(legs, LEG), command))
                routine.legs += len(legs)
                routine.waiting += sum(leg[-1] for leg in legs)
                legs.clear()

        for instruction in block.instructions:
            if isinstance(instruction, Wait):
                legs.append((*_STAY, instruction.duration))
            elif isinstance(instruction, Call):
                macro = self._routines[instruction.macro]
                if macro.legs:
                    end_stretch()
                    routine.steps.append(macro)
                    routine.legs += macro.legs
                    routine.waiting += macro.waiting
            elif destination := self._resolver.destination(block, instruction):
                legs.append((*self._way_to(destination, block, instruction[0]), 0))
                if isinstance(instruction, Interact):
                    end_stretch(self._resolver.command(block, instruction))
        end_stretch()
        return routine

    def _way_to(self, destination: Destination, block: Block, word: Word) -> tuple[int, ...]:
        if id(destination) not in self._ranges:
            self._ranges[id(destination)] = self._store(destination)
        ranges = self._ranges[id(destination)]
        if isinstance(ranges, str):
            message = f"{self._person} cannot reach {destination.label}: {ranges}."
            self._resolver.complain(block, word, message)
            return _STAY
        return ranges

    def _store(self, destination: Destination) -> tuple[int, int, int, int] | str:
        """The ranges of the area and of its goals, or else why it has no goal."""
        plan, area = self._plan, destination.thing.interact
        goals = plan.goals(self._region, destination.thing)
        if not len(goals):
            if self._start not in area:
                return plan.why_cut_off(self._start, area)
            goals = np.array([self._start])
        first, middle = self._size, self._size + len(area)
        self._size = middle + len(goals)
        self._tiles += [area, goals]
        return first, middle, middle, self._size
