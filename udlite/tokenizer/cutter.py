"""Re-cut a stream of raw text into passages that can be tokenized apart.

A cut falls where a paragraph ends or, in an overlong one, at a sentence end found from that
paragraph's text alone. So results do not depend on how the text arrived.
"""

from collections.abc import Callable, Iterator

import numpy as np

from udlite.document.batch import Opens, Passage, join_passages
from udlite.limits import MAX_TOKEN_CHARACTERS
from udlite.text.unicode import compose, original_offsets
from udlite.tokenizer.model import Tokenizer
from udlite.tokenizer.passages import too_long
from udlite.tokenizer.pieces import PARAGRAPH, cut_pieces

WINDOW = 1 << 15  # characters
TAIL = 4096  # of a window is searched for a sentence end
MARGIN = 200  # at either end of the tail the network sees too little


class Cutter:
    def __init__(self, tokenizer_for: Callable[[str | None], Tokenizer]) -> None:
        """`tokenizer_for` takes a document's language."""
        self._tokenizer_for = tokenizer_for
        self._held: Passage | None = None  # the open document's text that is not yet passed on
        self._searched = 0  # of the held text has no place to cut

    def feed(self, passage: Passage) -> Iterator[Passage]:
        if passage.opens == Opens.DOCUMENT:
            yield from self.close()
            if passage.closes and len(passage.text) <= WINDOW:
                yield passage
                return
        held = self._held
        self._held = passage if held is None else join_passages([held, passage])
        yield from self._cut(idle=False)
        if passage.closes:
            yield from self.close()

    def idle(self) -> Iterator[Passage]:
        """The paragraphs that are complete."""
        return self._cut(idle=True)

    def close(self) -> Iterator[Passage]:
        held, self._held, self._searched = self._held, None, 0
        if held is not None:
            yield held._replace(closes=True)

    @property
    def _tokenizer(self) -> Tokenizer:
        assert self._held
        return self._tokenizer_for(self._held.language)

    def _cut(self, idle: bool) -> Iterator[Passage]:
        if self._held is None:
            return
        held, text, start = self._held, self._held.text, 0
        while True:
            stop = start + self._searched + WINDOW
            is_full = stop < len(text)
            if not is_full and not idle:
                break
            cut, opens = (
                self._paragraph_end(text, start, min(stop, len(text)), held.lines),
                Opens.PARAGRAPH,
            )
            # Whitespace that ends the document belongs to its last token.
            if cut and not idle and not self._goes_on(text, cut):
                break
            if not cut and is_full and not held.lines:
                cut, opens = self._sentence_end(text, stop), Opens.SENTENCE
            if cut:
                yield held.between(start, cut)._replace(closes=False)
                if held.lines and text[cut - 1] != "\u2029":
                    opens = Opens.SENTENCE
                held = held._replace(opens=opens, offset=held.offset + cut - start)
                start, self._searched = cut, 0
            elif not is_full:
                break
            elif self._searched < MAX_TOKEN_CHARACTERS:
                self._searched += WINDOW
            else:
                raise too_long(held, "line" if held.lines else "token or gap")
        self._held = held.between(start, len(text))

    def _paragraph_end(self, text: str, start: int, stop: int, lines: bool) -> int:
        """The last one in text[start:stop], or 0. It is nearly always in the tail."""
        stop -= text.endswith("\r", start, stop)  # a line feed may follow
        for reach in (TAIL // 4, WINDOW + TAIL):
            first = max(stop - reach, start)
            if (part := text[first:stop]).splitlines() == [part]:
                continue
            rows = cut_pieces([part], self._tokenizer.cuts, lines).rows
            if len(ends := rows["close_offset"][rows["gap"] == PARAGRAPH]):
                return first + int(ends[-1])
        return 0

    def _goes_on(self, text: str, start: int) -> bool:
        parts = (text[at : at + MARGIN] for at in range(start, len(text), MARGIN))
        return any(
            not part.isspace() and len(cut_pieces([part], self._tokenizer.cuts).rows)
            for part in parts
        )

    def _sentence_end(self, text: str, stop: int) -> int:
        """Where the last sentence before `stop` starts, or else token, or else piece; or 0."""
        tail = text[stop - TAIL : stop]
        composed = compose(tail)
        pieces = cut_pieces([composed], self._tokenizer.cuts)
        ends, starts = self._tokenizer.label(pieces)["ends"][:-1], pieces.rows["first"][1:]
        if not len(ends):
            return 0
        strength = ends + 3 * ((starts > MARGIN) & (starts < len(composed) - MARGIN))
        best = starts[np.lexsort((starts, strength))[-1:]]
        return stop - TAIL + int(original_offsets(best, composed, tail)[0])
