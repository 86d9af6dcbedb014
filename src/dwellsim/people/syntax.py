"""The grammar of AIL. Every statement has one shape; what it means is decided later."""

import re
from functools import cache, lru_cache
from itertools import chain
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken

from dwellsim.core.errors import InputError, quoted
from dwellsim.core.garbage import collector_paused
from dwellsim.core.specs import plain_name
from dwellsim.core.textfiles.script_source import ScriptSource

_GRAMMAR = r"""
    start: statement*
    statement: WORD "(" arguments CLOSE block? END*
             | WORD block END* -> bare_block
             | SIMPLE END* -> simple
    arguments: (argument ("," argument)*)?
    argument: (TEXT | QUOTED) ("(" arguments CLOSE)?
    block: OPEN END* statement* "}"

    WORD: /[^\s,(){};"\/]+/
    TEXT: /[^\s,(){};"\/]+( +[^\s,(){};"\/]+)*/
    // The commonest statements, up to a line of them as one token: the parser is slow for each.
    SIMPLE.2: /\w+\(([\w.]+(, ?[\w.]+)*)?\);( *\w+\(([\w.]+(, ?[\w.]+)*)?\);){0,200}/
    QUOTED: /"[^"\n]*"/
    CLOSE: ")"
    OPEN: "{"
    END: ";"

    %ignore /\s+/
    %ignore /\/\/[^\n]*/
    %ignore /\/\*.*?\*\//s
"""
_SHORT = 100_000  # characters
_SIMPLE_WORD, _SIMPLE_STATEMENT = re.compile(r"[\w.]+"), re.compile(r"\w[^;]*")


class Word(NamedTuple):
    """A name or a value in a script, with its position."""

    text: str
    line: int
    column: int
    #: Of a word such as uniform(1, 2).
    arguments: "tuple[Word, ...] | None" = None

    def spelling(self) -> str:
        if self.arguments is None:
            return self.text
        return f"{self.text}({', '.join(word.spelling() for word in self.arguments)})"


class Statement(NamedTuple):
    """One statement: `name(arguments);` or `name(arguments) { body }`."""

    name: Word
    arguments: tuple[Word, ...]
    body: "list[Statement] | None"
    #: Where a semicolon should have been.
    unfinished: Word | None


def _word(token: Token) -> Word:
    text = token[1:-1] if token.type == "QUOTED" else token.value
    return Word(plain_name(text), token.line or 1, token.column or 1)


class _TooDeep(Exception):
    pass


class _StatementBuilder(Transformer[Token, list[Statement]]):
    """The builder of statements. Each of the rules for them gives a list."""

    def start(self, parts: list[list[Statement]]) -> list[Statement]:
        return list(chain.from_iterable(parts))

    def statement(self, parts: list[Any]) -> list[Statement]:
        name, arguments, close, *rest = parts
        body = rest[0] if rest and isinstance(rest[0], list) else None
        unfinished = None if rest else Word(";", close.line, close.column + 1)
        return [Statement(_word(name), arguments, body, unfinished)]

    def simple(self, parts: list[Any]) -> list[Statement]:
        line, found = parts[0].line, []
        for statement in _SIMPLE_STATEMENT.finditer(parts[0]):
            column, (name, arguments) = parts[0].column + statement.start(), _split(statement[0])
            words = tuple([Word(text, line, column + offset) for text, offset in arguments])
            found.append(Statement(Word(name, line, column), words, None, None))
        return found

    def bare_block(self, parts: list[Any]) -> list[Statement]:
        return [Statement(_word(parts[0]), (), parts[1], None)]

    def arguments(self, words: list[Word]) -> tuple[Word, ...]:
        return tuple(words)

    def argument(self, parts: list[Any]) -> Word:
        word = _word(parts[0])
        if len(parts) == 1:
            return word
        if any(inner.arguments is not None for inner in parts[1]):
            raise _TooDeep(word)
        return word._replace(arguments=parts[1])

    def block(self, parts: list[Token | list[Statement]]) -> list[Statement]:
        return [each for part in parts if isinstance(part, list) for each in part]


@lru_cache(4_096)
def _split(statement: str) -> tuple[str, list[tuple[str, int]]]:
    """A simple statement's name, and each argument with its offset."""
    name, *arguments = [(plain_name(w[0]), w.start()) for w in _SIMPLE_WORD.finditer(statement)]
    return name[0], arguments


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", transformer=_StatementBuilder())


@lru_cache(8)
def _parsed_short(text: str) -> Any:
    """Most loads parse the built-in macros, and many the same script. Nobody changes the result."""
    return _parser().parse(text)


def parse(source: ScriptSource) -> list[Statement]:
    try:
        read = _parsed_short if len(source.text) <= _SHORT else _parser().parse
        with collector_paused():
            statements: Any = read(source.text)
    except UnexpectedCharacters as error:
        if source.text.startswith("/*", error.pos_in_stream or 0):
            message = 'this comment is never closed. End it with "*/".'
        elif error.char == '"':
            message = "this quote is never closed."
        else:
            message = 'a lone "/". A comment starts with "//", and a name with "/" needs quotes.'
        raise InputError([source.problem(error.line, error.column, message)]) from None
    except _TooDeep as error:
        word = error.args[0]
        message = f"{word.text}(…) takes plain values, with no brackets of their own."
        raise InputError([source.problem(word.line, word.column, message)]) from None
    except UnexpectedToken as error:
        raise InputError([source.problem(*_explain(error))]) from None
    return list(statements)


def _explain(error: UnexpectedToken) -> tuple[int, int, str]:
    found, expected = error.token, error.expected
    read = [part for part in error.state.value_stack if isinstance(part, Token)]
    shown = "the end of the script" if found.type == "$END" else quoted(found)
    if "LPAR" in expected and "COMMA" not in expected:
        word = _word(read[-1])
        if word.text == "else":
            return word.line, word.column, "write else { … }; an if goes inside its braces."
        if word.text.startswith("#"):
            return word.line, word.column, 'a comment starts with "//", not "#".'
        return word.line, word.column, f'expected "(" after {quoted(word.text)}, found {shown}.'
    if "COMMA" in expected or "TEXT" in expected:
        wanted = '"," or ")"' if "COMMA" in expected else "a name or a number"
        last = read[-1]
        return last.end_line or 1, last.end_column or 1, f"expected {wanted}, found {shown}."
    if found.type == "$END":
        brace = _word([token for token in read if token.type == "OPEN"][-1])
        return brace.line, brace.column, 'this "{" is never closed. Add a "}".'
    if found == "}":
        return error.line, error.column, 'this "}" closes nothing. Remove it, or add its "{".'
    return error.line, error.column, f"expected an instruction such as goto(…);, found {shown}."
