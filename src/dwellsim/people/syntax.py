"""The grammar of AIL. Every statement has one shape; what it means is decided later.

    script     statement*
    statement  WORD ( "(" arguments ")" block? | block ) ";"*
    arguments  ( argument ( "," argument )* )?
    argument   ( TEXT | QUOTED ) ( "(" arguments ")" )?
    block      "{" ";"* statement* "}"

TEXT is words with spaces between them. Space and comments may stand between any two of these.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from dwellsim.core.errors import InputError, quoted
from dwellsim.core.garbage import collector_paused
from dwellsim.core.specs import plain_name
from dwellsim.core.textfiles.script_source import ScriptSource
from dwellsim.core.textfiles.text_lines import TextLines

_GAP = r"\s*(?:(?://[^\n]*|/\*(?s:.*?)\*/)\s*)*"
_WORD = r'[^\s,(){};"/]+'
_VALUE = rf'{_WORD}(?: +{_WORD})*|"[^"\n]*"'
# Each of these matches anywhere, and takes the gap that follows. An empty group is a missing part.
_START = re.compile(_GAP)
_NAME = re.compile(rf"({_WORD}|){_GAP}([({{]?){_GAP}")
_ARGUMENT = re.compile(rf"({_VALUE}|){_GAP}([(,)]?){_GAP}")
_MARK = re.compile(rf"([,)]?){_GAP}")
_BRACE = re.compile(rf"[{{}}]{_GAP}")
_ENDS = re.compile(rf"(?:;{_GAP})*")
#: What may be a whole statement with no block. Its text alone then says what it is.
_PLAIN = re.compile(r'([^;{}/"]{0,200};)\s*')
_SHORT = 100_000  # characters


class Word(NamedTuple):
    """A name or a value in a script, with its position."""

    text: str
    #: In characters from the start of its statement.
    offset: int
    #: Where its statement starts, and each repeat of that statement in the same block.
    starts: list[int]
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


def parse(source: ScriptSource) -> list[Statement]:
    read = _parsed_short if len(source.text) <= _SHORT else _parsed
    try:
        return list(read(source.text))
    except _SyntaxFault as fault:
        offset, message = fault.args
        line, column = TextLines(source.text).place_of(offset)
        raise InputError([source.problem(line, column, message)]) from None


class _SyntaxFault(Exception):
    """Its arguments are an offset and a message."""


class _OpenBlock(NamedTuple):
    brace: int
    statements: list[Statement]
    #: Its plain statements by their text. A long script says the same few things many times.
    known: dict[str, Statement]


@collector_paused()
def _parsed(text: str) -> list[Statement]:
    blocks = [_OpenBlock(0, [], {})]  # no recursion, as blocks may nest deeper than Python allows
    _, statements, known = blocks[-1]
    at = _matched(_START, text, 0).end()
    while at < len(text):
        plain = _PLAIN.match(text, at)
        if plain and (statement := known.get(plain[1])):
            statement.name.starts.append(at)
            statements.append(statement)
            at = plain.end()
            if text[at : at + 1] in "/;":
                at = _after_ends(text, _matched(_START, text, at).end())
        elif text[at] == "}":
            if len(blocks) == 1:
                raise _SyntaxFault(at, 'this "}" closes nothing. Remove it, or add its "{".')
            blocks.pop()
            _, statements, known = blocks[-1]
            at = _after_ends(text, _matched(_BRACE, text, at).end())
        else:
            statement, brace, at = _statement(text, at)
            statements.append(statement)
            if statement.body is not None:
                blocks.append(_OpenBlock(brace, statement.body, {}))
                _, statements, known = blocks[-1]
            elif plain and not statement.unfinished:
                known[plain[1]] = statement
    if len(blocks) > 1:
        raise _SyntaxFault(blocks[-1].brace, 'this "{" is never closed. Add a "}".')
    return statements


#: Most loads parse the built-in macros, and many the same script. Nobody changes the result.
_parsed_short = lru_cache(8)(_parsed)


def _statement(text: str, start: int) -> tuple[Statement, int, int]:
    """The statement at `start` with any body still empty, its brace's offset, and its end."""
    head, starts = _matched(_NAME, text, start), [start]
    if not head[1]:
        found = _found(text, start)
        raise _SyntaxFault(start, f"expected an instruction such as goto(…);, found {found}.")
    name = Word(plain_name(head[1]), 0, starts)
    if not head[2]:
        raise _SyntaxFault(start, _no_bracket_after(name.text, _found(text, head.end())))
    if head[2] == "{":
        return Statement(name, (), [], None), head.start(2), _after_ends(text, head.end())
    arguments, closed, at = _arguments(text, head.end(2), head.end(), starts, None)
    if text.startswith("{", at):
        after = _after_ends(text, _matched(_BRACE, text, at).end())
        return Statement(name, arguments, [], None), at, after
    after = _after_ends(text, at)
    unfinished = Word(";", closed - start, starts) if after == at else None
    return Statement(name, arguments, None, unfinished), at, after


def _arguments(
    text: str, last: int, at: int, starts: list[int], owner: Word | None
) -> tuple[tuple[Word, ...], int, int]:
    """The words from `at` up to a ")", where that ends, and where to go on.

    `last` is the end of the "(". `owner` is the value that they belong to, if not the statement.
    """
    words: list[Word] = []
    while True:
        found = _matched(_ARGUMENT, text, at)
        value, mark = found.groups()
        if not value:
            if mark == ")" and not words:
                return (), found.end(2), found.end()
            raise _SyntaxFault(last, f"expected a name or a number, found {_found(text, at)}.")
        word = Word(plain_name(value.strip('"')), at - starts[0], starts)
        last, marked, at = found.end(1), found.end(2), found.end()
        if mark == "(":
            if owner:
                message = f"{owner.text}(…) takes plain values, with no brackets of their own."
                raise _SyntaxFault(starts[0] + owner.offset, message)
            inner, last, at = _arguments(text, marked, at, starts, word)
            word, found = word._replace(arguments=inner), _matched(_MARK, text, at)
            mark, marked, at = found[1], found.end(1), found.end()
        words.append(word)
        if mark == ")":
            return tuple(words), marked, at
        if not mark:
            raise _SyntaxFault(last, f'expected "," or ")", found {_found(text, at)}.')
        last = marked


def _after_ends(text: str, at: int) -> int:
    return _matched(_ENDS, text, at).end()


def _matched(pattern: re.Pattern[str], text: str, at: int) -> re.Match[str]:
    found = pattern.match(text, at)
    assert found
    return found


def _found(text: str, at: int) -> str:
    """The text at that offset, for a message. Raises a fault if the language has no such text."""
    if at == len(text):
        return "the end of the script"
    if value := _matched(_ARGUMENT, text, at)[1]:
        return quoted(value)
    if text.startswith("/*", at):
        raise _SyntaxFault(at, 'this comment is never closed. End it with "*/".')
    if text[at] == '"':
        raise _SyntaxFault(at, "this quote is never closed.")
    if text[at] == "/":
        message = 'a lone "/". A comment starts with "//", and a name with "/" needs quotes.'
        raise _SyntaxFault(at, message)
    return quoted(text[at])


def _no_bracket_after(name: str, found: str) -> str:
    if name == "else":
        return "write else { … }; an if goes inside its braces."
    if name.startswith("#"):
        return 'a comment starts with "//", not "#".'
    return f'expected "(" after {quoted(name)}, found {found}.'
