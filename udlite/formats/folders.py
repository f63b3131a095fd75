"""The files in folders, and a name for each one's output."""

import logging
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse
from pathlib import Path, PurePath

from udlite.errors import UsageError
from udlite.files import PathLike
from udlite.formats.names import base_name, format_of, is_asset


def find_files(
    inputs: Iterable[PathLike], skip: PathLike | None = None, prefer: str | None = None
) -> list[str]:
    """Files as they are, and folders' files in order, but no hidden one, asset or one in `skip`.

    A folder with files in the format `prefer` gives only those, and not its README or licence.
    """
    files: dict[str, str] = {}
    for path in (os.fspath(path) for path in inputs):
        found = [path]
        if os.path.isdir(path):
            found = list(_walk(path, {os.path.realpath(skip)} if skip else set()))
            if not found:
                raise UsageError(f"{path} has no files")
            if prefer:
                kinds = (prefer, "xml") if prefer == "tiger" else (prefer,)
                found = _without(found, [f for f in found if format_of(f) not in kinds], prefer)
            found = _without(found, list(filter(is_asset, found)), "text")
        for file in found:
            files.setdefault(os.path.abspath(file), file)
    return list(files.values())


def _without(files: list[str], others: list[str], format: str) -> list[str]:
    """With a message, and unless no file would be left."""
    if len(others) in (0, len(files)):
        return files
    more = f" and {len(others) - 1:,} more" if len(others) > 1 else ""
    logging.getLogger("udlite").warning("left out, as not %s: %s%s", format, others[0], more)
    return list(filterfalse(set(others).__contains__, files))


def _walk(folder: str, seen: set[str]) -> Iterator[str]:
    if (real := os.path.realpath(folder)) in seen:  # links may lead in a circle
        return
    seen.add(real)
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if not entry.name.startswith("."):
            yield from _walk(entry.path, seen) if entry.is_dir() else [entry.path]


def document_id(path: PathLike) -> str:
    """The path as typed, with a stand-in for any byte that is not UTF-8."""
    return os.fsencode(path).decode(errors="replace")


def output_names(inputs: Sequence[PathLike], files: Sequence[str]) -> list[Path]:
    """Each file's path below the folder that holds all inputs, without its extension.

    Files that would then have one name, in any letter case, keep their extensions.
    """
    tops = [Path(os.path.abspath(path)) for path in inputs]
    tops = [path if path.is_dir() else path.parent for path in tops]
    whole = below_common_folder(tops, [Path(os.path.abspath(file)) for file in files])
    names = [path.with_name(base_name(path)) for path in whole]
    while True:  # `a.txt` with its extension may meet `a.txt.html` without
        uses = Counter(str(name).casefold() for name in names)
        pairs = zip(names, whole, strict=True)
        longer = [path if uses[str(name).casefold()] > 1 else name for name, path in pairs]
        if longer == names:
            return names
        names = longer


def below_common_folder(folders: Sequence[PurePath], files: Sequence[PurePath]) -> list[Path]:
    """Windows drives lie in no common folder, so there each counts as a folder of its name."""
    depth = len(os.path.commonprefix([folder.parts for folder in folders]))
    if depth:
        return [Path(*file.parts[depth:]) for file in files]
    return [Path(*re.findall(r"[^\\/:?]+", file.drive), *file.parts[1:]) for file in files]
