import subprocess
import sys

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


@pytest.fixture(scope="session")
def corpus():
    """Runs `udlite corpus …`, and checks its exit status."""

    def run(*arguments, status=0, input=""):
        command = [sys.executable, "-m", "udlite", "corpus", *map(str, arguments)]
        result = subprocess.run(command, input=input, capture_output=True, encoding="utf-8")
        assert result.returncode == status, result.stderr
        assert "Traceback" not in result.stderr
        return result

    return run
