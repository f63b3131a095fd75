"""Documents in the shapes that pandas, spaCy and `conllu` take."""

import re
from collections.abc import Iterable
from typing import Any

from udlite.document.cells import Cells
from udlite.document.reader import NAMES, read_conllu
from udlite.document.table import Table
from udlite.document.words import Token, Word, features_cell
from udlite.errors import InputError
from udlite.optional import import_optional


def to_pandas(table: Table) -> Any:
    pandas = import_optional("pandas", "to_pandas")
    cells = Cells(table)

    def strings(column: list[Any], unset: str | None = None) -> Any:
        return pandas.array([None if cell == unset else cell for cell in column], "string")

    columns = {
        "sentence": pandas.array(cells.sentence_of, "int64") + 1,
        "id": table.ids(),
        **{name: strings(getattr(cells, name)) for name in ("form", "lemma", "upos", "xpos")},
        "feats": strings(cells.feats, "_"),
        "head": pandas.array(cells.head, "Int64"),
        "deprel": strings(cells.deprel),
        "deps": strings(table.deps.tolist(), "_"),
        "misc": strings(cells.misc, "_"),
        "start": pandas.array(cells.starts, "int64"),
        "end": pandas.array(cells.ends, "int64"),
    }
    if table.confidence is not None:
        columns["confidence"] = table.confidence
    return pandas.DataFrame(columns)


def to_spacy(text: str, tokens: list[Token], vocab: Any = None) -> Any:
    spacy = import_optional("spacy", "to_spacy")
    texts, spaces, words = _spacy_tokens(text, tokens)
    places = {word: place for place, word in enumerate(words) if word}
    columns: dict[str, list[Any]] = {}
    if any(word.lemma for word in places):
        lemmas = zip(words, texts, strict=True)
        columns["lemmas"] = [word.lemma or "" if word else text for word, text in lemmas]
    if any(word.upos for word in places):
        known = spacy.parts_of_speech.IDS  # spaCy refuses any other UPOS
        columns["pos"] = [(w.upos if w.upos in known else "") if w else "SPACE" for w in words]
        columns["morphs"] = [features_cell(word) if word else "" for word in words]
    if any(word.xpos for word in places):
        columns["tags"] = [word.xpos or "" if word else "_SP" for word in words]
    if places and all(word.head is not None for word in places):
        # A root is its own head, and whitespace hangs on the word before it, or else the first.
        columns["heads"] = [
            places[word.parent or word] if word else abs(place - 1)
            for place, word in enumerate(words)
        ]
        columns["deps"] = [(w.deprel or "dep" if w.head else "ROOT") if w else "dep" for w in words]
    else:
        opens = (bool(word and word.id == 1 and word != tokens[0].words[0]) for word in words)
        columns["sent_starts"] = [is_first or not place for place, is_first in enumerate(opens)]
    vocab = spacy.blank("xx").vocab if vocab is None else vocab
    return spacy.tokens.Doc(vocab, texts, spaces, **columns)


def _spacy_tokens(
    text: str, tokens: list[Token]
) -> tuple[list[str], list[bool], list[Word | None]]:
    """Each token's text, whether one space follows, and its word. Other gaps are tokens too."""
    texts: list[str] = []
    spaces: list[bool] = []
    words: list[Word | None] = []

    def add(text: str, word: Word | None, space: bool = False) -> None:
        texts.append(text)
        spaces.append(space)
        words.append(word)

    def add_gap(gap: str) -> None:
        if spaces and gap.startswith(" "):
            spaces[-1], gap = True, gap[1:]
        if gap:
            add(gap, None)

    done = 0
    for token in tokens:
        add_gap(text[done : token.start])
        parts, done = token.words, token.end
        is_spelled = len(parts) == 1 or parts[0].end <= parts[1].start
        for word in parts:
            if is_spelled:
                add(text[word.start : word.end] or word.form, word)
            else:
                add(word.form, word, space=word != parts[-1])
    add_gap(text[done:])
    return texts, spaces, words


def read_tokenlists(sentences: Iterable[Any]) -> Table:
    import conllu

    names, blocks = [name.lower() for name in NAMES], []
    for sentence in sentences:
        if not isinstance(sentence, conllu.TokenList):
            raise InputError(
                "from_tokenlists takes a list of conllu.TokenList: "
                "Document.from_tokenlists(conllu.parse(text))"
            )
        # Lists made by hand may lack columns, and those from CoNLL-U Plus have others.
        rows = [conllu.Token({name: token.get(name) for name in names}) for token in sentence]
        blocks.append(conllu.TokenList(rows, sentence.metadata).serialize())
    # The package turns an empty value into `_`, which is no kind of space.
    text = re.sub(r"(?<=[\t|]SpacesAfter=)_(?=[|\n])", "", "".join(blocks))
    return read_conllu(text, "from_tokenlists")


def to_tokenlists(text: str) -> Any:
    import conllu

    return conllu.parse(text)
