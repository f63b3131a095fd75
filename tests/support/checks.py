"""What holds for every parsed document."""

import tempfile
from functools import cache
from pathlib import Path

import udtools


def is_tree(heads):
    def reaches_root(word):
        for _ in heads:
            word = heads[word - 1]
            if word == 0:
                return True
        return False

    return heads.count(0) == 1 and all(map(reaches_root, range(1, len(heads) + 1)))


def assert_trees(document):
    for sentence in document.sentences:
        assert is_tree([word.head for word in sentence])
        assert all((word.head == 0) == (word.deprel == "root") for word in sentence)


@cache
def validator():
    return udtools.Validator(lang="ud", level=2, output=None)


def assert_valid(conllu):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "system.conllu")
        path.write_bytes(conllu.encode())
        state = validator().validate_files([str(path)])
    errors = [item for item in state.error_tracker if item.is_error()]
    # The validator rejects U+FFFD, which udlite must keep where the text has it.
    assert not [str(e) for e in errors if e.testid != "invalid-utf" or "\ufffd" not in conllu]


def analysis(document):
    """All but the forms and their spacing."""
    return [
        [(w.lemma, w.upos, w.xpos, w.feats, w.head, w.deprel) for w in s]
        for s in document.sentences
    ]


def forms(document):
    return [word.form for word in document.words]
