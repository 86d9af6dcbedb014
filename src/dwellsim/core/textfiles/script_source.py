"""A script's text, with its place in a file."""

from typing import NamedTuple

from dwellsim.core.errors import Problem, SourceLocation


class ScriptSource(NamedTuple):
    """A script's text, and where it stands."""

    text: str
    file: str
    first_line: int | None = 1
    #: A string inside another file, whose lines are not the file's lines.
    embedded: bool = False

    def problem(self, line: int, column: int, message: str) -> Problem:
        if self.embedded or self.first_line is None:
            where = f"line {line}, column {column} of the script"
            return Problem(SourceLocation(self.file, self.first_line), f"{where}: {message}")
        indented = self.first_line > 1  # a block in a scenario, whose columns are not known
        place = SourceLocation(self.file, self.first_line + line - 1, None if indented else column)
        return Problem(place, message)
