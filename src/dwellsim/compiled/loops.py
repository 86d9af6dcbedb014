"""The decorators for loops, which Python calls, and for their parts, which only loops call."""

import gc
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache, partial
from typing import Any, TypeVar, cast

from numba.core import config, event, types
from numba.core.registry import CPUDispatcher
from numba.core.types.misc import unliteral
from numba.core.typing.templates import infer_global

from dwellsim.compiled.cache import Store
from dwellsim.compiled.linking import LoopCompiler, PartCompiler
from dwellsim.core.compile_progress import COMPILING

Function = TypeVar("Function", bound=Callable[..., object])

_OPTIONS = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_ONCE = "Compiling the inner loops. This takes some seconds, once."
_EACH_TIME = (
    "Compiling the inner loops. To keep them for next time, set NUMBA_CACHE_DIR to a folder "
    "that you can write to."
)
_parts: list["_Part"] = []  # Numba holds them only weakly


def compiled(function: Function) -> Function:
    """Compile on first use, and keep the result on disk for later runs."""
    return _loop(function, counts_references=True)


def bare(function: Function) -> Function:
    """The same for a loop that makes no array. It counts no references, which would be slow."""
    return _loop(function, counts_references=False)


def inner(function: Function) -> Function:
    """A part of such a loop. It is compiled and cached with its caller, and works in Python too."""
    infer_global(function, _part(function, counts_references=False))
    return function


def inlined(function: Function) -> Function:
    """The same, and copied into each caller: quicker to run, and slower to compile."""
    infer_global(function, _part(function, counts_references=False, inline=True))
    return function


def _loop(function: Function, counts_references: bool) -> Function:
    if config.DISABLE_JIT:
        return function
    as_part, options = _part(function, counts_references), _OPTIONS | {"_nrt": counts_references}
    loop = _Loop(function, targetoptions=options, pipeline_class=LoopCompiler)
    loop.as_part = as_part
    return cast(Function, loop)


def _part(function: Callable[..., object], counts_references: bool, inline: bool = False) -> Any:
    options = {"_nrt": counts_references, "forceinline": inline, "no_cpython_wrapper": True}
    vars(function)["numba_options"] = options  # by which a fingerprint knows it for a part
    _parts.append(_Part(function, targetoptions=_OPTIONS | options, pipeline_class=PartCompiler))
    return types.Dispatcher(_parts[-1])


class _Part(CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """One version for all constants and widths of integer, where Numba would make many."""
        plain = map(unliteral, arguments)
        wide = [types.int64 if each in types.signed_domain else each for each in plain]
        return super().get_call_template(wide, keywords)

    def add_overload(self, result: Any) -> None:
        """It has no machine code of its own, whose address would serve as its key."""
        result = result._replace(entry_point=object())
        self.targetctx.insert_user_function(result.entry_point, result.fndesc, [result.library])
        self.overloads[result.signature.args] = result


class _Loop(CPUDispatcher):  # type: ignore[misc]
    as_part: Any

    @property
    def _numba_type_(self) -> Any:
        """What another loop gets when it calls this one."""
        return self.as_part

    def _compilation_chain_init_hook(self) -> None:
        """Other packages' extensions of Numba are looked for only when there is compiling to do."""

    def compile(self, signature: Any) -> Any:
        if not isinstance(self._cache, Store):
            with suppress(RuntimeError):  # there is no folder that can be written to
                self._cache: Any = Store(self.py_func)
        kept = isinstance(self._cache, Store)
        with (
            self._cache.turn(partial(_announce, kept)) if kept else nullcontext(),
            event.install_listener("numba:compile", _Miss(kept)),
            _no_collecting(),
        ):
            return super().compile(signature)


class _Miss(event.Listener):  # type: ignore[misc]
    def __init__(self, kept: bool) -> None:
        self.kept = kept

    def on_start(self, _: object) -> None:
        _announce(self.kept)

    def on_end(self, _: object) -> None:
        pass


def _announce(kept: bool) -> None:
    _say(_ONCE if kept else _EACH_TIME)


@cache
def _say(words: str) -> None:
    """On standard error, unless the program has set up logging otherwise."""
    logging.getLogger("dwellsim.compiled").warning(words)


@contextmanager
def _no_collecting() -> Iterator[None]:
    """The compiler makes millions of objects, which are slow to look through."""
    was_on = gc.isenabled()
    gc.disable()
    COMPILING.set()
    try:
        yield
    finally:
        COMPILING.clear()
        if was_on:
            gc.enable()
