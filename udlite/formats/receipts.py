"""Outputs whose names udlite chose. One is replaced only if its receipt shows it to be udlite's.

The receipts lie in a hidden folder among the outputs, a small file for each, so that workers need
nothing in common but the file system.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from udlite.errors import InputError
from udlite.files import PathLike, inherit_permissions
from udlite.formats.compression import save

RECEIPTS = ".udlite"


def digest(path: PathLike) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def place_of(path: PathLike) -> str:
    """One spelling for all paths to a file. A link to it is another place."""
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name)


class Origin(NamedTuple):
    """What an output is made from."""

    source: str  # the input's place
    content: str  # its digest; empty for a pipe, which can be read only once
    recipe: str = ""  # whatever else decides the output, for a run that skips finished work

    @staticmethod
    def of(source: PathLike, recipe: str = "") -> "Origin":
        return Origin(place_of(source), digest(source) if os.path.isfile(source) else "", recipe)


class Receipt(NamedTuple):
    origin: Origin
    route: str  # from the outputs' folder to the source, which holds if both move together
    words: int
    size: int
    digest: str  # empty in the receipts of version 1


class Edited(InputError):
    """An output is no longer what udlite wrote."""


class Output(NamedTuple):
    folder: Path  # that holds the receipts
    name: Path  # below it

    @property
    def path(self) -> Path:
        return self.folder / self.name

    @property
    def _receipt_path(self) -> Path:
        return self.folder / RECEIPTS / hashlib.sha256(os.fsencode(self.name)).hexdigest()[:32]

    @property
    def _workshop(self) -> Path:
        """A folder for the unfinished output."""
        return self._receipt_path.with_suffix(".part")

    def receipt(self) -> Receipt | None:
        """None if the output is missing, or its receipt is missing or damaged."""
        with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
            saved = json.loads(self._receipt_path.read_bytes())
            made_from = saved["made_from"]
            origin = Origin(*map(str, (saved["source"], made_from["input"], made_from["recipe"])))
            route, written = (str(saved.get(name, "")) for name in ("route", "digest"))
            if self.path.is_file():
                return Receipt(origin, route, int(saved["words"]), int(saved["size"]), written)
        return None

    def owner(self, receipt: Receipt) -> str | None:
        """The place of the input that the output was made from, or None if it is gone."""
        places = [receipt.origin.source]
        if receipt.route:
            places.append(os.path.normpath(self.folder.resolve() / receipt.route))
        return next((place_of(path) for path in places if os.path.exists(path)), None)

    def check(self, origin: Origin, force: bool = False) -> Receipt | None:
        """Refuse to lose an edit, or another input's result. Returns an intact output's receipt."""
        if (receipt := self.receipt()) is None:
            return None
        owner = self.owner(receipt)
        has_moved = owner is None and receipt.origin.content == origin.content
        if owner != origin.source and not has_moved:
            fault = InputError(
                f"{self.path} was made from {owner or receipt.origin.source}; "
                "use another folder, or replace it with --force"
            )
        elif not self._is_intact(receipt):
            fault = Edited(
                f"{self.path} has changed since udlite wrote it, and is kept; --force replaces it"
            )
        else:
            return receipt
        if not force:
            raise fault
        return None

    def check_receipted(self) -> None:
        if os.path.lexists(self.path) and self.receipt() is None:
            raise InputError(
                f"{self.path} exists, and no receipt shows that udlite wrote it; "
                "delete it, or choose another output"
            )

    def _is_intact(self, receipt: Receipt) -> bool:
        status = self.path.stat()
        if status.st_size != receipt.size:
            return False
        if receipt.digest:
            return digest(self.path) == receipt.digest
        return status.st_mtime_ns <= self._receipt_path.stat().st_mtime_ns  # it was written last

    @contextmanager
    def workshop(self) -> Iterator[None]:
        """Afterwards, clear away unfinished work, even that of a run that was killed."""
        try:
            yield
        finally:
            shutil.rmtree(self._workshop, ignore_errors=True)

    def draft(self, chunks: Iterable[bytes]) -> Path:
        self._workshop.mkdir(parents=True, exist_ok=True)
        save(draft := self._workshop / f"output{self.name.suffix}", chunks)
        return draft

    def deliver(self, draft: Path, origin: Origin, words: int = 0, force: bool = False) -> None:
        """Move a draft into place, with its receipt."""
        written = digest(draft)
        self.check(origin, force)  # again, since drafting takes a while
        if not (self.path.is_file() and digest(self.path) == written):
            self.check_receipted()
        receipt = self._draft_receipt(Receipt(origin, "", words, draft.stat().st_size, written))
        inherit_permissions(self.path, draft)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        # In this order, a kill never leaves an output that disagrees with its receipt.
        self.path.unlink(missing_ok=True)
        os.replace(receipt, self._receipt_path)
        os.replace(draft, self.path)

    def renew(self, receipt: Receipt, origin: Origin) -> None:
        """Record where the input of a finished output now lies."""
        is_stale = (receipt.origin, receipt.route) != (origin, self._route(origin))
        if is_stale and receipt.digest:  # one without a digest vouches by its own age
            os.replace(self._draft_receipt(receipt._replace(origin=origin)), self._receipt_path)

    def _draft_receipt(self, receipt: Receipt) -> Path:
        source, content, recipe = receipt.origin
        saved = {
            "source": source,
            "route": self._route(receipt.origin),
            "made_from": {"input": content, "recipe": recipe},
            "words": receipt.words,
            "size": receipt.size,
            "digest": receipt.digest,
        }
        self._workshop.mkdir(exist_ok=True)
        (draft := self._workshop / "receipt").write_text(json.dumps(saved))
        return draft

    def _route(self, origin: Origin) -> str:
        try:
            return os.path.relpath(origin.source, self.folder.resolve())
        except ValueError:  # none leads to another Windows drive
            return ""
