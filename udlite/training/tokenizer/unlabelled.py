"""Labels for raw text. They leave open whatever the text does not make plain."""

from collections import Counter
from itertools import pairwise

import numpy as np

from udlite.kernels.arrays import Array, Bools, Ints, owners
from udlite.text import kinds
from udlite.text.hashing import mix_arrays
from udlite.text.spelling import LOWER
from udlite.text.unicode import UNICODE
from udlite.tokenizer import listing
from udlite.tokenizer.pieces import NOTHING, SPACE, UNFINISHED, cut_pieces
from udlite.tokenizer.rules import ENDS_SENTENCE, ENDS_TOKEN, GOES_ON, Conventions
from udlite.training.raw import Unit
from udlite.training.tokenizer.samples import NO_TAG, Sample, read_pieces

LONGEST_ORDINAL, MOST_MARKS = 3, 3
FEWEST_JOINTS, USUAL = 3, 0.9  # for a treebank to show what it does with a mark inside a word


class _Text:
    """Some texts' pieces, as columns."""

    def __init__(self, texts: list[str], conventions: Conventions) -> None:
        self.pieces = cut_pieces(texts, conventions.cuts)
        self.spelling, self.notes = read_pieces(self.pieces, conventions, UNICODE)
        self.rows, self._views = self.pieces.rows, self.spelling.views()
        self.kind, self.gap, self.role = (self.rows[name] for name in ("kind", "gap", "role"))
        self.places, self.is_last = np.arange(len(self.rows)), self.gap >= UNFINISHED
        self.following = (self.places + 1).clip(max=len(self.rows) - 1)
        self.is_word, self.is_dash = self.kind >= kinds.DIGIT, self.among({"-", "--"})
        self.is_opener, self.is_closer = (
            self.notes["facing"] == f for f in (kinds.OPENER, kinds.CLOSER)
        )

    def among(self, wanted: set[str]) -> Bools:
        return np.array([view in wanted for view in self._views], np.bool_)[self.spelling.types]

    def beyond(self, start: Ints, step: int, is_skipped: Bools) -> Ints:
        """The first piece from `start` on that is not skipped, within a few."""
        at = start.clip(0, len(self.rows) - 1)
        for _ in range(MOST_MARKS):
            at = np.where(is_skipped[at], at + step, at).clip(0, len(self.rows) - 1)
        return at

    def joints(self) -> tuple[Ints, Ints]:
        """The marks between two words, as in `1,5` and `well-off`, and a key for each sort."""
        is_glued, is_digit = self.gap == NOTHING, self.kind == kinds.DIGIT
        between = is_glued[:-2] & is_glued[1:-1] & self.is_word[:-2] & self.is_word[2:]
        marks = 1 + (between & ~self.is_word[1:-1]).nonzero()[0]
        sides = 2 * is_digit[marks - 1] + is_digit[marks + 1]
        return marks, mix_arrays(self.spelling.keys[self.spelling.types[marks], LOWER], sides)


def raw_samples(
    units: list[Unit], treebank: list[Sample], conventions: Conventions, starters: set[str]
) -> list[Sample]:
    if not units:
        return []
    text = _Text([unit.text for unit in units], conventions)
    is_line = np.array([unit.is_line for unit in units], np.bool_)[owners(text.pieces.bounds)]
    own, possible = _sentence_labels(text, is_line, starters), text.notes["labels"]
    marks, sorts = text.joints()
    for sort, sides in _usual_joints(treebank, conventions).items():
        for offset, is_cut in zip((-1, 0), sides, strict=True):
            places = marks[sorts == sort] + offset
            own[places] = np.where(
                own[places] & GOES_ON, ENDS_TOKEN if is_cut else GOES_ON, own[places]
            )
    labels = np.full(len(text.pieces.data), GOES_ON, np.uint8)
    labels[text.rows["end"] - 1] = np.where(own & possible, own & possible, possible)
    whole = Sample(text.pieces.data.tobytes(), labels.tobytes(), bytes([NO_TAG]) * len(labels))
    return [whole.part(start, end) for start, end in pairwise(text.pieces.limits.tolist())]


def _usual_joints(treebank: list[Sample], conventions: Conventions) -> dict[int, tuple[bool, bool]]:
    """For each sort of mark on which the treebank is firm: whether tokens end on its two sides."""
    text = _Text([sample.text.decode() for sample in treebank], conventions)
    labels = np.frombuffer(b"".join(sample.labels for sample in treebank), np.uint8)
    is_cut, (marks, sorts) = labels[text.rows["end"] - 1] != GOES_ON, text.joints()
    sides = zip(is_cut[marks - 1].tolist(), is_cut[marks].tolist(), strict=True)
    counts, totals = Counter(zip(sorts.tolist(), sides, strict=True)), Counter(sorts.tolist())
    return {
        sort: cuts
        for (sort, cuts), count in counts.items()
        if count >= max(FEWEST_JOINTS, USUAL * totals[sort])
    }


def _sentence_labels(text: _Text, is_line: Bools, starters: set[str]) -> Array:
    """A sentence ends after a stop and before a capital, unless something casts doubt on that."""
    kind, gap, rows = text.kind, text.gap, text.rows
    is_stop, is_emphasis = text.role == kinds.STOP, text.role == kinds.EMPHASIS
    # For each piece: the stop that it is or closes, the word before that, and the word after it.
    stop = text.beyond(text.places, -1, text.is_closer | is_emphasis)
    before = text.beyond(stop - 1, -1, is_stop | text.is_closer)
    after = text.beyond(
        text.following, 1, (text.is_opener | text.is_dash | is_emphasis) & ~text.is_last
    )

    needs_no_space = rows["end"][stop] - rows["start"][stop] > 2
    is_candidate = is_stop[stop] & ((gap >= SPACE) | needs_no_space)
    is_candidate &= text.notes["labels"] & ENDS_SENTENCE > 0
    is_full_stop, is_closed = text.among({"."})[stop], stop != text.places
    is_capital, is_starter = kind[after] == kinds.UPPER, text.among(starters)[after]
    opens = text.is_opener[text.following]
    may_begin = is_capital | (kind[after] == kinds.LETTER) | (opens & (kind[after] != kinds.LOWER))

    length = (rows["last"] - rows["first"])[before]
    is_ordinal = (kind[before] == kinds.DIGIT) & (length <= LONGEST_ORDINAL) & ~is_starter
    is_initial = (kind[before] != kinds.DIGIT) & (length == 1)
    is_listed = text.notes["listed"][stop] & listing.ABBREVIATED > 0
    is_abbreviated = is_full_stop & (is_ordinal | is_initial | is_listed)
    may_be_told = is_closed & ~(is_full_stop & is_capital) & ~opens  # `"Ready?" Ann asked.`
    is_doubtful = is_abbreviated | may_be_told | text.among({"...", ".."})[stop]

    ends = (is_candidate & may_begin & ~is_doubtful) | text.is_last
    # Within a line, a doubtful place is no end; within a paragraph it may be.
    may_end = is_candidate & np.where(is_doubtful, may_begin & ~is_line, ~is_closed)
    may_end |= (text.among({":", ";"}) & may_begin) | (is_starter & ~text.is_dash & (gap >= SPACE))
    labels = np.where(ends, ENDS_SENTENCE, GOES_ON | ENDS_TOKEN | ENDS_SENTENCE * may_end)

    # Brackets, long dashes, pauses and final stops come off their words.
    is_bracket = (text.is_opener | text.is_closer) & ~text.among({"'"}) | text.among({"--"})
    comes_off = is_bracket | ((text.role == kinds.PAUSE) & (gap >= SPACE))
    comes_off[stop[ends & is_stop[stop] & ~is_abbreviated]] = True
    is_apart = text.is_word & comes_off[text.following] | is_bracket & text.is_word[text.following]
    return np.where(is_apart, labels & ~GOES_ON, labels)
