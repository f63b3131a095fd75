import pytest

from udlite import Document


@pytest.fixture(scope="session")
def trees():
    """Makes a Document from sentences written as `form/UPOS/head/deprel …`."""

    def make(*sentences):
        lines = []
        for sentence in sentences:
            for id, word in enumerate(sentence.split(), 1):
                form, upos, head, deprel = word.split("/")
                lines.append(f"{id}\t{form}\t{form.lower()}\t{upos}\t_\t_\t{head}\t{deprel}\t_\t_")
            lines.append("")
        return Document.from_conllu("\n".join(lines))

    return make
