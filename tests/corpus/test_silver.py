import numpy as np

import udlite
from udlite import Document
from udlite.corpus import silver
from udlite.corpus.self_training import parser_of
from udlite.corpus.settings import SilverSettings
from udlite.corpus.silver import Harvest, label
from udlite.evaluation.models import without_trees


def clause(verb, relation="obj", head=2):
    return f"We/PRON/2/nsubj {verb}/VERB/0/root it/PRON/{head}/{relation}"


def teacher(answer):
    return lambda table: answer.table


def test_each_sentence_gets_the_tree_that_most_agree_on(trees):
    right, odd, odder = clause("eat"), clause("eat", "obl"), clause("eat", "nmod", 1)
    answers = [trees(odd, right, odd), trees(right, right, odder), trees(right, right, right)]
    table, agreement = label(without_trees(answers[0].table), list(map(teacher, answers)), None)
    assert table.deprel.tolist()[2::3] == ["obj", "obj", "obl"]
    assert np.allclose(agreement, [5 / 6, 1, 2 / 3])


def test_given_trees_are_a_teacher_and_the_rest_is_parsed_with_its_tags(trees):
    text = trees(clause("eat", "mine"), "We/PRON/_/_ see/VERB/_/_ it/X/_/_")
    nlp = parser_of(udlite.load("en"))
    table, agreement = label(text.table, [], nlp)
    assert table.deprel.tolist()[:5] == ["nsubj", "root", "mine", "nsubj", "root"]
    assert table.upos.item(5) == "X"
    assert agreement.tolist() == [1, 1]
    assert np.allclose(label(text.table, [nlp], None)[1], [2 / 3, 1])


def test_what_becomes_of_each_sentence(trees):
    long = " ".join(f"w{n}/X/{n}/dep" for n in range(9))
    harvest = Harvest(
        trees(clause("eat")).table,
        trees(clause("hide"), long).table,
        SilverSettings(max_flags=0, min_agreement=0.9, max_words=6),
    )
    sentences = {
        clause("hide"): silver.HELD_OUT,
        long + " more/X/1/dep": silver.HELD_OUT,
        clause("see"): silver.KEPT,
        clause("eat", "obl"): silver.GOLD,
        clause("see", "obl"): silver.REPEATED,
        clause("doubt"): silver.DISPUTED,
        clause("flag", "odd"): silver.FLAGGED,
        clause("fill"): silver.KEPT,
    }
    screened = harvest.screen(trees(*sentences, clause("overflow")).table)
    harvest.add(screened, np.array([1, 0.5, 1, 1, 1]))
    assert sorted(harvest.fates.elements()) == sorted(sentences.values())
    corpus = Document.from_table(harvest.corpus()).sentences
    assert [(s.root.form, s.words[2].deprel, s.comments) for s in corpus] == [
        ("see", "obj", []),
        ("fill", "obj", []),
        ("eat", "obj", ["# source = gold"]),
    ]
    assert harvest.silver().form.tolist()[1::3] == ["see", "fill"]
