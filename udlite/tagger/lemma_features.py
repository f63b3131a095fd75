"""The lemmas that a word might have, and the features by which they are ranked."""

from typing import NamedTuple

from udlite.grammar.upos import VERB
from udlite.kernels.arrays import Array, Codes, Ints
from udlite.kernels.jit import helper
from udlite.tagger.counts import entries_of
from udlite.tagger.edits import ADD_BACK, span, stem
from udlite.tagger.lexicon import Lexicon, listed_lemmas, possible_lemmas
from udlite.tagger.tagset import MOST_OF_TAG
from udlite.tagger.vocabulary import KEY_MASK, Vocabulary, readings_of
from udlite.text.hashing import expect, find, mix
from udlite.text.spelling import PREFIX, SUFFIX

N_GENERAL, LONGEST_ENDING, N_LISTED = 12, 6, 7
MOST_FEATURES = N_GENERAL + 3 * LONGEST_ENDING + N_LISTED + MOST_OF_TAG
UNLISTED, LISTED_OTHERWISE, LISTED_SO = range(3)
FULL_STOP = ord(".")


class Word(NamedTuple):
    keys: Ints
    lower: Codes
    casing: int
    tag: int


@helper
def lemma_options(lexicon: Lexicon, codes: Array, word: Word, out: Array) -> int:
    """Fill `out` with OPTIONs, the listed ones first, and return how many they are.

    A list may lack the lemma that this tag needs, but a listed word gets no unheard-of lemma.
    Another word's form may be a lemma, as a participle is an adjective's, but it is no verb's.
    """
    edits, upos = lexicon.edits, codes[word.tag].upos
    count = n_listed = listed_lemmas(lexicon.vocabulary, edits, word.keys, word.lower, out)
    n_made = possible_lemmas(lexicon.endings, edits, word.keys, word.lower, upos, out[count:])
    for n in range(n_listed + n_made):
        expect(lexicon.vocabulary.forms, out[n].lemma & KEY_MASK)
        expect(lexicon.lemmas.firsts, out[n].lemma)
        expect(lexicon.words.seen.firsts, out[n].lemma)
        expect(lexicon.edit_tags.firsts, mix(out[n].edit, 1))
    for made in range(n_listed, n_listed + n_made):
        lemma, is_kept = out[made].lemma, True
        if n_listed:
            is_kept = False
            for row in readings_of(lexicon.vocabulary, lemma):
                is_kept |= upos != VERB or lexicon.vocabulary.readings[row].edit == 0
            for row in entries_of(lexicon.lemmas, lemma):
                is_kept |= upos != VERB or codes[lexicon.lemmas.entries[row].value].upos == VERB
        if word.lower[-1] == FULL_STOP:  # what one abbreviation stands for says nothing of another
            start, end = span(edits, out[made].edit, ADD_BACK)
            is_kept &= start == end
        for listed in range(n_listed):
            is_kept &= out[listed].lemma != lemma
        out[count] = out[made]
        count += is_kept
    return count


@helper
def describe(lexicon: Lexicon, codes: Array, word: Word, options: Array, n: int, out: Ints) -> int:
    """Keys for options[n] (after Müller et al., 2015); returns how many."""
    (keys, lower, casing, tag), edits = word, lexicon.edits
    edit, lemma, code = options[n].edit, options[n].lemma, codes[tag]
    upos, seen, shared = code.upos, 0, 0
    rows = entries_of(lexicon.lemmas, lemma)
    for row in rows:
        entry = lexicon.lemmas.entries[row]
        seen += entry.count * (codes[entry.value].upos == upos)
    known = (rows.stop > rows.start) + min(seen, 3)
    is_form = find(lexicon.words.seen.firsts, lemma) >= 0
    for row in entries_of(lexicon.edit_tags, mix(edit, 1)):
        if lexicon.edit_tags.entries[row].value == tag:
            shared = min(lexicon.edit_tags.entries[row].count, 4)
    start, end = stem(edits, edit, 0, len(lower))
    paired, length = mix(edit + 1, upos), min(end - start, 7)
    out[0] = mix(1, known)
    out[1] = mix(mix(2, known), upos)
    out[2] = mix(mix(3, known), is_form)
    out[3] = mix(mix(4, known), length)
    out[4] = mix(5, shared)
    out[5] = mix(6, edit)
    out[6] = mix(7, paired)
    out[7] = mix(mix(8, edit), tag)
    out[8] = mix(mix(9, edit), code.group)
    out[9] = mix(mix(10, paired), casing)
    out[10] = mix(mix(11, edit), keys[PREFIX + 1])
    out[11] = mix(mix(12, upos), length)
    count, (added, added_end) = N_GENERAL, span(edits, edit, ADD_BACK)
    ending = mix(13, upos)  # of the lemma
    for back in range(LONGEST_ENDING):
        if added_end - back > added:
            ending = mix(ending, edits.letters[added_end - back - 1])
        else:
            at = end - 1 - back + added_end - added
            ending = mix(ending, lower[at] if at >= start else 0)
        suffix = keys[SUFFIX + back]
        out[count], out[count + 1] = ending, mix(mix(paired, back), suffix)
        out[count + 2] = mix(mix(mix(14, edit), tag), suffix) if back < 3 else mix(ending, edit)
        count += 3
    for part in range(code.n_parts):
        out[count + part] = mix(mix(15, edit), code.parts[part])
    count += code.n_parts
    if len(lexicon.vocabulary.readings):
        _describe_listing(lexicon.vocabulary, word, upos, options, n, out[count:])
        count += N_LISTED
    return count


@helper
def _describe_listing(
    vocabulary: Vocabulary, word: Word, upos: int, options: Array, n: int, out: Ints
) -> None:
    option, reading = options[n], options[n].reading
    status = (
        LISTED_SO if reading >= 0 else LISTED_OTHERWISE if options[0].reading >= 0 else UNLISTED
    )
    as_form = UNLISTED  # whether the lemma is itself a listed form, and its own lemma
    for row in readings_of(vocabulary, option.lemma):
        is_own = vocabulary.readings[row].edit == 0
        as_form = max(as_form, LISTED_SO if is_own else LISTED_OTHERWISE)
        reading = row if is_own and reading < 0 else reading
    kind = is_capitalized = 0
    if reading >= 0:
        kind = vocabulary.kinds[vocabulary.readings[reading].kind]
        is_capitalized = 1 + vocabulary.readings[reading].is_capitalized
    both = 3 * status + as_form
    out[0] = mix(16, status)
    out[1] = mix(17, both)
    out[2] = mix(mix(18, both), upos)
    out[3] = mix(mix(19, status), word.tag)
    out[4] = mix(mix(mix(20, status), kind), upos)
    out[5] = mix(mix(mix(21, both), upos), word.casing << 2 | is_capitalized)
    out[6] = mix(mix(mix(22, status), word.tag), option.edit == 0)
