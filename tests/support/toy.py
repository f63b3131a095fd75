"""A made-up treebank, with a multi-word token and crossing arcs."""

import random

NOUNS = "otter badger heron weasel rabbit kestrel lizard beetle spider falcon".split()
VERBS = "watch follow greet help visit paint".split()
QUICK = {"tokenizer_epochs": 3, "tagger_epochs": 3, "parser_epochs": 4}


def toy_sentence(rng):
    """Rows from FORM to DEPREL, and whether words 3 and 4 are a multi-word token."""

    def noun(head, relation):
        lemma, plural = rng.choice(NOUNS), rng.random() < 0.5
        feats = "Number=Plur" if plural else "Number=Sing"
        return [lemma + "s" * plural, lemma, "NOUN", "N", feats, head, relation]

    lemma, is_negated = rng.choice(VERBS), rng.random() < 0.3
    verb = 5 if is_negated else 3
    rows = [["The", "the", "DET", "D", "_", 2, "det"], noun(verb, "nsubj")]
    if is_negated:
        rows.append(["did", "do", "AUX", "A", "Tense=Past", verb, "aux"])
        rows.append(["n't", "not", "PART", "P", "_", verb, "advmod"])
        rows.append([lemma, lemma, "VERB", "V", "VerbForm=Inf", 0, "root"])
    else:
        rows.append([lemma + "ed", lemma, "VERB", "V", "Tense=Past", 0, "root"])
    rows.append(noun(verb, "obj"))
    if rng.random() < 0.3:  # belongs to the subject, across the verb
        rows.append(["alone", "alone", "ADJ", "J", "_", 2, "amod"])
    rows.append([".", ".", "PUNCT", ".", "_", verb, "punct"])
    return rows, is_negated


def toy_treebank(n_sentences, seed=0, blank=(), spacing=True):
    """CoNLL-U. `blank` names the columns to leave empty, from 2 for LEMMA to 7 for DEPREL."""
    rng, lines = random.Random(seed), []
    for _ in range(n_sentences):
        rows, is_negated = toy_sentence(rng)
        for number, row in enumerate(rows, 1):
            if is_negated and number == 3:
                lines.append("3-4\tdidn't" + "\t_" * 8)
            misc = "SpaceAfter=No" if spacing and number == len(rows) - 1 else "_"
            cells = [number, *row, "_", misc]
            lines.append("\t".join("_" if n in blank else str(c) for n, c in enumerate(cells)))
        lines.append("")
    return "\n".join(lines) + "\n"
