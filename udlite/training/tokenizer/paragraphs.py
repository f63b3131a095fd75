"""Join sentences into paragraphs as people write them: with quotes, lists, citations and slips."""

import random
import re
from collections.abc import Sequence

from udlite.tokenizer.rules import ENDS_SENTENCE, ENDS_TOKEN, GOES_ON
from udlite.training.tokenizer.samples import Sample

DECORATED = 0.12  # of sentences
GLUED = 0.02  # of sentence ends lack their space
PAIRS = '" "|" "|“ ”|„ “|« »|» «|\' \'|‘ ’|( )|[ ]|** **|_ _|* *|「 」|«~ ~»|"~ ~"'
_PAIRS = [pair.replace("~", "\xa0").split(" ") for pair in PAIRS.split("|")]
_BULLETS = "• ", "- ", "– ", "— ", "—", "* ", "{n}. ", "{n}. ", "{n}) ", "{a}) ", "{a}. "
_WORD = re.compile(rb"(?<= )[a-z\x80-\xff]{2,}(?= [a-z\x80-\xff])")
_UNIT = re.compile(rb"\d[A-Za-z]")  # as in `20mg`, which only some treebanks part
_SPACED_UNIT = re.compile(rb" (?<=\d )(?=[A-Za-z]{1,3}\b)")
_STOPPED = re.compile(r"(?:[^\W\d]{3}|[가-힣])[.!?]$")  # a Hangul syllable is three letters or so
_SPACE = Sample.of(" ", last=GOES_ON)


class Writer:
    def __init__(self, seed: int, treebank: Sequence[Sample]) -> None:
        ends = [s.labels[m.start()] != GOES_ON for s in treebank for m in _UNIT.finditer(s.text)]
        self._parts_units = sum(ends) > 0.45 * len(ends)
        self._random = random.Random(seed)
        self._decorations = (
            *(self._quote, self._quote, self._quote_and_tell, self._bullet),
            *(self._cite, self._enumerate, self._mark_word, self._mark_word),
        )

    def paragraph(self, sentences: Sequence[Sample], are_spaced: Sequence[bool]) -> Sample:
        chance, parts, waiting = self._random.random, [], [*zip(sentences, are_spaced, strict=True)]
        waiting.reverse()
        while waiting:
            sentence, is_spaced = waiting.pop()
            if chance() < DECORATED and len(sentence.text) > 1:
                sentence = self._random.choice(self._decorations)(sentence, waiting)
            if (
                self._parts_units
                and (unit := _SPACED_UNIT.search(sentence.text))
                and chance() < 0.2
            ):
                sentence = sentence.part(None, unit.start()).ending_in(ENDS_TOKEN) + sentence.part(
                    unit.end(), None
                )
            if is_spaced and waiting and chance() < GLUED:
                first = _first_character(waiting[-1][0])
                may_begin = first.isalpha() and not first.islower()
                is_spaced = not (may_begin and _STOPPED.search(sentence.text.decode()))
            parts += [sentence, _SPACE] if is_spaced and waiting else [sentence]
        return Sample(*map(b"".join, zip(*parts, strict=True)))

    # Each of these takes a sentence, and those still waiting, the next one last.

    def _quote(self, sentence: Sample, waiting: list[tuple[Sample, bool]]) -> Sample:
        chance = self._random.random()
        if waiting and chance > 0.7:  # the next speaker
            waiting[-1] = self._enclose(waiting[-1][0]).ending_in(ENDS_SENTENCE), waiting[-1][1]
        elif waiting and chance < 0.3:
            following, is_spaced = waiting.pop()
            sentence = sentence + _SPACE + following if is_spaced else sentence + following
        return self._enclose(sentence).ending_in(ENDS_SENTENCE)

    def _quote_and_tell(self, sentence: Sample, waiting: list[tuple[Sample, bool]]) -> Sample:
        """As in `"Ready?" she asked.`"""
        if (
            not waiting
            or not _first_character(waiting[-1][0]).isupper()
            or sentence.text[-1:] not in b"?!"
        ):
            return sentence
        following = waiting.pop()[0]
        text = following.text.decode()
        small = (text[0].lower() + text[1:]).encode()
        following = (
            following._replace(text=small) if len(small) == len(following.text) else following
        )
        comma = Sample.of(self._random.choice(["", ","]))
        return self._enclose(sentence) + comma + _SPACE + following

    def _bullet(self, sentence: Sample, _: object) -> Sample:
        return self._marker(self._random.choice(_BULLETS)) + sentence

    def _cite(self, sentence: Sample, _: object) -> Sample:
        citation = Sample.of(f"[{self._random.randrange(1, 40)}]", ENDS_TOKEN, ENDS_SENTENCE)
        return sentence.ending_in(ENDS_TOKEN) + citation if sentence.text[-1:] == b"." else sentence

    def _enumerate(self, sentence: Sample, _: object) -> Sample:
        """As in `bring 1. a tent and 2. a map`."""
        for word in self._some_word(sentence):
            marker = self._marker(self._random.choice(_BULLETS[6:]))
            return sentence.part(None, word.start()) + marker + sentence.part(word.start(), None)
        return sentence

    def _mark_word(self, sentence: Sample, _: object) -> Sample:
        for word in self._some_word(sentence):
            start, end = word.span()
            marked = self._enclose(sentence.part(start, end), "—" * (self._random.random() < 0.2))
            return sentence.part(None, start) + marked + sentence.part(end, None)
        return sentence

    def _some_word(self, sentence: Sample) -> list[re.Match[bytes]]:
        words = [
            word
            for word in _WORD.finditer(sentence.text)
            if word[0].decode().isalpha()
            and sentence.labels[word.start() - 2] & sentence.labels[word.end() - 1] & ENDS_TOKEN
        ]
        return self._random.sample(words, bool(words))

    def _marker(self, pattern: str) -> Sample:
        text = pattern.format(n=self._random.randrange(1, 13), a=self._random.choice("abcde"))
        marker = Sample.of(text.rstrip())
        return marker + _SPACE if text.endswith(" ") else marker

    def _enclose(self, inner: Sample, mark: str = "") -> Sample:
        opener, closer = (mark, mark) if mark else self._random.choice(_PAIRS)
        if inner.labels[-1] & ENDS_SENTENCE:
            inner = inner.ending_in(inner.labels[-1] >> 1)
        opening = Sample.of(opener.rstrip(), GOES_ON)
        closing = Sample.of(closer.lstrip(), GOES_ON)
        is_spaced = opener != opener.rstrip()
        return (
            opening + _SPACE + inner + _SPACE + closing if is_spaced else opening + inner + closing
        )


def _first_character(sentence: Sample) -> str:
    return sentence.text[:4].decode(errors="ignore")[:1]
