"""Makes a command's arguments and flags from its options model."""

import inspect
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Annotated, Any

import typer

from dwellsim.cli.spelling import flag_of
from dwellsim.core.errors import InputError, quoted
from dwellsim.core.options import Option
from dwellsim.options.kinds import SwitchKind
from dwellsim.options.model import REQUIRED, CommandOptions, OptionField

#: What the user typed, by the options' names. An option that was left out is not in it.
Given = dict[str, Any]


def switch(name: str, help: str, default: bool | None = False) -> OptionField:
    """A flag that only the terminal has. With the default None, it has a --no- form too."""
    return OptionField(name, SwitchKind(help), default)


def command(
    model: type[CommandOptions],
    *,
    arguments: int = 1,
    required: Collection[str] = (),
    without: Collection[str] = (),
    extra: Iterable[OptionField] = (),
) -> Callable[[Callable[[Given], None]], Callable[..., None]]:
    """Turns a function of what was given into a Typer command.

    The model's first fields are its `arguments`, and the rest are flags. `required` names those
    that only Python may leave out, and `without` those that only Python has.
    """
    own = (field for field in model.fields().values() if field.name not in without)
    fields = [f._replace(default=REQUIRED) if f.name in required else f for f in (*own, *extra)]

    def decorate(function: Callable[[Given], None]) -> Callable[..., None]:
        def call(**typed: Any) -> None:
            given = {
                field.name: _PARSERS[field.name](value) if field.name in _PARSERS else value
                for field in fields
                if (value := typed[field.name]) is not None and value is not _unset(field)
            }
            function(given)

        parameters = [_parameter(field, n < arguments) for n, field in enumerate(fields)]
        vars(call)["__signature__"] = inspect.Signature(parameters)
        call.__annotations__ = {each.name: each.annotation for each in parameters}
        call.__doc__ = function.__doc__
        return call

    return decorate


def _unset(field: OptionField) -> bool | None:
    """What Typer gives for an option that is left out. The model fills in all other defaults."""
    return field.default if isinstance(field.default, bool) else None


def _parameter(field: OptionField, is_argument: bool) -> inspect.Parameter:
    metavar, is_required = field.kind.metavar, field.default is REQUIRED
    if is_argument:
        metavar = metavar if is_required else f"[{metavar}]"
        declared = typer.Argument(metavar=metavar, help=field.help, show_default=False)
    else:
        declared = typer.Option(_flags(field), metavar=metavar, help=field.help, show_default=False)
    return inspect.Parameter(
        field.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=inspect.Parameter.empty if is_required else _unset(field),
        annotation=Annotated[field.kind.typed_as, declared],
    )


def _flags(field: OptionField) -> str:
    flag = flag_of(field.name)
    if isinstance(field.kind, SwitchKind) and field.default is not False:
        return f"{flag}/{flag.replace('--', '--no-')}"
    return flag


def _pairs(option: Option, entries: list[str], form: str) -> Iterator[tuple[str, str]]:
    """Each entry cut at its first equals sign. `form` says how to write one."""
    for entry in entries:
        key, equals, value = map(str.strip, entry.partition("="))
        if not equals:
            raise InputError.at(option.entry(entry), f"write {form}")
        yield key, value


def _settings(entries: list[str]) -> dict[str, str]:
    return dict(_pairs(Option.SETTINGS, entries, "KEY=VALUE, such as --set pace=1.2"))


def _layers(entries: list[str]) -> dict[str, str]:
    return dict(_pairs(Option.LAYERS, entries, "NAME=ROLE, such as --layer A-WALL=walls"))


def _varied(entries: list[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for key, values in _pairs(Option.VARY, entries, "KEY=VALUES, such as --vary pace=0.8,1.2"):
        if key in found:
            message = f"{quoted(key)} is given twice. Join its values by commas."
            raise InputError.at(Option.VARY, message)
        found[key] = values
    return found


def _simulators(entries: list[str]) -> dict[str, list[str]]:
    places: dict[str, list[str]] = {}
    form = 'NAME=WHERE, as in --cosim "gas=python gas.py".'
    for name, where in _pairs(Option.COSIM, entries, form):
        places.setdefault(name, []).append(where)
    return places


#: The options that are mappings in Python, and repeated flags here.
_PARSERS: dict[str, Callable[[list[str]], object]] = {
    "settings": _settings,
    "layers": _layers,
    "vary": _varied,
    "cosim": _simulators,
}
