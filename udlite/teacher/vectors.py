"""Encoded sentences on disk, since training reads each many times and they take 3 kB a word."""

import hashlib
import sqlite3
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from udlite.kernels.arrays import Array
from udlite.teacher.encoder import Encoder

SENTENCES_AT_ONCE = 500


class VectorStore:
    """Filled once; a run that was interrupted finds what it had encoded."""

    def __init__(self, encoder: Encoder, path: Path) -> None:
        self.encoder = encoder
        self._database = sqlite3.connect(path, timeout=600)
        self._database.execute("PRAGMA page_size = 16384")
        self._database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, data BLOB)")

    def add(self, sentences: Sequence[Sequence[str]], report: Callable[[float], None]) -> None:
        for start in range(0, len(sentences), SENTENCES_AT_ONCE):
            new = [s for s in sentences[start : start + SENTENCES_AT_ONCE] if not self._has(s)]
            rows = zip(map(self._key, new), map(bytes, self.encoder.encode(new)), strict=True)
            with self._database:
                self._database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
            report(min((start + SENTENCES_AT_ONCE) / len(sentences), 1))

    def __getitem__(self, sentence: Sequence[str]) -> Array:
        query = "SELECT data FROM vectors WHERE key = ?"
        [data] = self._database.execute(query, [self._key(sentence)]).fetchone()
        return np.frombuffer(data, np.float16).reshape(len(sentence), -1)

    def close(self) -> None:
        self._database.close()

    def _has(self, sentence: Sequence[str]) -> bool:
        query = "SELECT 1 FROM vectors WHERE key = ?"
        return self._database.execute(query, [self._key(sentence)]).fetchone() is not None

    def _key(self, sentence: Sequence[str]) -> bytes:
        return hashlib.sha256("\n".join([self.encoder.name, *sentence]).encode()).digest()[:16]
