"""The model file: a zip of raw arrays, and JSON that nests them as the `Model` type does."""

import json
import math
import zipfile
from functools import cache
from types import NoneType, UnionType
from typing import Any, BinaryIO, get_args, get_origin, get_type_hints

import numpy as np

from udlite.bundle import Model
from udlite.errors import require
from udlite.kernels import arrays
from udlite.store.archive import FORMAT, HEADER, VERSION, open_model, read_member

STRUCTURE = "model.json"
_DTYPES = {
    arrays.Array: "<i2",  # a layer's weights, which are float only in training
    arrays.Bools: "|b1",
    arrays.Bytes: "|u1",
    arrays.Codes: "<i4",
    arrays.Floats: "<f4",
    arrays.Int8s: "|i1",
    arrays.Int16s: "<i2",
    arrays.Ints: "<i8",
}
_field_types = cache(get_type_hints)


def write_model(model: Model, card: dict[str, Any], file: BinaryIO, level: int = 6) -> None:
    """`level` is zlib's. The same model always gives the same bytes."""
    with zipfile.ZipFile(file, "w") as archive:

        def add(name: str, data: bytes) -> None:
            member = zipfile.ZipInfo(name)
            member.create_system = 0
            archive.writestr(member, data, zipfile.ZIP_DEFLATED, level)

        def pack(value: Any, path: str) -> Any:
            if isinstance(value, np.ndarray):
                add(path, value.tobytes())
                return {"dtype": value.dtype.str, "shape": value.shape}
            if hasattr(value, "_asdict"):
                return {
                    name: pack(item, f"{path}/{name}") for name, item in value._asdict().items()
                }
            if isinstance(value, list):
                return [pack(item, f"{path}/{n}") for n, item in enumerate(value)]
            return value

        add(
            HEADER,
            json.dumps({"format": FORMAT, "version": VERSION, "card": card}, indent=1).encode(),
        )
        add(STRUCTURE, json.dumps(pack(model, "model")).encode())


def read_model(file: BinaryIO, name: str) -> tuple[Model, dict[str, Any]]:
    """Every type, shape and index is checked, since kernels check none."""
    with open_model(file, name) as (archive, header):
        model = _unpack(Model, json.loads(read_member(archive, STRUCTURE)), "model", archive)
        for part in model:
            if part is not None:
                part.check()
        return model, dict(header["card"])


def _unpack(kind: Any, node: Any, path: str, archive: zipfile.ZipFile) -> Any:
    if kind in _DTYPES:
        require(node["dtype"] == _DTYPES[kind] and min(node["shape"]) >= 0)
        array = np.frombuffer(read_member(archive, path), _DTYPES[kind]).reshape(node["shape"])
        require(kind != arrays.Floats or np.isfinite(array).all())
        return arrays.aligned_copy(array)
    origin, arguments = get_origin(kind) or kind, get_args(kind)
    if origin is UnionType and NoneType in arguments:
        return None if node is None else _unpack(arguments[0], node, path, archive)
    if issubclass(origin, tuple):
        fields = _field_types(kind).items()
        return kind(
            *(_unpack(field, node[name], f"{path}/{name}", archive) for name, field in fields)
        )
    require(type(node) is origin and (origin is not float or math.isfinite(node)))
    if origin is list:
        return [_unpack(arguments[0], item, f"{path}/{n}", archive) for n, item in enumerate(node)]
    if origin is dict:
        return {key: _unpack(arguments[1], item, path, archive) for key, item in node.items()}
    return node
