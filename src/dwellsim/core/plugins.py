"""Finds users' own classes: in plug-in files, and in installed packages."""

import os
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any, Generic, Protocol, TypeVar

from dwellsim.core.errors import DwellsimError, InputError, RunError, SourceLocation
from dwellsim.core.options import Option

_PREFIX = "dwellsim_plugin:"


class _Named(Protocol):
    @classmethod
    def type_name(cls) -> str: ...


Kind = TypeVar("Kind", bound=_Named)


class KindCatalogue(Generic[Kind]):
    """The kinds of one family, such as sensors, that a scenario may name in `type`.

    `local` are the built-in kinds, followed by those of plug-in files. If two have the same name,
    the later one wins.
    """

    #: Whether each kind is a Spec with keys of its own, which the JSON Schema lists.
    in_schema = False

    def __init__(self, local: Iterable[type[Kind]]) -> None:
        self._local = list(local)

    def installed(self) -> Iterable[type[Kind]]:
        """The kinds of installed packages. They are imported only for a name that is not local."""
        raise NotImplementedError

    def class_of(self, kind: type[Kind]) -> type:
        """The class whose name is also accepted as this kind's `type`."""
        return kind

    def has_kind_from(self, module: ModuleType) -> bool:
        return any(self.class_of(kind).__module__ == module.__name__ for kind in self._local)

    @cached_property
    def kinds(self) -> dict[str, type[Kind]]:
        """All kinds, by `type`."""
        return {kind.type_name(): kind for kind in (*self.installed(), *self._local)}

    def find(self, name: str) -> type[Kind] | None:
        def among(kinds: Iterable[type[Kind]]) -> type[Kind] | None:
            names = ((k, (k.type_name(), self.class_of(k).__name__.casefold())) for k in kinds)
            return next((kind for kind, own in names if name.casefold() in own), None)

        return among(reversed(self._local)) or among(self.kinds.values())


def plugin_files(given: Iterable[str | Path] | Path) -> list[Path]:
    """Each file once. One file stands for a list of one."""
    files = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not all(isinstance(file, str | os.PathLike) for file in files):
        message = "give the paths of Python files. To use a class, save it in such a file."
        raise InputError.at(Option.PLUGINS, message)
    return list({os.path.realpath(file): Path(file) for file in files}.values())


def load_files(files: Iterable[str | Path]) -> list[ModuleType]:
    """Run each plug-in file, and return it as a module."""
    return [_load(file) for file in plugin_files(files)]


def installed(group: str, kinds_in: Callable[[ModuleType], list[Any]]) -> list[Any]:
    """The classes in a group of entry points. Each entry names a class, or a module of them."""
    kinds = []
    for entry in entry_points(group=group):
        try:
            loaded = entry.load()
        except Exception as error:
            raise InputError.at(
                entry.value, f"this installed plug-in fails to load: {error!r}. Fix or remove it."
            ) from error
        kinds += kinds_in(loaded) if isinstance(loaded, ModuleType) else [loaded]
    return kinds


def defined_in(module: ModuleType, base: type) -> list[Any]:
    """The public subclasses of `base` that the module itself defines."""
    return [
        kind
        for name, kind in vars(module).items()
        if isinstance(kind, type)
        and issubclass(kind, base)
        and kind.__module__ == module.__name__
        and not name.startswith("_")
    ]


def place_of(error: BaseException) -> str:
    """The last line of a plug-in file in the error's traceback, as "FILE:LINE: ", or ""."""
    lines = [
        f"{frame.f_code.co_filename}:{line}: "
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").startswith(_PREFIX)
    ]
    return lines[-1] if lines else ""


@contextmanager
def naming_faults() -> Iterator[None]:
    """An exception that passed through a plug-in file becomes a RunError with its line there."""
    try:
        yield
    except Exception as error:
        if isinstance(error, DwellsimError) or not (place := place_of(error)):
            raise
        raise RunError(f"{place}this plug-in failed: {type(error).__name__}: {error}") from error


def _load(path: Path) -> ModuleType:
    module = ModuleType(f"{_PREFIX}{path.resolve()}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # where pydantic looks up the names in annotations
    try:
        exec(compile(path.read_bytes(), str(path), "exec"), vars(module))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", None)
        message = f"this plug-in fails to load: {type(error).__name__}: {error}"
        raise InputError.at(SourceLocation(str(path), line), message) from error
    return module
