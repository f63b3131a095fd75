"""Spare LLVM most of its work on a first run.

numba optimises each function three times and makes machine code for it, and then does all that
again within every caller. Here it is done once, and only for what Python calls.
"""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Library(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        passes = self._codegen._module_pass_manager(opt=2)
        passes, *builder = passes if isinstance(passes, tuple) else [passes]  # by LLVM's version
        passes.run(self._final_module, *builder)


class _InnerLibrary(_Library):
    """Code that is only ever linked into other code."""

    codegen = SimpleNamespace(set_env=lambda *_: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class OuterCompiler(Compiler):
    library_class = _Library

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library_class(self.state.targetctx.codegen(), function.__name__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class InnerCompiler(OuterCompiler):
    library_class = _InnerLibrary
