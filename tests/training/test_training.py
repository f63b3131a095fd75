import json
import logging

import pytest
from checks import analysis, assert_trees, forms
from toy import NOUNS, QUICK, toy_treebank

import udlite
from udlite import Document
from udlite.cli import main
from udlite.parser.transitions import SYSTEMS
from udlite.training.combine import with_xpos_of
from udlite.training.tuning import cross_validate, search

TEXT = "The otters didn't watch herons. The badger greeted weasels alone."
SET_QUICK = [f"--set={name}={value}" for name, value in QUICK.items()]


def toy(n_sentences=100, **options):
    return Document.from_conllu(toy_treebank(n_sentences, **options))


def las(nlp):
    return udlite.evaluate_model(nlp, toy(50, seed=9))["raw_text"]["LAS"].f1


def system_of(nlp):
    return next(name for name, moves in SYSTEMS.items() if moves == nlp.model.parser.network.system)


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "UD_Toy-Made").mkdir()
    for seed, part in enumerate(("train", "dev")):
        (folder / f"xx_made-ud-{part}.conllu").write_text(toy_treebank(100, seed))
    (folder / "xx_made-ud-test.conllu").write_text("never read")
    (folder / "README.md").write_text("License: CC0\nContributors: Nobody, Atall\n")
    return folder


def test_the_toy_language_is_learnt(toy_model):
    assert las(toy_model) > 0.98


def test_the_command_and_the_card(folder, tmp_path, capsys):
    paths = [tmp_path / name for name in "abc"]
    for path, seed in zip(paths, "112", strict=True):
        assert main(["train", str(folder), "-o", str(path), "--seed", seed, *SET_QUICK]) == 0
    assert paths[0].read_bytes() == paths[1].read_bytes() != paths[2].read_bytes()
    assert main(["models", str(paths[0]), "--json"]) == 0
    card = json.loads(capsys.readouterr().out)
    assert (card["language"], card["licence"], card["data"][0]["contributors"]) == (
        "xx",
        "CC0",
        "Nobody, Atall",
    )
    assert (
        card["scores"]["dev"]["LAS"] > 90
        and card["settings"]["parser_epochs"] == QUICK["parser_epochs"]
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--set=parser_epoch=3"], "did you mean parser_epochs"),
        (["--set=parser_epochs=many"], "parser_epochs is a whole number"),
        (["--set=parser_dropout=1"], "parser_dropout is a number from 0 to 0.9"),
        (["--set=parser_system=eager"], "one of"),
        (["--set=seed=3"], "no setting"),
        (
            ["--set=parser_system=swap", "--set=parser_oracle=dynamic"],
            "needs parser_system=standard",
        ),
        (["--parts=lemmatizer"], "parts among"),
        (["-o", "{}/xx_made-ud-test.conllu"], "also an input"),
        (["-o", "{}/no/model"], "No such file"),
    ],
)
def test_mistakes_are_refused_before_training(folder, tmp_path, capsys, arguments, message):
    arguments = [argument.format(folder) for argument in arguments]
    assert main(["train", str(folder), "-o", str(tmp_path / "model"), *arguments]) != 0
    assert message in capsys.readouterr().err and list(tmp_path.iterdir()) == [folder]


def rows(*heads, xpos="_"):
    return (
        "".join(f"{n}\tw\tw\tX\t{xpos}\t_\t{head}\tdep\t_\t_\n" for n, head in enumerate(heads, 1))
        + "\n"
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (rows(0) + rows(0, 3, 4, 3), "line 5: .*cycle"),
        (rows(0, 2), "line 2: .*cycle"),
        (rows(0) + rows(0, 1, 0), "line 5: a second word"),
        (rows(0, 7), "line 2: HEAD '7'"),
        ("\n", "holds no sentence"),
        (
            "".join(rows(0, xpos=f"X{n}") for n in range(20_000)),
            "line 20001: more than 10,000 distinct tags",
        ),
    ],
    ids=range(6),
)
def test_bad_data_is_refused_with_file_line_and_cause(tmp_path, text, message):
    (path := tmp_path / "odd.conllu").write_text(text)
    with pytest.raises(udlite.InputError, match=f"odd.conllu.*{message}"):
        udlite.train(path)


@pytest.mark.parametrize("n_sentences", [1, 10])
def test_tiny_treebanks_train_with_default_settings(n_sentences):
    assert_trees(udlite.train(toy(n_sentences))(TEXT))


def test_one_word_trains():
    assert_trees(udlite.train(Document.from_conllu(rows(0)))(TEXT))


@pytest.mark.parametrize(
    ("blank", "stages"),
    [
        ((2,), "tokenize tag parse"),
        ((4, 5), "tokenize tag parse"),
        ((7,), "tokenize tag parse"),
        ((6, 7), "tokenize tag"),
        ((2, 3, 4, 5), "tokenize parse"),
        ((2, 3, 4, 5, 6, 7), "tokenize"),
    ],
)
def test_what_can_be_trained_is(blank, stages):
    nlp = udlite.train(toy(blank=blank), **QUICK)
    assert nlp.stages == tuple(stages.split())
    word = getattr(nlp, nlp.stages[-1])(TEXT).words[1]
    assert (word.lemma, word.head) == (None if 2 in blank else "otter", None if 6 in blank else 5)
    if "parse" not in stages:
        with pytest.raises(udlite.ModelError, match="has no parser"):
            nlp(TEXT)


def test_partly_annotated_treebank(caplog):
    text = (
        toy_treebank(100)
        + toy_treebank(300, 1, blank=(2, 6, 7))
        + toy_treebank(50, 2, blank=(3, 4, 5))
    )
    with caplog.at_level(logging.INFO, "udlite"):
        nlp = udlite.train(Document.from_conllu(text), **QUICK)
    assert all(f"have no {column}" in caplog.text for column in ("LEMMA", "HEAD", "UPOS"))
    lemmas = [word.lemma for word in nlp(TEXT).words]
    assert (
        lemmas == "the otter do not watch heron . the badger greet weasel alone .".split()
        and las(nlp) > 0.95
    )


def test_sentences_without_xpos_and_feats_do_not_teach_their_absence():
    text = toy_treebank(60) + toy_treebank(200, 1, blank=(4, 5))
    word = (
        udlite.train(Document.from_conllu(text), parts=["tokenizer", "tagger"], **QUICK)
        .tag(TEXT)
        .words[1]
    )
    assert (word.xpos, word.feats) == ("N", {"Number": "Plur"})


def test_many_forms_with_one_lemma():
    text = "".join(f"1\tform{n}\tsame\tNOUN\t_\t_\t0\troot\t_\t_\n\n" for n in range(400))
    nlp = udlite.train(Document.from_conllu(text), **QUICK)
    assert nlp(Document.from_words([["form399"]])).words[0].lemma == "same"


def test_a_treebank_without_spacing_marks():
    nlp = udlite.train(toy(spacing=False), parts=["tokenizer"], **QUICK)
    assert forms(nlp.tokenize("The otter helped herons.")) == [
        "The",
        "otter",
        "helped",
        "herons",
        ".",
    ]


def test_tokens_with_spaces_keep_their_spacing():
    text = toy_treebank(200).replace("\theron\theron", "\tgrey heron\tgrey heron")
    document = udlite.train(Document.from_conllu(text), **QUICK)(
        typed := "The grey \nheron helped otters."
    )
    token = document.tokens[1]
    assert (token.form, token.misc) == ("grey heron", {"SpacesInToken": "grey\\s\\nheron"})
    assert Document.from_conllu(document.to_conllu()).text == typed


def test_words_that_do_not_spell_their_token():
    text = toy_treebank(200).replace("n't\tnot", "not\tnot")
    nlp = udlite.train(Document.from_conllu(text), parts="tokenizer", **QUICK)
    words = nlp.tokenize("THE OTTER DIDN'T HELP HERONS.").tokens[2].words
    assert [(w.form, w.start, w.end) for w in words] == [("DID", 10, 16), ("NOT", 10, 16)]


@pytest.mark.parametrize(
    ("system", "oracle"),
    [("standard", "static"), ("standard", "dynamic"), ("swap", "static"), ("link2", "static")],
)
@pytest.mark.parametrize("share", [0, 0.5])
def test_systems_and_oracles(toy_model, system, oracle, share):
    options = {"parser_system": system, "parser_oracle": oracle, "parser_search": share}
    base = udlite.Pipeline(toy_model.model._replace(parser=None), toy_model.card)
    nlp = udlite.train(toy(), parts=["parser"], base=base, **options, **QUICK)
    assert nlp.model.tagger is toy_model.model.tagger and system_of(nlp) == system
    assert las(nlp) > (0.98 if system == "swap" else 0.9)


def test_the_system_is_chosen_from_the_data(toy_model):
    projective = Document.from_conllu(
        toy_treebank(30).replace("2\tamod", "1\tamod").replace("1\tamod", "_\t_")
    )
    assert system_of(udlite.train(projective, parts="parser", **QUICK)) == "standard"
    assert system_of(toy_model) == "swap"


def test_other_treebanks_are_capped_and_take_the_main_ones_xpos():
    other = Document.from_conllu(
        toy_treebank(300, 1).replace("\tN\t", "\tnoun\t").replace("otter", "stoat")
    )
    assert (
        with_xpos_of(toy().table, other.table).xpos.tolist() == toy(300, seed=1).table.xpos.tolist()
    )
    nlp = udlite.train(toy(50), other, extra_cap=2, **QUICK)
    main_data, other_data = nlp.card["data"]
    assert 1.9 < other_data["words"] / main_data["words"] <= 2
    assert "noun" not in nlp.model.tagger.tagset.xpos.tolist()


def test_a_dictionary_adds_analyses(tmp_path):
    (path := tmp_path / "words.tsv").write_text("geese\tgoose\tNOUN\tN\tNumber=Plur\n")
    nlp = udlite.train(toy(), dictionary=path, **QUICK)
    assert nlp("The geese helped otters.").words[1].lemma == "goose"


def test_word_classes_reach_unseen_words(tmp_path):
    nouns = [
        "".join(f"q{n:03}".translate(str.maketrans("0123456789", "abcdefghij"))) for n in range(400)
    ]
    tags = {
        word: "NOUN" if hash_ % 3 else "VERB"
        for word, hash_ in ((w, (n * n * 7 + n // 3) % 11) for n, w in enumerate(nouns))
    }
    (path := tmp_path / "classes.tsv").write_text(
        "".join(f"{word}\t{tag}\n" for word, tag in tags.items())
    )
    text = "".join(f"1\t{word}\t_\t{tags[word]}\t_\t_\t_\t_\t_\t_\n\n" for word in nouns[::2])
    nlp = udlite.train(Document.from_conllu(text), classes=path, parts="tagger")
    tagged = nlp.tag(Document.from_words([[word] for word in nouns[1::2]]))
    assert sum(word.upos == tags[word.form] for word in tagged.words) > 190


def test_silver_data_is_learnt():
    nlp = udlite.train(toy(1), silver=toy(200, seed=4), **QUICK)
    assert udlite.evaluate_model(nlp, toy(50, seed=9))["gold_tokens"]["LAS"].f1 > 0.85


def test_search_keeps_the_best_trial(folder, caplog):
    with caplog.at_level(logging.INFO, "udlite"):
        nlp = search(folder, trials=3, **QUICK | {"parser_epochs": 1})
    scores = [record.args[2] for record in caplog.records if "trial" in record.msg]
    assert len(scores) == 3 and nlp.card["scores"]["dev"]["LAS"] == max(scores)


def test_cross_validation():
    spread = cross_validate(toy(150), folds=3, **QUICK)["LAS"]
    assert spread.pooled == pytest.approx(spread.mean, abs=0.02) and spread.pooled > 0.9


def test_progress_runs_to_the_end_and_can_stop_training(toy_model):
    seen = []
    again = udlite.train(toy(200), progress=lambda part, done: seen.append(done), **QUICK)
    assert seen == sorted(seen) and seen[-1] == pytest.approx(1)
    assert analysis(again(TEXT)) == analysis(toy_model(TEXT))

    def interrupt(part, done):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        udlite.train(toy(200), progress=interrupt, tokenizer_epochs=1000)


@pytest.mark.parametrize("tags", ["", "\tsub:plu"])
def test_a_lemma_list_gives_lemmas_that_no_rule_would(tmp_path, tags):
    rows = [f"{noun}{end}\t{noun}{tags}" for noun in NOUNS for end in ("", "s")]
    (path := tmp_path / "lemmas.tsv").write_text(
        "\n".join(["Form\tLemma", *rows, f"mice\tmouse{tags}"])
    )
    word = udlite.train(toy(), dictionary=path, **QUICK)("The mice helped otters.").words[1]
    assert (word.lemma, word.upos) == ("mouse", "NOUN")


def test_silver_lemmas_do_not_outvote_gold_ones():
    silver = Document.from_conllu(toy_treebank(300, 4).replace("s\totter\t", "s\totte\t"))
    nlp = udlite.train(toy(30), silver=silver, **QUICK)
    assert nlp("The otters helped herons.").words[1].lemma == "otter"


def test_training_goes_on_from_a_base(toy_model):
    text = toy_treebank(40, 3).replace(
        "alone\talone\tADJ\tJ\t_\t2\tamod", "oft\toften\tADV\tR\t_\t2\tadvmod:new"
    )
    nlp = udlite.train(Document.from_conllu(text), base=toy_model)
    new = nlp("The otter helped herons oft.").words[4]
    assert (new.lemma, new.upos, new.deprel) == ("often", "ADV", "advmod:new")
    assert nlp("The otter helped herons alone.").words[4].upos == "ADJ"
    assert len(nlp.card["data"]) == 2


def test_one_sentence_does_not_wreck_a_base(toy_model):
    assert las(udlite.train(toy(1, seed=7), base=toy_model)) > 0.95


def test_a_part_of_another_shape_starts_afresh_and_says_so(toy_model, caplog):
    nlp = udlite.train(toy(), base=toy_model, parts="parser", parser_width=32, **QUICK)
    assert nlp.model.parser.network.embedding.width == 32 and "starts afresh" in caplog.text


def test_a_letter_stands_for_its_twin_that_the_treebank_uses():
    nlp = udlite.train(udlite.Document.from_conllu(toy_treebank(80).replace("s", "ș")), **QUICK)
    usual, typed = (nlp(f"The wea{s}el{s} vi{s}ited {s}pider{s}.").words for s in "șş")
    assert typed[1].lemma == "weașel"
    assert [(w.lemma, w.feats, w.deprel) for w in typed] == [
        (w.lemma, w.feats, w.deprel) for w in usual
    ]
    assert typed[1].form == "weaşelş"


@pytest.mark.parametrize("lemma", ["…", "..."])
def test_the_lemma_of_a_typographic_mark_follows_the_treebank(lemma):
    data = toy_treebank(60).replace("\t.\t.\tPUNCT", f"\t…\t{lemma}\tPUNCT")
    nlp = udlite.train(udlite.Document.from_conllu(data), parts=["tagger"], **QUICK)
    words = nlp.tag(udlite.Document.from_words([["The", "otter", "—", "…"]])).words
    assert [word.lemma for word in words[2:]] == (["—", "…"] if lemma == "…" else ["--", "..."])
    given = udlite.Document.from_conllu(toy_treebank(20, blank=[2]).replace("\t.\t_", "\t…\t_"))
    assert {w.lemma for w in nlp.tag(given, fill=True).words if w.upos == "PUNCT"} == {lemma}


def test_one_abbreviation_gives_no_rule_for_another():
    data = toy_treebank(100)
    for short, noun in zip("ohbr", ["otter", "heron", "badger", "rabbit"], strict=True):
        data = data.replace(f"\t{noun}\t{noun}\t", f"\t{short}.\t{short}rdinary\t")
    nlp = udlite.train(udlite.Document.from_conllu(data), parts=["tagger"], **QUICK)
    words = nlp.tag(udlite.Document.from_words([["The", "k.", "greeted", "o.", "."]])).words
    assert (words[1].lemma, words[3].lemma) == ("k.", "ordinary")
