"""Find the words of raw sentences better than a first tokenizer does, to teach a second one."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import Any

import udlite
from udlite.document.table import Table
from udlite.formats.dictionary import Dictionary
from udlite.pipeline.stages import Pipeline
from udlite.training.treebanks import Treebank

Cuts = dict[int, str]  # where a word ends in a sentence's text: WORD, or TOKEN if that ends too
Segmenter = Callable[[list[str]], Iterator[Cuts]]

WORD, TOKEN, NOTHING = "Word", "Token", "Nothing"
# The teacher sees a sentence as units: a Chinese character, a run of other letters, or a mark.
_UNIT = re.compile(r"(?:[^\W\u2e80-\u9fff]|[\u0300-\u036f\u05b0-\u05bd\u05c1\u05c2])+|\S")


def resegment(table: Table, segmenter: Segmenter) -> Table:
    texts = [sentence.text for sentence in udlite.Document.from_table(table).sentences]
    return udlite.Document.from_conllu("".join(map(_conllu, texts, segmenter(texts)))).table


def _conllu(text: str, cuts: Cuts) -> str:
    lines, words, count = [f"# text = {text}"], [], 0
    for start, end in pairwise([0, *sorted({*cuts, len(text)})]):
        words += filter(None, [text[start:end].strip()])
        is_spaced = not text[end : end + 1].strip()
        if words and (is_spaced or cuts[end] == TOKEN):
            rows = [(f"{count + 1}-{count + len(words)}", "".join(words))] * (len(words) > 1)
            rows += [(str(count + n), word) for n, word in enumerate(words, 1)]
            for n, (number, form) in enumerate(rows):
                misc = "_" if n or is_spaced else "SpaceAfter=No"
                lines.append("\t".join([number, form, *"_" * 7, misc]))
            words, count = [], count + len(words)
    return "\n".join(lines) + "\n\n"


@cache
def _mecab() -> Any:
    import fugashi

    return fugashi.Tagger()


def by_unidic(texts: list[str]) -> Iterator[Cuts]:
    """Japanese treebanks follow UniDic's short units."""
    for text in texts:
        ends = accumulate(len(word.white_space + word.surface) for word in _mecab()(text))
        yield dict.fromkeys(ends, TOKEN)


def unidic_lemmas(texts: Sequence[str]) -> Dictionary:
    """The words of the texts, the commonest first."""
    counts = Counter(
        (word.surface, word.feature.orthBase, f"{word.feature.pos1}-{word.feature.pos2}")
        for text in texts
        for word in _mecab()(text)
        if word.feature.orthBase
    )
    return Dictionary(None, [row for row, _ in counts.most_common()])


def as_units(treebank: Treebank) -> Treebank:
    """Each unit's FEATS say what ends after it, and where words end within it."""
    blocks = []
    for sentence in udlite.Document.from_table(treebank.table).sentences:
        text, at, ends = sentence.text, 0, {}
        for token in sentence.tokens:
            at, words = text.index(token.form, at), list(token.words)
            is_plain = "".join(word.form for word in words) == token.form
            for word in words if is_plain else words[:1]:
                at += len(word.form if is_plain else token.form)
                ends[at] = WORD, word.upos
            ends[at] = TOKEN, words[-1].upos
        for number, unit in enumerate(_UNIT.finditer(text)):
            first, last = unit.span()
            upos = ends[min(end for end in ends if end >= last)][1]
            edges = [first, *(end for end in ends if first < end < last), last]
            # Prefixes are counted from the unit's start, and suffixes from its end.
            stem = max(pairwise(edges), key=lambda span: (span[1] - span[0], span[0]))[0]
            inner = [str(end - (first if end <= stem else last)) for end in edges[1:-1]]
            feats = f"Cuts={','.join(inner) or 0}|Ends={ends.get(last, [NOTHING])[0]}"
            relation = "dep" if number else "root"
            blocks.append(
                f"{number + 1}\t{unit[0]}\t_\t{upos}\t_\t{feats}\t{number}\t{relation}\t_\t_\n"
            )
        blocks.append("\n")
    table = udlite.Document.from_conllu("".join(blocks)).table
    return treebank._replace(name=f"units of {treebank.name}", table=table)


def by_teacher(teacher: Pipeline, has_spaces: bool) -> Segmenter:
    """The teacher has learnt from `as_units`. With `has_spaces`, a word may hold a space."""

    def segment(texts: list[str]) -> Iterator[Cuts]:
        tagged = teacher.tag(udlite.Document.from_words([_UNIT.findall(text) for text in texts]))
        for text, sentence in zip(texts, tagged.sentences, strict=True):
            cuts = {}
            for unit, word in zip(_UNIT.finditer(text), sentence.words, strict=True):
                first, last = unit.span()
                places = (
                    n + (last if n < 0 else first) for n in map(int, word.feats["Cuts"].split(","))
                )
                cuts |= {end: WORD for end in places if first < end < last}
                is_spaced = text[last : last + 1].isspace()
                if word.feats["Ends"] != NOTHING or (is_spaced and not has_spaces):
                    cuts[last] = word.feats["Ends"]
            yield cuts

    return segment
