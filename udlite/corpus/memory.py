"""A slow teacher's trees on disk, so that a run that was stopped goes on from them."""

import lzma
import re
import uuid
from contextlib import suppress
from pathlib import Path

import numpy as np

from udlite.corpus.silver import Parse
from udlite.document.spacing import with_attribute
from udlite.document.table import Table, join_tables
from udlite.document.writer import write_conllu
from udlite.files import replacing
from udlite.text.hashing import hash_strings, mix_arrays
from udlite.text.strings import Strings
from udlite.training.treebanks import read_files

_FILES = "labelled-*.conllu.xz"


class Remembering:
    """Parses only the sentences that the folder does not hold under this teacher's name."""

    def __init__(self, parse: Parse, folder: Path, name: str) -> None:
        self._parse, self._folder, self._name = parse, folder, name
        self._known = read_files(sorted(folder.glob(_FILES.replace("*", f"{name}-*"))))
        keys = re.findall(r"^# key = (-?\d+)$", self._known.comments.lines(), re.MULTILINE)
        self._rows = {int(key): row for row, key in enumerate(keys)}

    def __call__(self, table: Table) -> Table:
        keys = _keys(table)
        rows = np.array([self._rows.get(key, -1) for key in keys], np.int64)
        old, new = (rows >= 0).nonzero()[0], (rows < 0).nonzero()[0]
        parts = [self._known.select(rows[old])]
        if len(new):
            parts.append(self._save(self._parse(table.select(new)), [keys[row] for row in new]))
        found = join_tables(parts).select(np.append(old, new).argsort())
        confidence = np.array([cell.partition("=")[2] for cell in found.misc.tolist()], np.float32)
        labelled = table.with_morphology(found.morphology())
        return labelled._replace(head=found.head, deprel=found.deprel, confidence=confidence)

    def _save(self, parsed: Table, keys: list[int]) -> Table:
        assert parsed.confidence is not None
        values = Strings.of(map("{:.2f}".format, parsed.confidence.tolist()))
        kept = Table.of_forms(
            parsed.form,
            parsed.bounds,
            **parsed.morphology()._asdict(),
            comments=Strings.of(f"# key = {key}\n" for key in keys),
            head=parsed.head,
            deprel=parsed.deprel,
            misc=with_attribute(Strings.repeat("_", parsed.n_words), "Confidence", values),
        )
        self._folder.mkdir(exist_ok=True)
        name = _FILES.replace("*", f"{self._name}-{uuid.uuid4().hex}")
        with replacing(self._folder / name) as file:
            file.write(lzma.compress(write_conllu(kept), preset=1))
        return kept


def forget(folder: Path) -> None:
    """Remove what `Remembering` wrote, and the folder if that is all."""
    for path in folder.glob(_FILES):
        path.unlink()
    with suppress(OSError):
        folder.rmdir()


def _keys(table: Table) -> list[int]:
    """Of all that the teacher reads of each sentence."""
    words = mix_arrays(hash_strings(table.form, *table.morphology()), table.ids())
    return np.add.reduceat(words, table.bounds[:-1]).tolist() if table.n_words else []
