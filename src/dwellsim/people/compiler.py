"""Turns checked statements into steps, with every name looked up and every target reachable."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple, get_args

from dwellsim.core import limits
from dwellsim.core.distributions import REST, SHARE, Distribution, number
from dwellsim.core.errors import Problems, quoted, unknown
from dwellsim.core.specs.base import check_name
from dwellsim.core.specs.calendar import parse_clock
from dwellsim.people import steps
from dwellsim.people.amounts import parse_length, parse_times
from dwellsim.people.blocks import Step, StepBlock
from dwellsim.people.conditions import Condition
from dwellsim.people.errands import Approach, PutDown
from dwellsim.people.known_places import KnownPlaces
from dwellsim.people.legs import STIR_GAPS, Leg, fidgeting, is_a_walk, legs_of, resting
from dwellsim.people.outer_doors import ComeHome, Leave
from dwellsim.people.script import Definition, Script
from dwellsim.people.seat_steps import Sit, UseNearest
from dwellsim.people.spec import Tendency
from dwellsim.people.syntax import Statement, Word
from dwellsim.space.targets import TargetError

_SWITCHES = {
    "switch_on": True,
    "open": True,
    "take": True,
    "switch_off": False,
    "close": False,
    "put": False,
}
_WANDER_M = 1.5
_MOST_LEGS = 128  # in one WalkPlan, since an interruption copies what is left of it

#: A value in a script, with the script in which it is written.
Written = tuple[Word, Script]
Report = Callable[[Script, Word, ValueError], None]


class _Scope(NamedTuple):
    """The script in which statements stand, and the arguments of their macro."""

    script: Script
    arguments: dict[str, Written]
    #: Whether `rest` means something here.
    timed: bool
    #: Pairs of a kind, such as @toilet, and the object that it stands for inside a `use`.
    bound: tuple[tuple[str, str], ...] = ()

    def written(self, word: Word) -> Written:
        """The word, with the macro's arguments put in for its parameters."""
        if not self.arguments and not self.bound:
            return word, self.script
        if word.arguments is not None:
            inner = tuple(self.written(argument)[0] for argument in word.arguments)
            return word._replace(
                arguments=tuple(w._replace(arguments=None) for w in inner)
            ), self.script
        word, script = self.arguments.get(word.text, (word, self.script))
        for kind, name in self.bound:
            if word.text == kind or word.text.endswith(f" near {kind}"):
                word = word._replace(text=word.text.removesuffix(kind) + name)
        return word, script


class CompiledMacro(NamedTuple):
    """A macro's block, with what is wrong in it and in all that it calls."""

    block: StepBlock
    faults: list[tuple[Script, Word, ValueError]]
    #: Whether it needs furniture that is someone else's, or unsuited.
    is_makeshift: bool


def report_fault(problems: Problems, script: Script, word: Word, error: ValueError) -> None:
    """Report it at its place in the script, unless it only follows from an entry that is faulty."""
    if word.text not in problems.broken_names:
        script.report(word, str(error))


class _Refused(Exception):
    """A value was at fault, and has been reported."""


class ScriptCompiler:
    """The compiler of a script's definitions into blocks of steps for one person.

    A macro is compiled once for each set of arguments that it is called with.
    """

    def __init__(self, places: KnownPlaces, report: Report) -> None:
        self.places, self._tell = places, report
        self._current = StepBlock()
        self._faults: dict[StepBlock, list[tuple[Script, Word, ValueError]]] = defaultdict(list)
        self._calls: dict[StepBlock, list[StepBlock]] = defaultdict(list)
        self._makeshift: set[StepBlock] = set()
        self._blocks: dict[tuple[Any, ...], StepBlock] = {}
        self._statements = 0
        self._waiting: list[tuple[StepBlock, list[Statement], _Scope]] = []

    def compile(self, definition: Definition, timed: bool = False) -> StepBlock:
        self._current = StepBlock()
        block = self._instance(definition, (), timed, ())
        while self._waiting:  # a list of our own, as macros may nest deeper than Python's stack
            pending, statements, scope = self._waiting.pop()
            self._current, last_resorts = pending, self.places.last_resorts
            if statements and self._statements > limits.VALUES:
                fault = f"its macros make more than the limit of {limits.VALUES:,} statements."
                self._report(scope.script, statements[0].name, ValueError(fault))
                self._waiting.clear()
            else:
                pending.steps = self._steps(statements, scope)
            if self.places.last_resorts > last_resorts:
                self._makeshift.add(pending)
        return block

    def compile_macro(self, macro: Definition) -> CompiledMacro:
        """As an activity of a routine."""
        block = self.compile(macro, timed=True)
        called = [block]
        for each in called:
            called += [other for other in self._calls.get(each, ()) if other not in called]
        faults = [fault for each in called for fault in self._faults.get(each, ())]
        return CompiledMacro(block, faults, not self._makeshift.isdisjoint(called))

    def _report(self, script: Script, word: Word, error: ValueError) -> None:
        self._faults[self._current].append((script, word, error))
        self._tell(script, word, error)

    def condition(self, word: Word, script: Script) -> Condition | None:
        try:
            return self.places.condition(word.text)
        except ValueError as error:
            self._report(script, word, error)
            return None

    def _instance(
        self,
        macro: Definition,
        arguments: tuple[Written, ...],
        timed: bool,
        bound: tuple[tuple[str, str], ...],
    ) -> StepBlock:
        key = macro, timed, bound, *(word.spelling() for word, _ in arguments)
        if key not in self._blocks:
            self._blocks[key] = StepBlock(f"{macro.place()}: {quoted(macro.name.text)}")
            if len(self._blocks) <= limits.ENTITIES:
                scope = _Scope(
                    macro.script, dict(zip(macro.parameters, arguments, strict=True)), timed, bound
                )
                self._waiting.append((self._blocks[key], macro.body, scope))
            else:
                fault = f"macros are called in more than the limit of {limits.ENTITIES:,} ways."
                self._report(macro.script, macro.name, ValueError(fault))
        self._calls[self._current].append(self._blocks[key])
        return self._blocks[key]

    def _steps(self, statements: list[Statement], scope: _Scope) -> list[Step]:
        self._statements += len(statements)
        found: list[Step] = []
        legs: list[Leg] = []
        known_legs: dict[int, Leg | None] = {}
        for position, statement in enumerate(statements):
            try:
                if statement.body is None:
                    # A statement that is repeated is one object, and a leg never changes.
                    if leg := known_legs.get(id(statement)):
                        legs.append(leg)
                        continue
                    leg, step = self._command(statement, scope)
                    known_legs[id(statement)] = leg if step is None else None
                else:
                    leg, step = (
                        None,
                        self._block(statement, statements[position + 1 : position + 2], scope),
                    )
            except _Refused:
                continue
            legs += [leg] if leg else []
            if step is not None:
                found += [*_walk_plans(legs), step]
                legs = []
        return found + _walk_plans(legs)

    def _read(self, word: Word, scope: _Scope, read: Callable[[Word], Any]) -> Any:
        word, script = scope.written(word)
        try:
            return read(word)
        except ValueError as error:
            self._report(script, word, error)
            raise _Refused from None

    def _text(self, word: Word, scope: _Scope, read: Callable[[str], Any] = str) -> Any:
        return self._read(word, scope, lambda word: read(word.spelling()))

    def _duration(self, word: Word, scope: _Scope) -> Distribution:
        def read(word: Word) -> Distribution:
            distribution = parse_length(word.spelling())
            if distribution.kind in (REST, SHARE) and not scope.timed:
                raise ValueError(
                    f"{word.text} has a meaning only in a routine's activity, or in during."
                )
            return distribution

        distribution: Distribution = self._read(word, scope, read)
        return distribution

    def _command(self, statement: Statement, scope: _Scope) -> tuple[Leg | None, Step | None]:
        """A leg, a step, or a leg and then a step."""
        name, words, places = statement.name.text, statement.arguments, self.places
        if macro := scope.script.macro_called(statement):
            return None, self._instance(
                macro, tuple(map(scope.written, words)), scope.timed, scope.bound
            )
        target = scope.written(words[0])[0].spelling() if len(words) == 1 else ""
        if name == "put" and places.is_thing(target):
            return None, PutDown(self._text(words[0], scope, places.sought))
        fetches = name == "take" and places.is_thing(target)
        if fetches or name == "help_up" or (name == "goto" and places.moves(target)):
            read = places.someone if name == "help_up" else places.sought
            return None, Approach(self._text(words[0], scope, read), name)
        if name == "goto" and len(words) == 1:
            leg = self._text(words[0], scope, places.way_to)
            if seats := places.seats(target):
                return None, Sit(seats)
            return leg, None
        if name == "goto":
            column, row, floor = [*(self._text(word, scope, _tile_number) for word in words), 0][:3]
            return self._read(words[0], scope, lambda _: places.way_to((floor, column, row))), None
        if name == "roam":
            return places.way_to_anywhere(), None
        if name in STIR_GAPS:
            radius = self._text(words[1], scope, number) if words[1:] else _WANDER_M
            distribution = self._duration(words[0], scope)
            return resting(distribution, STIR_GAPS[name], radius if name == "wander" else 0), None
        if name == "fidget":
            pause, stir = (self._duration(w, scope._replace(timed=False)) for w in words[1:])
            return fidgeting(self._duration(words[0], scope), pause, stir), None
        if name == "interact":
            leg = self._text(words[0], scope, places.way_to_sensor)
            sensor = self._text(words[0], scope)
            command = self._text(words[1], scope, lambda text: places.targets.command(sensor, text))
            return leg, steps.Interact(sensor, command)
        if name in _SWITCHES:
            fixture = self._text(words[0], scope, lambda text: places.part(text, "switch" in name))
            leg = None if name == "put" else self._way_to_fixture(words[0], scope, fixture)
            return leg, steps.SetFixture(fixture, _SWITCHES[name])
        if name == "leave":
            word = words[0] if words else statement.name._replace(text="@exit")
            door = self._text(word, scope, places.exit)
            way = StepBlock("", _walk_plans([self._way_to_fixture(word, scope, door)]))
            return None, Leave(way, door)
        if name == "send":
            to = self._text(words[1], scope, places.person) if words[1:] else None
            places.needs.messages.add(text := self._text(words[0], scope))
            return None, steps.Send(text, to)
        if name == "wait_until":
            return None, steps.WaitUntil(self._text(words[0], scope, parse_clock))
        if name == "shut_doors":
            return None, steps.ShutDoors()
        return None, ComeHome() if name == "come_home" else steps.Light(name == "light_on")

    def _way_to_fixture(self, word: Word, scope: _Scope, fixture: int) -> Any:
        return self._read(word, scope, lambda _: self.places.way_to(fixture))

    def _block(
        self, statement: Statement, following: list[Statement], scope: _Scope
    ) -> Step | None:
        name, words = statement.name.text, statement.arguments

        def body(
            of: Statement | None = statement, timed: bool = False, inner: _Scope = scope
        ) -> StepBlock:
            inner = inner._replace(timed=True) if timed else inner
            label = f"{scope.script.place(statement.name)}: this {name}"
            return StepBlock(label, self._steps(of.body or [], inner) if of else [])

        otherwise = next(
            (s for s in following if s.name.text == "else" and s.body is not None), None
        )
        if name in ("activity", "incident"):
            table = "activities" if name == "activity" else "incidents"
            labelled = steps.Labelled(body(), table, self._text(words[0], scope, check_name))
            self.places.needs.labels.add(labelled.name)
            return labelled
        if name == "repeat":
            times = self._text(words[0], scope, parse_times) if words else None
            return steps.Repeat(body(), times)
        if name == "during":
            return steps.During(body(timed=True), self._duration(words[0], scope))
        if name == "use":
            fixtures = self._text(words[0], scope, self.places.alternatives)
            if len(fixtures) == 1:
                return steps.UseFixture(body(), fixtures[0].number)
            kind = self._text(words[0], scope)
            scopes = (scope._replace(bound=(*scope.bound, (kind, each.name))) for each in fixtures)
            uses = [
                steps.UseFixture(body(inner=inner), each.number)
                for each, inner in zip(fixtures, scopes, strict=True)
            ]
            return UseNearest(uses, [each.tile for each in fixtures])
        if name == "in_full":
            return steps.InFull(body())
        if name == "chance":
            chance = self._text(words[0], scope, _chance)
            tendency = self._text(words[1], scope, _tendency) if words[1:] else None
            return steps.Chance(chance, tendency, body(), body(otherwise))
        if name == "choose":
            options = statement.body or []
            totals = list(accumulate(self._text(o.arguments[0], scope, number) for o in options))
            if options and not any(totals):
                fault = ValueError("choose needs a weight above 0.")
                self._report(scope.script, statement.name, fault)
            if not any(totals):
                return None
            return steps.Choose([body(option) for option in options], totals)
        if name == "if" and words[0].text == "has" and words[0].arguments:
            wanted = (scope.written(word)[0].text for word in words[0].arguments)
            return body(statement if all(map(self.places.has, wanted)) else otherwise)
        if name == "if" and words[0].text == "between" and words[0].arguments is not None:
            if len(words[0].arguments) != 2:
                fault = ValueError("write between(FROM, UNTIL), such as between(22:00, 06:30).")
                self._report(scope.script, words[0], fault)
                return None
            since, until = (self._text(word, scope, parse_clock) for word in words[0].arguments)
            return steps.Between(since, until, body(), body(otherwise))
        if name == "if":
            return steps.If(self._text(words[0], scope, self._required), body(), body(otherwise))
        return None  # an else, which its if has taken

    def _required(self, text: str) -> Condition:
        if condition := self.places.condition(text):
            return condition
        raise TargetError(f"{quoted(text)} is no condition. Write it like tv == ON, or co2 > 900.")


def _walk_plans(legs: list[Leg]) -> list[Step]:
    return [_walk_plan(tuple(legs[n : n + _MOST_LEGS])) for n in range(0, len(legs), _MOST_LEGS)]


@lru_cache(maxsize=4_096)
def _walk_plan(legs: tuple[Leg, ...]) -> Step:
    """People with the same macros have many of these in common."""
    first_goto = next((n for n, leg in enumerate(legs) if is_a_walk(leg)), None)
    return steps.WalkPlan(legs_of(list(legs)), first_goto)


def _tile_number(text: str) -> int:
    if not re.fullmatch(r"[+-]?[0-9]{1,9}", text):
        raise ValueError("goto(X, Y) takes whole numbers: tiles, not metres.")
    return int(text)


def _chance(text: str) -> float:
    chance = number(text[:-1].strip()) / 100 if text.endswith("%") else number(text)
    if chance > 1:
        raise ValueError(f"a chance is from 0 to 1, or 0% to 100%, not {text}.")
    return chance


def _tendency(text: str) -> str:
    if text not in get_args(Tendency):
        raise ValueError(unknown("trait of odds", text, get_args(Tendency)))
    return text
