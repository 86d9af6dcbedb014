"""Has LLVM turn a loop and all its parts into machine code at once.

Left to itself, Numba optimises each function with all that it calls and makes machine code of it,
and then does so again for its caller. For loops of many small parts, that doubles the time.
"""

from typing import Any

from llvmlite.binding import Linkage
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Library(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        """Lightly, to leave less to link."""
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                passes, builder = self._codegen._function_pass_manager(opt=1)
                passes.run(function, builder)


class _PartLibrary(_Library):
    """Only ever linked into another."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _LoopLibrary(_Library):
    def _optimize_final_module(self) -> None:
        """With the parts private, LLVM drops the arrays that one is handed and does not use."""
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal
        super()._optimize_final_module()


class LoopCompiler(Compiler):  # type: ignore[misc]
    library: type[_Library] = _LoopLibrary

    def define_pipelines(self) -> Any:
        state = self.state
        state.library = self.library(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        return super().define_pipelines()


class PartCompiler(LoopCompiler):
    library = _PartLibrary

    def define_pipelines(self) -> Any:
        self.state.flags.no_compile = True
        return super().define_pipelines()
