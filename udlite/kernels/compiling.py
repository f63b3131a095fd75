"""Spare LLVM most of its work on a first run.

numba optimises each function three times and makes machine code for it, and then does all that
again within every caller. Here it is done once, and only for what Python calls.
"""

from copy import copy
from functools import cache
from types import SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

# These are for closures, array expressions and inlined overloads, which no kernel has.
_IDLE_PASSES = {"inline_closure_likes", "nopython_rewrites", "inline_overloads"}


class _Library(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        # Hot loops use explicit vectors, and the others are short.
        tuning = llvm.create_pipeline_tuning_options(2)
        tuning.loop_vectorization = tuning.slp_vectorization = tuning.loop_unrolling = False
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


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


@cache
def _remembering(typing: Any) -> Any:
    """Type inference asks the same questions many times, and numba tries every overload anew."""
    resolve = cache(lambda function, args: typing.resolve_function_type(function, args, {}))
    twin = copy(typing)
    twin.resolve_function_type = lambda function, args, keywords: (
        typing.resolve_function_type(function, args, keywords)
        if keywords
        else resolve(function, tuple(args))
    )
    return twin


class OuterCompiler(Compiler):
    library_class = _Library

    def define_pipelines(self) -> Any:
        [manager] = pipelines = super().define_pipelines()
        manager.passes = [step for step in manager.passes if step[0].name() not in _IDLE_PASSES]
        return pipelines

    def compile_extra(self, function: Any) -> Any:
        self.state.typingctx = _remembering(self.state.typingctx)
        self.state.library = self.library_class(self.state.targetctx.codegen(), function.__name__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class InnerCompiler(OuterCompiler):
    library_class = _InnerLibrary
