"""A document's header: what the comments of its first sentence say about the whole of it."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import compress

from udlite.text.unicode import compose

_ID = re.compile(r"^# *newdoc +id *= *(.*\S)", re.MULTILINE)
_LANGUAGE = re.compile(r"^# *language *= *(.*\S)", re.MULTILINE)
_METADATA = re.compile(r"^# *meta::([^=\n]+)=(.*)\n", re.MULTILINE)
_COMMENT = re.compile(r"^# *([^=\n]+)=(.*)\n", re.MULTILINE)
HEADER_LINE = re.compile(r"^# *(?:newdoc\b|language *=|meta::).*\n", re.MULTILINE)

Metadata = tuple[tuple[str, str], ...]  # names and values, as `clean_metadata` leaves them


def one_line(text: str) -> str:
    return compose(" ".join(text.split()))


def clean_metadata(pairs: Iterable[tuple[str, str]]) -> Metadata:
    """Each on one line, under a name of its own. What has no name is left out."""
    given, values = [*zip(*pairs, strict=True)] or ((), ())
    lines = compose("\n".join(map(" ".join, map(str.split, values)))).split("\n")
    names = _own_names(given)
    return tuple(compress(zip(names, lines, strict=False), names))


@lru_cache(8)  # all the rows of a table have the same
def _own_names(given: tuple[str, ...]) -> list[str]:
    names, taken, repeats = [], set[str](), dict[str, int]()
    for own in given:
        name = first = one_line(own).replace("=", "_")
        while name and name in taken:
            repeats[first] = repeats.get(first, 1) + 1
            name = f"{first}_{repeats[first]}"
        names.append(name)
        taken.add(name)
    return names


def write_comments(values: Mapping[str, str | None]) -> str:
    """`# name = value` for each value but None."""
    lines = [f"# {name} = {value}".split() for name, value in values.items() if value is not None]
    return compose("".join([" ".join(words) + "\n" for words in lines]))


def write_header(id: str | None, language: str | None = None, metadata: Metadata = ()) -> str:
    opening = write_comments({"newdoc id": id, "language": language})
    lines = [f"# meta::{name} ={value and ' '}{value}\n" for name, value in metadata]
    return "".join(["# newdoc\n" * (id is None), opening, *lines])


def read_id(header: str) -> str | None:
    match = _ID.search(header)
    return match[1] if match else None


def read_language(header: str) -> str | None:
    match = _LANGUAGE.search(header)
    return match[1] if match else None


def read_metadata(header: str) -> dict[str, str]:
    return _values(_METADATA, header)


def read_comments(comments: str) -> dict[str, str]:
    return _values(_COMMENT, comments)


def _values(pattern: re.Pattern[str], comments: str) -> dict[str, str]:
    """Of two values for one name, the first counts."""
    metadata: dict[str, str] = {}
    for name, value in pattern.findall(comments):
        metadata.setdefault(name.strip(" "), value.strip(" "))
    return metadata
