"""The model file: a zip of arrays, and JSON that nests them as the `Model` type does."""

import json
import math
import zipfile
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, BinaryIO, get_args, get_origin, get_type_hints

import numpy as np

from udlite.bundle import Model
from udlite.errors import require
from udlite.kernels import arrays
from udlite.store.archive import FORMAT, HEADER, VERSION, open_model, read_member
from udlite.store.arrays import decode, encode
from udlite.store.upgrades import UPGRADES
from udlite.text.hashing import ROW_BITS, ROW_MASK, Index

STRUCTURE = "model.json"
_DTYPES = {
    arrays.Bools: np.bool_,
    arrays.Bytes: np.uint8,
    arrays.Codes: np.int32,
    arrays.Floats: np.float32,
    arrays.Int8s: np.int8,
    arrays.Int16s: np.int16,
    arrays.Ints: np.int64,
}


def write_model(model: Model, card: dict[str, Any], file: BinaryIO, level: int = 9) -> None:
    """`level` is zlib's. The same model always gives the same bytes."""
    with zipfile.ZipFile(file, "w") as archive:

        def add(name: str, data: bytes) -> None:
            member = zipfile.ZipInfo(name)
            member.create_system = 0
            archive.writestr(member, data, zipfile.ZIP_DEFLATED, level)

        def store(node: Any, path: str) -> Any:
            if isinstance(node, np.ndarray):
                description, data = encode(node)
                add(path, data)
                return description
            return _map_children(store, node, path)

        header = {"format": FORMAT, "version": VERSION, "card": card}
        add(HEADER, json.dumps(header, indent=1).encode())
        structure = store(as_tree(model), "model")
        add(STRUCTURE, json.dumps(structure, ensure_ascii=False, separators=(",", ":")).encode())


def read_model(file: BinaryIO, name: str) -> tuple[Model, dict[str, Any]]:
    """Every type, shape and index is checked, since kernels check none."""
    with open_model(file, name) as (archive, header):

        def fetch(node: Any, path: str) -> Any:
            if isinstance(node, dict) and isinstance(node.get("dtype"), str):
                return decode(node, read_member(archive, path))
            return _map_children(fetch, node, path)

        tree = fetch(json.loads(read_member(archive, STRUCTURE)), "model")
        for version in range(header["version"], VERSION):
            tree = UPGRADES[version](tree)
        model = _build(Model, tree)
        for part in model:
            if part is not None:
                part.check()
        return model, dict(header["card"])


def _map_children(change: Any, node: Any, path: str) -> Any:
    if isinstance(node, dict):
        return {name: change(item, f"{path}/{name}") for name, item in node.items()}
    if isinstance(node, list) and node and not isinstance(node[0], str):
        return [change(item, f"{path}/{n}") for n, item in enumerate(node)]
    return node


def as_tree(value: Any) -> Any:
    """Dictionaries, lists, JSON's values and plain arrays."""
    if isinstance(value, Index):
        keys, rows = value.items()
        return {"keys": keys >> ROW_BITS, "rows": rows.astype(np.int32)}
    if isinstance(value, np.ndarray):
        return {name: value[name] for name in value.dtype.names} if value.dtype.names else value
    if isinstance(value, frozenset):
        return sorted(value)
    if isinstance(value, dict):
        return {name: as_tree(item) for name, item in value.items()}
    if fields := _field_types(value.__class__):
        return {name: as_tree(getattr(value, name)) for name in fields}
    return list(map(as_tree, value)) if isinstance(value, list | tuple) else value


@cache
def _field_types(kind: Any) -> dict[str, Any]:
    return get_type_hints(kind, include_extras=True)


def _build(kind: Any, node: Any) -> Any:
    """The inverse of `as_tree`."""
    origin, arguments = get_origin(kind) or kind, get_args(kind)
    if origin is Annotated:
        dtype = arguments[1]
        require(all(node[name].dtype == dtype[name].base for name in dtype.names))
        return arrays.records(dtype, **{name: node[name] for name in dtype.names})
    if kind in _DTYPES:
        require(node.dtype == _DTYPES[kind] and (kind != arrays.Floats or np.isfinite(node).all()))
        return arrays.aligned_copy(node)
    if kind is Index:
        keys, rows = _build(arrays.Ints, node["keys"]), _build(arrays.Codes, node["rows"])
        require(
            keys.shape == rows.shape == (len(keys),) and ((rows >= 0) & (rows < ROW_MASK)).all()
        )
        return Index.of(keys << ROW_BITS, rows)
    if origin is UnionType and NoneType in arguments:
        return None if node is None else _build(arguments[0], node)
    if origin in (list, tuple, frozenset):
        require(type(node) is list)
        if arguments[0] is str:
            require({*map(type, node)} <= {str})
            return origin(node)
        return origin(_build(arguments[0], item) for item in node)
    if origin is dict:
        return {key: _build(arguments[1], item) for key, item in node.items()}
    if fields := _field_types(kind):
        return kind(*(_build(field, node[name]) for name, field in fields.items()))
    require(type(node) is kind and (kind is not float or math.isfinite(node)))
    return node
