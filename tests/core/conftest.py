import pytest
from toy import QUICK, toy_treebank

import udlite


@pytest.fixture(scope="session")
def nlp():
    return udlite.load("en")


@pytest.fixture(scope="session")
def toy_model():
    return udlite.train(udlite.Document.from_conllu(toy_treebank(200)), **QUICK)
