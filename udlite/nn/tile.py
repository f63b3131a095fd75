"""A few rows and columns of a matrix product, summed in registers."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from udlite.kernels.jit import address
from udlite.kernels.vectors import INT32, INT64, broadcast
from udlite.nn.products import DEPTH, choose, features_of

PANEL = 32  # columns whose byte weights lie together
TILE_ROWS = 6
LONE_REGISTERS = 6  # across a tile of one row: enough sums to keep the processor busy
SCALE, BIAS, START = range(3)  # the rows of `Dense.affine`


class _Array:
    """An array argument, while code is generated."""

    def __init__(self, context: Any, builder: Any, kind: Any, value: Any) -> None:
        self.builder, self.arguments = builder, (context, builder, kind, value)
        self.item_bits = kind.dtype.bitwidth
        shape = context.make_array(kind)(context, builder, value).shape
        self.shape = cgutils.unpack_tuple(builder, shape)

    def pointer(self, kind: Any, *index: Any) -> Any:
        item, lanes = getattr(kind, "element", kind), getattr(kind, "count", 1)
        count = INT64(lanes * getattr(item, "width", 32) // self.item_bits)
        places = [INT64(at) if isinstance(at, int) else at for at in index]
        return self.builder.bitcast(address(*self.arguments, places, count), kind.as_pointer())

    def read(self, kind: Any, *index: Any) -> Any:
        return self.builder.load(self.pointer(kind, *index), align=1)


@intrinsic(prefer_literal=True)
def tile(_: Any, arrays: Any, row: Any, column: Any, height: Any) -> Any:
    """Compute `height` rows of `out` from this row and column on, and return the next column.

    `arrays` are the fields of x, rows, the fields of the layer, and out, as in `multiply`.
    """
    if not isinstance(height, types.IntegerLiteral):
        return None
    is_float = arrays[0].dtype == types.float32
    if is_float != (arrays[3].dtype == types.float32):
        return None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = cgutils.unpack_tuple(builder, args[0])
        x, row_scales, rows, weights, affine, out = (
            _Array(context, builder, *pair) for pair in zip(arrays, values, strict=True)
        )
        products = choose(features_of(context.codegen()), is_float)
        number, depth = (ir.FloatType(), 1) if is_float else (INT32, DEPTH)
        vector = ir.VectorType(number, products.lanes)
        floats = ir.VectorType(ir.FloatType(), products.lanes)

        def count_up(first: Any, count: int, step: int, end: Any) -> list[Any]:
            """Places past the end repeat the last one, so there is no code for a remainder."""
            last = builder.sub(end, INT64(step))
            places = (builder.add(first, INT64(step * n)) for n in range(count))
            return [builder.select(builder.icmp_signed("<", at, last), at, last) for at in places]

        def weights_at(step: Any, column: Any) -> Any:
            if is_float:
                return weights.read(vector, step, column)
            within = builder.mul(builder.urem(column, INT64(PANEL)), INT64(DEPTH))
            return weights.read(vector, builder.udiv(column, INT64(PANEL)), step, within)

        def first_sums(column: Any) -> Any:
            if is_float or products.is_centred:
                return vector(None)
            return builder.fptosi(affine.read(floats, START, column), vector)

        targets = count_up(args[1], height.literal_value, 1, rows.shape[0])
        sources = [rows.read(INT64, target) for target in targets]
        registers = products.registers if len(targets) > 1 else LONE_REGISTERS
        columns = count_up(args[2], registers, products.lanes, affine.shape[1])
        starts = [first_sums(column) for column in columns]
        sums = [[cgutils.alloca_once_value(builder, start) for start in starts] for _ in targets]

        n_steps = builder.udiv(x.shape[1], INT64(depth * products.steps))
        with cgutils.for_range(builder, n_steps) as loop:
            first = builder.mul(loop.index, INT64(products.steps))
            steps = [builder.add(first, INT64(n)) for n in range(products.steps)]
            panel = [[weights_at(step, column) for step in steps] for column in columns]
            for source, row_sums in zip(sources, sums, strict=True):
                inputs = [x.read(number, source, builder.mul(at, INT64(depth))) for at in steps]
                for own_weights, cell in zip(panel, row_sums, strict=True):
                    terms = list(zip(inputs, own_weights, strict=True))
                    builder.store(products.add(builder, builder.load(cell), terms), cell)

        signature = ir.FunctionType(floats, [floats] * 3)
        name = f"llvm.fmuladd.v{products.lanes}f32"
        fma = cgutils.get_or_insert_function(builder.module, signature, name)
        affines = [[affine.read(floats, n, column) for n in (SCALE, BIAS)] for column in columns]
        for target, source, row_sums in zip(targets, sources, sums, strict=True):
            row_scale = broadcast(builder, row_scales.read(floats.element, source), products.lanes)
            for column, cell, (scale, bias) in zip(columns, row_sums, affines, strict=True):
                result = builder.load(cell)
                result = result if is_float else builder.sitofp(result, floats)
                result = builder.call(fma, [builder.fmul(result, row_scale), scale, bias])
                builder.store(result, out.pointer(floats, target, column), align=1)
        return builder.add(columns[-1], INT64(products.lanes))

    return types.int64(arrays, types.int64, types.int64, height), generate
