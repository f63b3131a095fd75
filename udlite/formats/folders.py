"""The files in folders, and a name for each one's output."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from udlite import formats
from udlite.errors import UsageError
from udlite.files import PathLike


def find_files(inputs: Iterable[PathLike], skip: PathLike | None = None) -> list[str]:
    """Files as they are, and folders' files in order, except hidden ones and those in `skip`."""
    files: dict[str, str] = {}
    for path in (os.fspath(path) for path in inputs):
        found = [path]
        if os.path.isdir(path):
            found = list(_walk(path, {os.path.realpath(skip)} if skip else set()))
            if not found:
                raise UsageError(f"{path} has no files")
        for file in found:
            files.setdefault(os.path.abspath(file), file)
    return list(files.values())


def _walk(folder: str, seen: set[str]) -> Iterator[str]:
    if (real := os.path.realpath(folder)) in seen:  # links may lead in a circle
        return
    seen.add(real)
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if not entry.name.startswith("."):
            yield from _walk(entry.path, seen) if entry.is_dir() else [entry.path]


def output_names(inputs: Sequence[PathLike], files: Sequence[str]) -> list[Path]:
    """Each file's path below the folder that holds all inputs, without its extension.

    Files that would then have one name, in any letter case, keep their extensions.
    """
    tops = [Path(os.path.abspath(path)) for path in inputs]
    top = os.path.commonpath([path if path.is_dir() else path.parent for path in tops])
    whole = [Path(os.path.abspath(file)).relative_to(top) for file in files]
    names = [path.with_name(formats.base_name(path)) for path in whole]
    while True:  # `a.txt` with its extension may meet `a.txt.html` without
        uses = Counter(str(name).casefold() for name in names)
        pairs = zip(names, whole, strict=True)
        longer = [path if uses[str(name).casefold()] > 1 else name for name, path in pairs]
        if longer == names:
            return names
        names = longer
