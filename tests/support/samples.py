"""CoNLL-U that several test files share."""


def conllu(text):
    """CoNLL-U from lines whose columns are split by spaces; missing columns are `_`."""
    lines = [line.strip() for line in text.strip().split("\n")]
    rows = [
        "\t".join((line.split() + ["_"] * 10)[:10]) if line[:1].isdigit() else line
        for line in lines
    ]
    return "\n".join(rows) + "\n\n"


TWO_SENTENCES_TEXT = "\tOtters don't  swim.\n\nVa au lit"
TWO_SENTENCES = conllu(r"""
    # newdoc id = d
    # sent_id = a
    # text = Otters don't swim.
    1 Otters otter NOUN NNS Number=Plur 4 nsubj 4:nsubj SpacesBefore=\t
    2-3 don't _ _ _ _ _ _ _ SpacesAfter=\s\s
    2 do do AUX VBP Mood=Ind|Tense=Pres 4 aux
    3 n't not PART RB _ 4 advmod
    4 swim swim VERB VB _ 0 root _ SpaceAfter=No
    5 . . PUNCT . _ 4 punct _ SpacesAfter=\n\n

    # sent_id = b
    # text = Va au lit
    1 Va aller VERB _ _ 0 root
    1.1 tu tu PRON _ _ _ _ 1:nsubj
    2-3 au
    2 à à ADP _ _ 4 case
    3 le le DET _ _ 4 det
    4 lit lit NOUN _ _ 1 obl _ SpaceAfter=No
""")
