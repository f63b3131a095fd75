"""Carry out a request: read, annotate and write as UDPipe does."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from udlite import formats
from udlite.document.batch import Batch
from udlite.document.table import Extras, Table
from udlite.errors import InputError, UsageError
from udlite.formats import Item, text, words
from udlite.formats.columns import Escaper, look_up, mapped
from udlite.formats.outline import exact_sentences, unannotated
from udlite.formats.source import Source
from udlite.text.strings import Strings
from udlite.udpipe.request import Request

if TYPE_CHECKING:
    from udlite.pipeline.stages import Pipeline

_underscores = Escaper({" ": "_"})


def annotate(request: Request, source: Source, nlp: Pipeline | None, jobs: int) -> Iterator[Batch]:
    items = _read(request, source)
    if request.tags and request.options.stage == "parse":
        items = _each_table(_without_tags, items)  # or the parser would take them as given
    if nlp is None and request.needs_model:
        raise UsageError("tokenizing, tagging and parsing need a model")
    if request.input == "generic_tokenizer":
        from udlite.udpipe.generic import with_rules

        nlp = with_rules(nlp)
    batches = nlp.stream(items, request.options, jobs) if nlp else unannotated(items, "conllu")
    if "normalized_spaces" in request.input_options:
        return (batch._replace(table=_normalize_spaces(batch.table)) for batch in batches)
    return batches


def write(request: Request, batches: Iterable[Batch]) -> Iterator[bytes]:
    options = request.output_options
    match request.output:
        case "horizontal":
            return words.write_horizontal(batches, "paragraphs" in options)
        case "vertical":
            return words.write_vertical(batches, "paragraphs" in options)
        case "plaintext" if "normalized_spaces" in options:
            return text.write_lines(batches, paragraphs=True)
        case "plaintext":
            return (exact_sentences(batch.table).data.tobytes() for batch in batches)
        case "conllu" if _is_version_1(options):
            batches = (Batch(_to_version_1(batch.table)) for batch in batches)
    return formats.write(batches, request.output)


def _read(request: Request, source: Source) -> Iterator[Item]:
    match request.input:
        case "tokenizer" | "generic_tokenizer":
            return text.read_text(source, "presegmented" in request.input_options)
        case "conllu":
            items = formats.reader("conllu")(source._replace(id=None))
            if _is_version_1(request.input_options):
                return _each_table(lambda table: _check_version_1(table, source.name), items)
            return items
    return _each_table(_without_text, formats.reader(request.input)(source))


def _each_table(change: Callable[[Table], Table], items: Iterable[Item]) -> Iterator[Item]:
    return (change(item) if isinstance(item, Table) else item for item in items)


def _without_tags(table: Table) -> Table:
    blank = Strings.repeat("_", table.n_words)
    return table._replace(lemma=blank, upos=blank, xpos=blank, feats=blank)


def _without_text(table: Table) -> Table:
    """UDPipe gives no `# text` to given words. Their readers put that comment last."""
    spans = table.comments.spans.copy()
    spans[:, 1] = look_up(table.comments, "# text = ", "\n")[1].spans[:, 0] - len("# text = ")
    return table._replace(comments=Strings(table.comments.data, spans))


def _normalize_spaces(table: Table) -> Table:
    """Of a tokenizer's spacing marks, keep only `SpaceAfter=No`."""

    def normalize(line: str) -> str:
        start, tab, misc = line.rpartition("\t")
        marks = ("SpaceAfter=No" if mark == "SpacesAfter=" else mark for mark in misc.split("|"))
        return start + tab + ("|".join(m for m in marks if not m.startswith("Spaces")) or "_")

    extras = table.extras._replace(lines=mapped(normalize, table.extras.lines))
    return table._replace(misc=mapped(normalize, table.misc), extras=extras)


def _is_version_1(options: Iterable[str]) -> bool:
    return "v1" in options and "v2" not in options


def _to_version_1(table: Table) -> Table:
    """The first version of CoNLL-U has no empty nodes, and no spaces in forms or lemmas."""

    def join_form(line: str) -> str:
        id, form, rest = line.split("\t", 2)
        return "\t".join((id, form.replace(" ", "_"), rest))

    sentence, after, covers, lines = table.extras
    kept = covers.nonzero()[0]
    return table._replace(
        form=_underscores(table.form),
        lemma=_underscores(table.lemma),
        extras=Extras(
            sentence[kept], after[kept], covers[kept], mapped(join_form, lines.take(kept))
        ),
    )


def _check_version_1(table: Table, name: str) -> Table:
    has_space = _underscores.finds(table.form) | _underscores.finds(table.lemma)
    with_empty_nodes = table.bounds[table.extras.sentence[table.extras.covers == 0]]
    for word in np.union1d(has_space.nonzero()[0], with_empty_nodes):
        assert table.line_numbers is not None
        raise InputError(
            f"{name}, line {table.line_numbers[word]}: "
            "version 1 of CoNLL-U allows neither empty nodes nor spaces in words"
        )
    return table
