"""Pass a model's arrays to a kernel at the cost of one argument.

At every call numba works out the type of each array in a named tuple and unpacks it. For a short
sentence that takes longer than the parsing.
"""

from collections.abc import Iterator
from itertools import count
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba import typeof
from numba.core import types
from numba.core.datamodel.models import TupleModel
from numba.core.types import containers
from numba.extending import NativeValue, register_model, unbox
from numba.np.arrayobj import populate_array

Record = TypeVar("Record", bound=tuple[Any, ...])

INT64 = ir.IntType(64)


def pinned(record: Record) -> Record:
    """A stand-in with the same attributes, which kernels get as the named tuple itself."""
    return cast(Record, _Pinned(record))


class _Pinned:
    def __init__(self, record: Any) -> None:
        self.record = record  # which keeps the arrays alive
        self.slots = b"".join(_slots(record))
        self._numba_type_ = _PinnedType(list(typeof(record)), type(record))

    def __getattr__(self, name: str) -> Any:
        return getattr(self.record, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return pinned, (self.record,)  # a copy's arrays lie elsewhere


def _slots(value: Any) -> Iterator[bytes]:
    """Eight bytes for each number, and for each array's address, lengths and strides."""
    if isinstance(value, tuple):
        for item in value:
            yield from _slots(item)
    elif isinstance(value, np.ndarray):
        numbers = value.ctypes.data, *value.shape, *value.strides
        yield np.array(numbers, np.int64).tobytes()
    else:
        yield np.array(value, np.int64 if type(value) is int else None).tobytes().ljust(8)


class _PinnedType(containers.NamedTuple):
    def __init__(self, items: list[Any], record_class: type) -> None:
        super().__init__(items, record_class)
        self.name: str = f"pinned {self.name}"


register_model(_PinnedType)(TupleModel)


@unbox(_PinnedType)
def _unbox(kind: Any, value: Any, c: Any) -> Any:
    context, builder, places = c.context, c.builder, count()
    data = c.pyapi.object_getattr_string(value, "slots")
    slots = builder.bitcast(c.pyapi.bytes_as_string(data), INT64.as_pointer())
    c.pyapi.decref(data)

    def take(item: Any) -> Any:
        place = builder.gep(slots, [INT64(next(places))])
        return builder.load(builder.bitcast(place, item.as_pointer()))

    def build(item: Any) -> Any:
        if isinstance(item, containers.BaseTuple):
            return context.make_tuple(builder, item, [build(part) for part in item])
        if not isinstance(item, types.Array):
            model = context.data_model_manager[item]
            return model.from_data(builder, take(model.get_data_type()))
        array = context.make_array(item)(context, builder)
        address = take(array.data.type)
        shape, strides = ([take(INT64) for _ in range(item.ndim)] for _ in range(2))
        size = context.get_abi_sizeof(context.get_data_type(item.dtype))
        return populate_array(array, address, shape, strides, size, None)._getvalue()

    return NativeValue(build(kind))
