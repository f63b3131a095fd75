"""The sentences and words of `ufal.udpipe`, under its names. Unlike udlite's, they change."""

import re
from bisect import insort
from dataclasses import dataclass, field
from itertools import filterfalse
from typing import TypeVar

from udlite.document.spacing import ESCAPES, attributes, spacing

Item = TypeVar("Item")
_ESCAPES = str.maketrans({character: f"\\{code}" for code, character in ESCAPES.items()})


class Vector(list[Item]):
    """A list that also answers to the C++ names."""

    push_back, size = list.append, list.__len__

    def empty(self) -> bool:
        return not self


class Token:
    form: str
    misc: str

    def getSpaceAfter(self) -> bool:
        return attributes(self.misc).get("SpaceAfter") != "No" and bool(self.getSpacesAfter())

    def getSpacesBefore(self) -> str:
        return spacing(self.misc)[0]

    def getSpacesInToken(self) -> str:
        return spacing(self.misc)[1]

    def getSpacesAfter(self) -> str:
        return spacing(self.misc)[2]

    def getTokenRange(self) -> bool:
        return self.getTokenRangeStart() >= 0

    def getTokenRangeStart(self) -> int:
        return self._range()[0]

    def getTokenRangeEnd(self) -> int:
        return self._range()[1]

    def setSpaceAfter(self, space_after: bool) -> None:
        self._set("SpaceAfter", "" if space_after else "No")

    def setSpacesBefore(self, spaces: str) -> None:
        self._set("SpacesBefore", spaces)

    def setSpacesInToken(self, spaces: str) -> None:
        self._set("SpacesInToken", spaces)

    def setSpacesAfter(self, spaces: str) -> None:
        self.setSpaceAfter(bool(spaces))
        self._set("SpacesAfter", "" if spaces == " " else spaces)

    def setTokenRange(self, start: int, end: int) -> None:
        self._set("TokenRange", f"{start}:{end}")

    def _range(self) -> tuple[int, int]:
        match = re.fullmatch(r"(\d{1,18}):(\d{1,18})", attributes(self.misc).get("TokenRange", ""))
        return (int(match[1]), int(match[2])) if match else (-1, -1)

    def _set(self, name: str, value: str) -> None:
        kept = [item for item in self.misc.split("|") if item and not item.startswith(f"{name}=")]
        self.misc = "|".join([*kept, f"{name}={value.translate(_ESCAPES)}"] if value else kept)


@dataclass(eq=False)
class Word(Token):
    """An unset column is empty, and an unset head is -1."""

    id: int = -1
    form: str = ""
    lemma: str = ""
    upostag: str = ""
    xpostag: str = ""
    feats: str = ""
    head: int = -1
    deprel: str = ""
    deps: str = ""
    misc: str = ""
    children: Vector[int] = field(default_factory=Vector)


@dataclass(eq=False)
class MultiwordToken(Token):
    idFirst: int = -1
    idLast: int = -1
    form: str = ""
    feats: str = ""
    misc: str = ""


@dataclass(eq=False)
class EmptyNode:
    id: int = -1
    index: int = 0
    form: str = ""
    lemma: str = ""
    upostag: str = ""
    xpostag: str = ""
    feats: str = ""
    deps: str = ""
    misc: str = ""


class Sentence:
    """`words[0]` is the root, which is no word of the text."""

    rootForm = "<root>"

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        root = self.rootForm
        self.words = Vector([Word(0, root, root, root, root, root)])
        self.multiwordTokens: Vector[MultiwordToken] = Vector()
        self.emptyNodes: Vector[EmptyNode] = Vector()
        self.comments: Vector[str] = Vector()

    def empty(self) -> bool:
        return len(self.words) == 1

    def addWord(self, form: str = "") -> Word:
        self.words.append(Word(len(self.words), form))
        return self.words[-1]

    def setHead(self, id: int, head: int, deprel: str) -> None:
        word = self.words[id]
        if word.head >= 0 and id in (siblings := self.words[word.head].children):
            siblings.remove(id)
        word.head, word.deprel = head, deprel
        if head >= 0:
            insort(self.words[head].children, id)

    def unlinkAllNodes(self) -> None:
        for word in self.words:
            word.head, word.deprel, word.children = -1, "", Vector()

    def getNewDoc(self) -> bool:
        return self._comment("newdoc") is not None

    def getNewDocId(self) -> str:
        return self._comment("newdoc") or ""

    def getNewPar(self) -> bool:
        return self._comment("newpar") is not None

    def getNewParId(self) -> str:
        return self._comment("newpar") or ""

    def getSentId(self) -> str:
        return self._comment("sent_id") or ""

    def getText(self) -> str:
        return self._comment("text") or ""

    def setNewDoc(self, new_doc: bool, id: str = "") -> None:
        self._set_comment("newdoc", new_doc, id and f" id = {id}")

    def setNewPar(self, new_par: bool, id: str = "") -> None:
        self._set_comment("newpar", new_par, id and f" id = {id}")

    def setSentId(self, id: str) -> None:
        self._set_comment("sent_id", bool(id), f" = {id}")

    def setText(self, text: str) -> None:
        self._set_comment("text", bool(text), f" = {text}")

    def _comment(self, name: str) -> str | None:
        found = filter(None, map(_comment_pattern(name).fullmatch, self.comments))
        return next((match[1] or "" for match in found), None)

    def _set_comment(self, name: str, is_set: bool, rest: str) -> None:
        self.comments[:] = filterfalse(_comment_pattern(name).fullmatch, self.comments)
        if is_set:
            self.comments.append(re.sub(r"[\r\n]", " ", f"# {name}{rest}"))


Sentences = Vector[Sentence]


def _comment_pattern(name: str) -> re.Pattern[str]:
    return re.compile(rf"# *{name}(?:(?: +id)? *= *(.*)| *)")


def read_sentence(block: str, sentence: Sentence) -> None:
    """Fill the sentence from valid CoNLL-U."""
    sentence.clear()
    for line in block.strip("\n").split("\n"):
        if line.startswith("#"):
            sentence.comments.append(line)
            continue
        id, form, lemma, *cells = line.split("\t")
        upos, xpos, feats, head, deprel, deps, misc = ["" if c == "_" else c for c in cells]
        if id.isdigit():
            word = Word(
                int(id), form, lemma, upos, xpos, feats, int(head or -1), deprel, deps, misc
            )
            sentence.words.append(word)
        elif "-" in id:
            first, last = map(int, id.split("-"))
            sentence.multiwordTokens.append(MultiwordToken(first, last, form, feats, misc))
        else:
            after, index = map(int, id.split("."))
            node = EmptyNode(after, index, form, lemma, upos, xpos, feats, deps, misc)
            sentence.emptyNodes.append(node)
    for word in sentence.words:
        if word.head >= 0:
            sentence.words[word.head].children.append(word.id)


def write_sentence(sentence: Sentence) -> str:
    """As CoNLL-U."""
    rows: list[tuple[int, int, tuple[str, ...]]] = []  # a word's number, a place beside it, cells
    for id, w in enumerate(sentence.words[1:], 1):
        head = str(w.head) if w.head >= 0 else ""
        cells = w.form, w.lemma, w.upostag, w.xpostag, w.feats, head, w.deprel, w.deps, w.misc
        rows.append((id, 0, (str(id), *cells)))
    for t in sentence.multiwordTokens:
        cells = t.form, "", "", "", t.feats, "", "", "", t.misc
        rows.append((t.idFirst, -1, (f"{t.idFirst}-{t.idLast}", *cells)))
    for n in sentence.emptyNodes:
        cells = n.form, n.lemma, n.upostag, n.xpostag, n.feats, "", "", n.deps, n.misc
        rows.append((n.id, n.index, (f"{n.id}.{n.index}", *cells)))
    lines = ("\t".join([cell or "_" for cell in row]) for _, _, row in sorted(rows))
    return "\n".join([*sentence.comments, *lines, "\n"])
