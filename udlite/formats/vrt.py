"""Vertical text for the Corpus Workbench and Sketch Engine."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np

from udlite.document.batch import Batch
from udlite.document.spacing import are_spelt
from udlite.document.table import Table, Tokens
from udlite.formats.carried import about, noted, own_names
from udlite.formats.columns import escape_xml, is_last, join_rows, only, pick, span_of
from udlite.formats.outline import (
    Namer,
    Part,
    documents,
    first_sentences,
    has_space_after,
    openings,
    sentence_ids,
)
from udlite.kernels.arrays import Bools, owners
from udlite.text.strings import Strings, paste

GLUE = "<g/>\n"
_BEFORE_SENTENCE = "", GLUE, "</p>\n<p>\n", "<p>\n"
NEXT_PARAGRAPH, FIRST_PARAGRAPH = 2, 3


def write(batches: Iterable[Batch]) -> Iterator[bytes]:
    count, was_glued, namer = 0, False, Namer()
    for table, parts in documents(batches):
        tokens = table.tokens()
        spelt = are_spelt(table, tokens)
        glued = spelt[owners(tokens.bounds)]  # as `did` is to `n't`
        glued[tokens.bounds[1:] - 1] = ~has_space_after(tokens)
        after_sentences = np.append(was_glued, glued[table.bounds[1:] - 1])
        before = np.where(openings(table), NEXT_PARAGRAPH, after_sentences[:-1])
        before[first_sentences(parts)] = FIRST_PARAGRAPH
        sentences = paste(
            pick(before, *_BEFORE_SENTENCE),
            *('<s id="', escape_xml(sentence_ids(table, count)), '"'),
            *noted(table, " {}=", escape_xml),
            ">\n",
            join_rows(_words(table, tokens, spelt, glued), table.bounds),
            "</s>\n",
        )
        out = bytearray()
        attributes = iter(_attributes(table, [part for part in parts if part.opens], namer))
        for part in parts:
            if part.opens:
                out += f"<doc{next(attributes)}>\n".encode()
            out += span_of(sentences, part.start, part.stop)
            if part.closes:
                out += b"</p>\n</doc>\n" if part.before or part.stop > part.start else b"</doc>\n"
        yield bytes(out)
        count, was_glued = count + table.n_sentences, after_sentences[-1]


def _attributes(table: Table, parts: list[Part], namer: Namer) -> list[str]:
    """Those of the document that each part opens."""
    names: list[str] = []
    values: list[str] = []
    bounds = [0]
    for part in parts:
        language, metadata = about(table, part)
        own = {"id": namer.name(part.id)} | ({"language": language} if language else {})
        names += *own, *_attribute_names(tuple(metadata))
        values += *own.values(), *metadata.values()
        bounds.append(len(names))
    pairs = paste(
        Strings.of(f" {name}" for name in names), '="', escape_xml(Strings.of(values)), '"'
    )
    return join_rows(pairs, np.array(bounds)).tolist()


@lru_cache(64)
def _attribute_names(names: tuple[str, ...]) -> list[str]:
    """The Corpus Workbench takes only small ASCII letters, digits and `_`."""
    unaccented = (re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", n)) for n in names)
    plain = (re.sub("[^a-z0-9]+", "_", name.casefold()).strip("_") for name in unaccented)
    valid = [name if name[:1].isalpha() else f"meta_{name}" for name in plain]
    return own_names(valid, ("id", "language"))


def _words(table: Table, tokens: Tokens, spelt: Bools, glued: Bools) -> Strings:
    """A token that its words do not spell, as French `au`, is an element around them."""
    token_of = owners(tokens.bounds)
    closes = is_last(tokens.bounds) & ~spelt[token_of]
    opens = np.zeros_like(closes)
    opens[tokens.bounds[:-1]] = ~spelt
    cells: list[Strings | str] = []
    for column in table.lemma, table.upos, table.xpos, table.feats:
        cells += "\t", escape_xml(column)
    return paste(
        pick(opens, "", '<mwt form="'),
        escape_xml(only(opens, tokens.form.take(token_of))),
        pick(opens, "", '">\n'),
        escape_xml(table.form),
        *cells,
        *("\t", Strings.numbers(table.ids()), "\t", Strings.numbers(table.head)),
        *("\t", escape_xml(table.deprel)),
        pick(closes, "\n", "\n</mwt>\n"),
        pick(glued & ~is_last(table.bounds), "", GLUE),
    )
