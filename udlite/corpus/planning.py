"""Which output each input gets, and what else lies among the outputs."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from udlite import formats
from udlite.errors import UsageError
from udlite.files import PathLike, refuse_overwriting
from udlite.formats.folders import find_files, output_names
from udlite.formats.receipts import RECEIPTS, Output, Receipt, digest, place_of


class Task(NamedTuple):
    name: str  # as the user knows it
    source: Path
    output: Output
    size: int


def plan_tasks(
    inputs: Sequence[PathLike], folder: PathLike, extension: str, also_read: Iterable[PathLike] = ()
) -> list[Task]:
    """A task for each file, the largest first, so that no worker is left alone with one."""
    folder = Path(os.path.realpath(folder))
    if any(Path(os.path.realpath(path)) == folder for path in inputs):
        raise UsageError(f"{folder} is also an input; choose another output folder")
    files = find_files(inputs, skip=folder)
    made = {
        output: receipt
        for output in _contents(folder)
        if output.name.name.endswith(extension) and (receipt := output.receipt())
    }
    outputs = _made_before(files, made)
    taken = {str(output.name).casefold() for output in outputs.values()}
    makers = {str(o.name).casefold(): Path(r.origin.source).name for o, r in made.items()}
    for file, stem in zip(files, output_names(inputs, files), strict=True):
        if file in outputs:
            continue
        # An output of a namesake from another run is not avoided: `Output.check` will refuse.
        own = Path(file).name
        names = (name for name in _names(stem, own, extension) if name.casefold() not in taken)
        name = next(name for name in names if makers.get(name.casefold(), own) == own)
        outputs[file] = Output(folder, Path(name))
        taken.add(name.casefold())
    refuse_overwriting((output.path for output in outputs.values()), [*files, *also_read])
    (folder / RECEIPTS).mkdir(parents=True, exist_ok=True)
    tasks = (Task(file, Path(place_of(file)), outputs[file], _size(file)) for file in files)
    return sorted(tasks, key=lambda task: -task.size)


def _made_before(files: Sequence[str], made: dict[Output, Receipt]) -> dict[str, Output]:
    """The outputs that these files already have, even if the files have moved since."""
    by_place, orphans = {}, defaultdict[str, dict[str, Output]](dict)
    for output, receipt in made.items():
        if owner := output.owner(receipt):
            by_place[owner] = output
        else:
            orphans[Path(receipt.origin.source).name][receipt.origin.content] = output
    outputs = {}
    for file in files:
        found, namesakes = by_place.pop(place_of(file), None), orphans.get(Path(file).name)
        if not found and namesakes and os.path.isfile(file) and os.access(file, os.R_OK):
            found = namesakes.pop(digest(file), None)
        if found:
            outputs[file] = found
    return outputs


def _names(name: Path, file_name: str, extension: str) -> Iterator[str]:
    """`a.conllu`, then `a.txt.conllu`, `a.txt.2.conllu` and so on."""
    whole = name.with_name(file_name)
    stems = chain([name, whole], (f"{whole}.{number}" for number in count(2)))
    return (f"{stem}{extension}" for stem in stems)


def _size(file: str) -> int:
    return os.path.getsize(file) if os.path.isfile(file) else 0


def _contents(folder: Path) -> Iterator[Output]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name != RECEIPTS)
        below = Path(parent).relative_to(folder)
        yield from (Output(folder, below / name) for name in sorted(names))


def audit(tasks: Sequence[Task], format: str) -> Iterator[str]:
    """A line for each file of this format that may be in the corpus by mistake."""
    known = {path for task in tasks for path in (task.source, task.output.path)}
    first_with: dict[str, Path] = {}  # by the input's digest, and by its place
    for output in _contents(tasks[0].output.folder):
        if formats.format_of(output.name) != format:
            continue
        if (receipt := output.receipt()) is None:
            if output.path not in known:
                yield f"{output.path} has no receipt: it is not udlite's, or was moved or copied"
            continue
        if (owner := output.owner(receipt)) is None:
            yield f"{output.path} was made from {receipt.origin.source}, which is gone"
        if receipt.words:
            keys = filter(None, (receipt.origin.content, owner))
            for twin in {first_with.setdefault(key, output.path) for key in keys} - {output.path}:
                yield f"{output.path} holds the same text as {twin}"
