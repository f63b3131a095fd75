import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import TWO_SENTENCES, TWO_SENTENCES_TEXT, conllu

import udlite
from udlite.udpipe import process

OUTPUTS = [
    *("conllu", "conllu=v1", "epe", "matxin", "plaintext", "plaintext=normalized_spaces"),
    *("horizontal", "horizontal=paragraphs", "vertical", "vertical=paragraphs"),
]
ODD = TWO_SENTENCES + conllu(r"""
    # newpar
    1 <a~"b"> a~& X _ A=b|C|D=e=f 2 x&y _ TokenRange=0:1
    2 \ _ _ _ _ 0 _ _ SpacesInToken=x\sy
    3 _ _ _ _ _ 0 root

    # newdoc
    1 untagged

    1 in _ _ _ _ 2 dep
    2 cycle _ _ _ _ 1 dep
""").replace("~", " ")


def ours(data, nlp=None, **strings):
    return b"".join(process(data, nlp, **strings)).decode()


def theirs(data, input="conllu", output="conllu"):
    udpipe = pytest.importorskip("ufal.udpipe")
    return udpipe.Pipeline(None, input, "none", "none", output).process(data)


@pytest.mark.parametrize("output", OUTPUTS)
def test_conversions_match_udpipe(cli, output):
    for data in ODD, "":
        assert cli("udpipe", "--output", output, "none", stdin=data).out == theirs(
            data, output=output
        )


@pytest.mark.parametrize("output", OUTPUTS)
def test_conversions_match_udpipe_on_treebanks(cli, treebanks, output):
    paths = sorted(treebanks.glob("**/ud-2.5/*/*.conllu"))
    if not paths:
        pytest.skip("UDLITE_TREEBANKS holds no folder ud-2.5")
    for path in paths:
        found = cli("udpipe", f"--output={output}", "none", path).out
        is_same = found == theirs(path.read_text("utf-8"), output=output)
        assert is_same, path


@pytest.mark.parametrize(
    ("input", "text"),
    [
        ("horizontal", "\n Santa\xa0Fe\tis \r\n \n\ndry\nnow"),
        ("vertical", "Santa Fe\tPROPN\nis\n\ndry\n\n\nnow"),
        (
            "generic_tokenizer",
            ' So Mr. A. B. won\'t pay $3.5e-2,  -4 or x-1… "Go!" (Now.) Ok\n\nyes',
        ),
        ("generic_tokenizer=presegmented", "Go. Now\nsee www.example.org/a.\n"),
        ("generic_tokenizer=normalized_spaces;ranges", "\tGo,  now.\n\nSee é."),
    ],
)
def test_inputs_match_udpipe(cli, input, text):
    assert cli("udpipe", "none", f"-input={input}", stdin=text).out == theirs(text, input)


@given(st.text('aAé1.-e!" \n\xa0(猫', max_size=30))
def test_the_generic_tokenizer_loses_nothing(text):
    assert ours(text, input="generic_tokenizer", output="plaintext") == (text.strip() and text)


def test_the_generic_tokenizer_cuts_endless_sentences():
    lines = ours("go " * 1100, input="generic_tokenizer", output="horizontal").splitlines()
    assert [len(line.split()) for line in lines] == [500, 500, 100]


def test_each_file_is_a_document_with_a_final_newline(cli, tmp_path):
    for name in "a.b.txt", "c.txt":
        (tmp_path / name).write_text("Stop, please.")
    out = cli("udpipe", "--tokenize", "en", "a.b.txt", "--immediate", "--", "c.txt").out
    assert re.findall("(?:newdoc id|sent_id) = (.*)", out) == ["a.b.txt", "1", "c.txt", "1"]
    assert out.count("SpacesAfter=\\n\n") == 2
    cli("udpipe", "-tokenize", "-outfile", "{}.out", "en", "a.b.txt", "c.txt")
    assert (tmp_path / "a.b.out").read_text() + (tmp_path / "c.out").read_text() == out


def test_all_stages_equal_udlite_parse(cli):
    text = "The otters didn't swim.\n"
    ran = cli("udpipe", "--tokenizer=ranges", "--tag", "--parser=beam_search=2", "en", stdin=text)
    assert ran == cli("parse", "--ranges", "--beam", "2", stdin=text)


def test_only_the_chosen_stages_run():
    nlp, given = udlite.load(), conllu("1 Otters x X x _ 2 dep\n2 swim x X x _ 0 root")

    def tags_and_relation(**strings):
        word = udlite.Document.from_conllu(ours(given, nlp, **strings)).words[0]
        return word.upos, word.deprel

    assert tags_and_relation(tagger="none", parser="none") == ("X", "dep")
    assert tags_and_relation(tagger="") == ("NOUN", "dep")
    assert tags_and_relation(parser="")[0] == "X"
    assert tags_and_relation(tagger="", parser="") == ("NOUN", "nsubj")
    assert "\tNOUN\t" in ours("Otters swim", nlp, input="generic_tokenizer", tagger="")


def test_a_request_gains_no_newline_and_opens_no_file(tmp_path):
    nlp = udlite.load()
    assert ours(TWO_SENTENCES_TEXT, nlp, tokenizer="", output="plaintext") == TWO_SENTENCES_TEXT
    (tmp_path / "beam").write_text("2")
    for parser in f"beam_search=file:{tmp_path / 'beam'}", "beam_search=1000", "from_model=file:x":
        with pytest.raises(udlite.UsageError):
            process("", nlp, parser=parser)


@pytest.mark.parametrize(
    ("args", "status", "message"),
    [
        ("--tokenizer=joint_max_sentence_len=9 en", 0, "'joint_max_sentence_len' has no effect"),
        ("--tokenizer=joint_with_parsing en", 0, "unless the parser runs"),
        ("--output=epe=pretty none", 0, "'pretty' has no effect"),
        ("--heldout=x none", 0, "--heldout has no effect without --train"),
        ("--output=docx none", 1, "one of conllu, epe"),
        ("--input=conllu=v1 none", 1, "version 1"),
        ("--accuracy --tag --output=epe en", 1, "--accuracy reads CoNLL-U"),
        ("--accuracy en", 1, "needs a stage"),
        ("--tag old.udpipe", 1, "UDPipe model.*udlite train"),
        ("--tag", 1, "required: MODEL"),
        ("--fast none", 1, "--fast"),
        ("--train old.udpipe old.udpipe", 1, "also an input"),
    ],
)
def test_nothing_is_ignored(cli, tmp_path, args, status, message):
    (tmp_path / "old.udpipe").write_bytes(b"\x12morphodita_parsito\x03")
    result = cli("udpipe", *args.split(), stdin=TWO_SENTENCES)
    assert result.status == status
    assert re.fullmatch(f"udlite: .*{message}.*\n", result.err)


def test_accuracy(cli):
    gold = udlite.load()("The otters didn't swim.").to_conllu().replace("\totter\t", "\tx\t")
    lines = cli("udpipe", "--accuracy", "--tokenize", "--tag", "--parse", "en", stdin=gold).out
    tags = "upostag: 100.00%, xpostag: 100.00%, feats: 100.00%, alltags: 100.00%, lemmas: 83.33%"
    perfect, trees = (
        "precision: 100.00%, recall: 100.00%, f1: 100.00%",
        "UAS: 100.00%, LAS: 100.00%",
    )
    assert lines.splitlines() == [
        "Number of SpaceAfter=No features in gold data: 2",
        f"Tokenizer tokens - system: 5, gold: 5, {perfect}",
        f"Tokenizer multiword tokens - system: 1, gold: 1, {perfect}",
        f"Tokenizer words - system: 6, gold: 6, {perfect}",
        f"Tokenizer sentences - system: 1, gold: 1, {perfect}",
        f"Tagging from plain text (CoNLL17 F1 score) - gold forms: 6, {tags}",
        f"Parsing from plain text with computed tags (CoNLL17 F1 score) - gold forms: 6, {trees}",
        f"Tagging from gold tokenization - forms: 6, {tags}",
        f"Parsing from gold tokenization with computed tags - forms: 6, {trees}",
        f"Parsing from gold tokenization with gold tags - forms: 6, {trees}",
    ]
    assert cli("udpipe", "--accuracy", "--tag", "en", stdin=gold).out.count("\n") == 1


def test_detokenize(cli, tmp_path):
    (tmp_path / "raw.txt").write_text("Oui, pourquoi pas ? " * 20)
    out = cli("udpipe", "--detokenize", "raw.txt", stdin=conllu("1 Non\n2 ,\n3 toi\n4 ?")).out
    assert out.startswith("# text = Non, toi ?\n1\tNon\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No\n")


def test_train(cli, tmp_path):
    (tmp_path / "a.conllu").write_text(TWO_SENTENCES * 5)
    options = "--tokenizer=from_model=file:en", "--tagger=iterations=1;models=2", "--parser=none"
    result = cli("udpipe", "--train", *options, "--heldout=a.conllu", "new", "a.conllu", "a.conllu")
    assert (result.status, "'models' has no effect" in result.err) == (0, True)
    nlp = udlite.load(tmp_path / "new")
    assert nlp.stages == ("tokenize", "tag")
    assert (nlp.card["trained"], nlp.card["settings"]["tagger_epochs"]) == (["tagger"], 1)
    assert nlp.tag("Va").words[0].lemma == "aller"
