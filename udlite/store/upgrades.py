"""From each format version to the next. These work on the file's tree of plain values.

Whatever an old version left to its code is written out here as numbers, and never changes.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from udlite.grammar.rules import kind_of
from udlite.kernels.arrays import Array
from udlite.nn.dense import Dense
from udlite.text.hashing import ROW_BITS, ROW_MASK, mix_arrays
from udlite.tokenizer.listing import STARTER

Tree = dict[str, Any]


def _from_1(model: Tree) -> Tree:
    classes, tokenizer, tagger, parser = (
        model[k] for k in ("classes", "tokenizer", "tagger", "parser")
    )
    return {
        "kinship": _kinship(_index(classes["words"]["slots"]), classes["classes"]),
        "tokenizer": tokenizer and _tokenizer(tokenizer, _starters(tagger) if tagger else _index()),
        "tagger": tagger and _tagger(tagger),
        "parser": parser and _parser(parser),
        "teacher": None,
    }


UPGRADES: dict[int, Callable[[Tree], Tree]] = {1: _from_1}


def _index(slots: Array = np.zeros(0, np.int64)) -> Tree:  # noqa: B008 (never changed)
    slots = slots[slots != 0]
    return {"keys": slots >> ROW_BITS, "rows": ((slots & ROW_MASK) - 1).astype(np.int32)}


def _fields(table: Any, **dtypes: str) -> Tree:
    """A table's columns under their names."""
    columns = np.asarray(table).reshape(-1, len(dtypes)).T
    return {name: column.astype(dtypes[name]) for name, column in zip(dtypes, columns, strict=True)}


def _kinship(words: Tree, classes: Array) -> Tree:
    return {"characters": _index(), "words": words, "classes": classes}


def _dense(layer: Tree) -> Tree:
    """Weights were 16 bits, in panels of 32 columns and 2 inputs, for inputs with 1024 as one."""
    panels, (scale, bias) = layer["weights"], layer["affine"]
    weights = panels.reshape(len(panels), -1, 32, 2).transpose(1, 3, 0, 2).reshape(-1, len(bias))
    return Dense.of(weights * scale * 1024, bias)._asdict()


def _gru(gru: Tree) -> Tree:
    return {side: {name: _dense(layer) for name, layer in gru[side].items()} for side in gru}


def _embedding(embedding: Tree) -> Tree:
    return embedding | {"features": _index(embedding["features"]["slots"])}


def _starters(tagger: Tree) -> Tree:
    """Function words with a capital may begin a sentence after a user's abbreviation."""
    lexicon = tagger["lexicon"]
    keys, rows = _index(lexicon["words"]["slots"]).values()
    tags = lexicon["analyses"][lexicon["words"]["entries"][rows, 0], 0]
    keys = keys[np.isin(tagger["tagset"]["codes"][tags, 0], [2, 3, 4, 5, 6, 11, 14])]
    return {"keys": mix_arrays(keys, 1) >> ROW_BITS, "rows": np.full(len(keys), STARTER, np.int32)}


def _tokenizer(tokenizer: Tree, listed: Tree) -> Tree:
    conventions = {
        "cuts": tokenizer["cuts"],
        "spaces": 2 * tokenizer["spaced_tokens"],
        "kinship": _kinship(_index(), np.zeros((0, 4), np.int16)),
        "listed": listed,
        "endings": _index(),
        "features": np.array([0, 1, 2, 4, 5, 6, 7, 14]),
    }
    network = {
        "embedding": _embedding(tokenizer["embedding"]),
        "gru": _gru(tokenizer["gru"]),
        "output": _dense(tokenizer["output"]),
    }
    splitter = {
        "whole": tokenizer["splitter"]["whole"],
        "certain": [],
        "clitics": {"tails": {}, "hosts": [], "stressed_hosts": [], "exceptions": []},
        "suffixes": tokenizer["splitter"]["suffix"],
        "prefixes": {},
        "commonness": {},
    }
    return {"conventions": conventions, "network": network, "splitter": splitter}


def _counts(slots: Array = np.zeros(0, np.int64), entries: Any = ()) -> Tree:  # noqa: B008
    return {
        "firsts": _index(slots),
        "entries": _fields(entries, value="i4", count="i4", remaining="i4"),
    }


def _tagger(tagger: Tree) -> Tree:
    old, codes = tagger["lexicon"], tagger["tagset"]["codes"]
    tables = {name: _counts(**table) for name, table in old.items() if "slots" in _names(table)}
    lexicon = {name: tables[name] for name in ("guesses", "endings", "edit_tags", "lemmas")} | {
        "analyses": _fields(
            old["analyses"], tag="i4", edit="i4", lemma_casing="i1", form_casing="i1"
        ),
        "edits": old["edits"],
        "words": {"forced": tables["forced"], "seen": tables["words"], "listed": tables["listed"]},
        "vocabulary": {
            "forms": _index(),
            "readings": _fields((), edit="i4", kind="i4", is_capitalized="?", remaining="i2"),
            "kinds": np.zeros(0, np.int64),
        },
        "kind_tags": _counts(),
    }
    parts = np.pad(codes[:, 3:], ((0, 0), (0, 26)))[:, :26].astype(np.uint8)
    named = _fields(
        np.minimum(codes[:, :3], [127, 1 << 30, 26]), upos="i1", group="i4", n_parts="i1"
    )
    tagset = tagger["tagset"] | {"codes": named | {"parts": parts}}
    return tagger | {"tagset": tagset, "lexicon": lexicon, "templates": _templates()}


def _names(node: Any) -> Any:
    return node if isinstance(node, dict) else ()


def _templates() -> Tree:
    def table(
        singles: list[tuple[int, int]], pairs: list[tuple[int, ...]]
    ) -> list[tuple[int, ...]]:
        return [single * 2 for single in singles] + pairs

    own = table([(2, n) for n in (0, 1, 2, 22, 27, 28, 29, *range(4, 11), *range(12, 22))], [])
    own += [(2, 3, 2, 26), (2, 3, 2, 5), (2, 23, 2, 23)]
    places = {1: (0, 1, 3, 4), 22: (1, 3, 4), 5: (1, 3), 23: (1, 3, 5, 8, 6, 9), 19: (1, 3)}
    context = table(
        [*((place, trait) for trait in places for place in places[trait]), (7, 1), (5, 1)],
        [(1, 1, 2, 1), (2, 1, 3, 1), (1, 25, 2, 1), (2, 1, 3, 24), (1, 2, 2, 3), (2, 3, 3, 2)],
    )
    context += [(1, 25, 3, 25), (3, 25, 4, 25), (2, 22, 3, 22)]
    names = dict.fromkeys(("place", "trait", "other_place", "other_trait"), "u2")
    landmarks = [(0x20020, 0), (0x3200, 0), (0x8, 0), (0x20020, 1), (0x2200, 1)]
    singles = [(0, -2), (0, -1), (1, -2), (1, -1), (2, -2), (2, -1), (-1, 1), (-1, 5), (-1, -2)]
    return {
        "own": _fields(own, **names),
        "context": _fields(context, **names),
        "landmarks": _fields(landmarks, uposes="i8", is_ahead="?"),
        "singles": _fields(singles, clue="i2", trait="i2"),
    }


def _parser(parser: Tree) -> Tree:
    data, spans = parser["relations"]["data"].tobytes(), parser["relations"]["spans"].tolist()
    relations = [data[start:end].decode() for start, end in spans]
    rules = _fields(
        [(0, 0, kind_of(name), 0, 0, 0) for name in relations],
        **{"barred_children": "i8", "barred_tags": "i4", "kind": "i1", "slot": "i1"},
        **{"is_rightward": "?", "shuns_nominals": "?"},
    )
    calibration = np.zeros((1, 16), np.float32)
    calibration[0, [1, 2, 0]] = parser["calibration"]
    network = {
        "system": {"standard": 0b111, "swap": 0b1111, "link2": 0b110111}[parser["system"]],
        "features": np.array([1, 2, 4, 5, 6, 7, 15, 18, 19, 20, 21]),
        "embedding": _embedding(parser["embedding"]),
        "encoder": list(map(_gru, parser["encoder"])),
        "projection": _dense(parser["projection"]),
        "scorers": {"moves": parser["scorers"]["moves"], "pairs": parser["scorers"]["ties"]},
        "labeller": _dense(parser["labeller"]),
        "calibration": calibration,
    }
    return {"network": network, "grammar": {"relations": relations, "rules": rules}}
