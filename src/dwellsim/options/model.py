"""The base class of options models, and the decorator that gives a function one's arguments."""

import dataclasses
import inspect
import textwrap
from collections.abc import Callable
from functools import cache, wraps
from typing import Annotated, Any, ForwardRef, NamedTuple, ParamSpec, TypeVar, get_args, get_origin

from dwellsim.core.errors import InputError, Problem, at_option
from dwellsim.core.options import mark
from dwellsim.options.kinds import OptionKind

#: The default of an option that must be given.
REQUIRED = dataclasses.MISSING


class OptionField(NamedTuple):
    """One option of a model."""

    name: str
    kind: OptionKind
    default: Any

    @property
    def help(self) -> str:
        """Its own help, and then its default, unless that is empty."""
        is_shown = self.default and type(self.default) in (int, float, str)
        return f"{self.kind.help} By default {self.default}." if is_shown else self.kind.help

    def checked(self, value: object) -> Any:
        """None stands for the default. Raises InputError, which names this option."""
        if value is None and self.default is not REQUIRED:
            return self.default
        with at_option(mark(self.name)):
            return self.kind.checked(value)


@dataclasses.dataclass(frozen=True)
class CommandOptions:
    """The checked options of a command. Making one raises InputError, with every problem.

    A field that is annotated with an `OptionKind` is an option. Any other, such as a callback, is
    for Python alone.
    """

    def __post_init__(self) -> None:
        problems: list[Problem] = []
        for name, field in self.fields().items():
            try:
                object.__setattr__(self, name, field.checked(getattr(self, name)))
            except InputError as error:
                problems += error.marked_problems
        if problems:
            raise InputError(problems)
        self.check_together()

    def check_together(self) -> None:
        """Raises InputError if options that are each sound do not go together."""

    @classmethod
    @cache
    def fields(cls) -> dict[str, OptionField]:
        return {
            each.name: OptionField(each.name, get_args(each.type)[1], each.default)
            for each in sorted(dataclasses.fields(cls), key=lambda field: field.kw_only is True)
            if get_origin(each.type) is Annotated
        }


Arguments = ParamSpec("Arguments")
Options = TypeVar("Options", bound=CommandOptions)
Result = TypeVar("Result")


def takes(
    model: Callable[Arguments, Options],
) -> Callable[[Callable[[Options], Result]], Callable[Arguments, Result]]:
    """Turns a function of one options model into a function whose arguments are the model's fields.

    Type checkers and editors see those arguments, and `help()` shows each with its meaning.
    """
    parameters = [
        each.replace(annotation=_plain_type(each.annotation))
        for each in inspect.signature(model).parameters.values()
    ]

    def decorate(function: Callable[[Options], Result]) -> Callable[Arguments, Result]:
        signature = inspect.signature(function).replace(parameters=parameters)

        @wraps(function)
        def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
            try:
                signature.bind(*args, **kwargs)
            except TypeError as error:
                raise TypeError(f"{function.__name__}() {error}") from None
            return function(model(*args, **kwargs))

        vars(call)["__signature__"] = signature
        call.__doc__ = f"{inspect.getdoc(function)}\n\n{_described(model)}"
        return call

    return decorate


def _plain_type(annotation: Any) -> Any:
    plain = get_args(annotation)[0] if get_origin(annotation) is Annotated else annotation
    return plain.__forward_arg__ if isinstance(plain, ForwardRef) else plain


def _described(model: Any) -> str:
    lines = (
        textwrap.fill(
            f"{name}: {field.help}", 96, initial_indent=" " * 4, subsequent_indent=" " * 8
        )
        for name, field in model.fields().items()
    )
    return "\n".join(["Arguments:", *lines])
