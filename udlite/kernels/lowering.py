"""numba's compiler with one change: an index computed at run time does not count from the end.

Allowing for negative indices at every access costs a tenth of udlite's time. A lone constant, as
in `row[-1]`, still works; with bounds checks on, any other negative index is an error.
"""

from typing import Any

from numba.core import compiler, typed_passes
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.types import Array, Integer, Literal, uintp
from numba.core.types.containers import BaseTuple, UniTuple


class _Lower(Lower):
    def lower_getitem(self, result: Any, expression: Any, array: Any, index: Any, call: Any) -> Any:
        return super().lower_getitem(result, expression, array, index, self._unsigned(index, call))

    def lower_setitem(self, array: Any, index: Any, value: Any, call: Any) -> Any:
        return super().lower_setitem(array, index, value, self._unsigned(index, call))

    def _unsigned(self, index: Any, call: Any) -> Any:
        array, kind, *rest = call.args
        items = kind.types if isinstance(kind, BaseTuple) else [kind]
        if (
            not isinstance(array, Array)
            or isinstance(self.typeof(index.name), Literal)
            or not all(isinstance(item, Integer) for item in items)
        ):
            return call
        is_tuple = isinstance(kind, BaseTuple)
        unsigned = UniTuple(uintp, len(items)) if is_tuple else uintp
        return call.replace(args=(array, unsigned, *rest))


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):
    _name = "udlite_lowering"
    lowering_class = _Lower


class Compiler(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        manager = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        manager.passes = [
            (_Lowering if step is typed_passes.NativeLowering else step, description)
            for step, description in manager.passes
        ]
        manager.finalize()
        return [manager]
