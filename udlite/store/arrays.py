"""Arrays as bytes that compress well."""

from typing import Any

import numpy as np

from udlite.errors import require
from udlite.kernels.arrays import Array

_DTYPES = "|b1", "|u1", "|i1", "<i2", "<u2", "<i4", "<i8", "<f4"


def encode(array: Array) -> tuple[dict[str, Any], bytes]:
    """Its description, and all the items' first bytes, then all their second bytes, and so on."""
    node = {"dtype": array.dtype.str, "shape": array.shape, "planes": True}
    if array.dtype.kind == "i" and array.ndim == 1 and (array[1:] >= array[:-1]).all():
        array, node["differences"] = np.diff(array, prepend=array.dtype.type(0)), True
    return node, np.ascontiguousarray(array).reshape(-1, 1).view(np.uint8).T.tobytes()


def decode(node: dict[str, Any], data: bytes) -> Array:
    require(node["dtype"] in _DTYPES and min(node["shape"]) >= 0)
    dtype, flat = np.dtype(node["dtype"]), np.frombuffer(data, np.uint8)
    if node.get("planes"):
        planes = flat.reshape(dtype.itemsize, -1)
        flat = np.stack(list(planes), 1)
    require(dtype.kind != "b" or flat.max(initial=0) <= 1)
    array = flat.view(dtype).reshape(node["shape"])
    return array.cumsum(dtype=dtype) if node.get("differences") else array
