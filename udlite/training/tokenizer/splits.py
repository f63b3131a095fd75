"""Learn how multi-word tokens split. Everything here is a lower-cased view."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from os.path import commonprefix
from typing import NamedTuple, TypeVar

from udlite.text.spelling import N_SUFFIXES
from udlite.text.unicode import compose
from udlite.tokenizer.multiword import ACUTE, LONGEST_AFFIX, Clitics, Rules, Splitter, unstressed

Words = tuple[str, ...]
Lemmas = Mapping[str, set[str]]
CONTEXT = 3  # letters of the stem that a suffix rule may look at
RELIABLE = 0.85  # the share of tokens that a rule must get right to need no network
CERTAIN = 0.98  # likewise for one token
FEWEST_HOSTS = 8  # of a kind, for the treebank alone to show that all of that kind take clitics
FEWEST_FORMS = 5  # of a host's lemma
MOST_STEMS, MOST_HOSTS = 25_000, 30_000
PATTERN = "*"  # before a given token, it stands for all that are like it
Key = TypeVar("Key")


def learn_splitter(
    gold: Counter[tuple[str, Words]],
    given: Rules,
    lemmas: Lemmas,
    raw: Counter[str],
    base: Splitter,
) -> tuple[Splitter, set[str]]:
    """Also returns the endings of the tokens to which `Splitter.clitics` may apply.

    `gold` counts the treebank's tokens with their words, and `raw` the words of raw text.
    """
    patterns = {token[1:]: words for token, words in given.items() if token.startswith(PATTERN)}
    given = {token.removeprefix(PATTERN): words for token, words in given.items()}
    examples = Counter({pair: count for pair, count in gold.items() if len(pair[1]) > 1})
    totals = Counter[str]()
    for (token, _), count in gold.items():
        totals[token] += count
    whole = _commonest((token, words, count) for (token, words), count in examples.items())
    certain = {
        t for t, words in whole.items() if examples[t, (*words,)] >= max(2, CERTAIN * totals[t])
    }
    pairs = [*examples, *((token, tuple(words)) for token, words in given.items())]
    clitics, endings = _learn_clitics(gold, patterns, lemmas)

    # Where clitics explain nearly all of an ending's splits, a guess would only invent words.
    explained = Counter[str]()
    for token, words in pairs:
        is_right = clitics.split(token) == list(words)
        explained[words[-1]] += (
            1 if is_right else -4 * (token not in certain and token not in given)
        )
    prefixed = [pair for pair in pairs if _prefix(*pair)]
    suffixed = [pair for pair in pairs if not _prefix(*pair) and explained[pair[1][-1]] <= 0]
    has_prefixes = 5 * len(prefixed) > len(pairs) > 50
    splitter = Splitter(
        whole=base.whole | whole | given,
        certain=frozenset(certain | given.keys() | base.certain - totals.keys()),
        clitics=clitics if clitics.tails else base.clitics,
        suffixes=base.suffixes
        | _commonest(rule for pair in suffixed for rule in _suffix_rules(*pair)),
        prefixes=base.prefixes,
        commonness=base.commonness,
    )
    if has_prefixes:
        prefixes = _commonest(("".join(_prefix(*pair)), _prefix(*pair), 1) for pair in prefixed)
        splitter = replace(splitter, prefixes=prefixes, commonness=_commonness(gold, raw))
    return splitter, endings


def _commonest(votes: Iterable[tuple[str, Words, int]]) -> Rules:
    counts: dict[str, Counter[Words]] = defaultdict(Counter)
    for key, words, count in votes:
        counts[key][words] += count
    return {key: list(own.most_common(1)[0][0]) for key, own in counts.items()}


def _suffix_rules(token: str, words: Words) -> Iterator[tuple[str, Words, int]]:
    shared = len(commonprefix((token, words[0])))
    for stem in range(max(shared - CONTEXT, len(token) - LONGEST_AFFIX, 1), shared + 1):
        yield token[stem:], (words[0][stem:], *words[1:]), 1


def _prefix(token: str, words: Words) -> Words:
    """The short words that are written before the token's longest."""
    before = words[: max(range(len(words)), key=lambda n: len(words[n]))]
    return before if "".join(words) == token and len(words[len(before)]) > 2 else ()


def _commonness(gold: Counter[tuple[str, Words]], raw: Counter[str]) -> dict[str, int]:
    counts, weight = Counter[str](), 1 + raw.total() // gold.total()
    for (token, words), count in gold.items():
        prefix = _prefix(token, words)
        counts[words[len(prefix)]] += weight * count
        counts[f"{''.join(prefix)}-" if prefix else f"-{words[-1]}"] += count * (len(words) > 1)
    counts.update({word: count for word, count in raw.items() if count > 1})
    return {word: count.bit_length() for word, count in counts.most_common(MOST_STEMS) if count}


class _Example(NamedTuple):
    host: str
    tail: str
    words: Words  # of the tail
    is_stressed: bool

    @property
    def ending(self) -> tuple[str, bool]:
        """An accent is evidence enough; without one, two letters of a host must match."""
        return self.host[-1:] if self.is_stressed else self.host[-2:], self.is_stressed


def _learn_clitics(
    gold: Counter[tuple[str, Words]], patterns: Rules, lemmas: Lemmas
) -> tuple[Clitics, set[str]]:
    """Generalise from the patterns, and from what the treebank shows often and without fail.

    A host is a listed form that ends as the examples' hosts do, and whose lemma ends as theirs.
    """
    lemmas = _without_reflexives(lemmas, {words[-1] for words in patterns.values()})
    sizes = Counter(lemma for own in lemmas.values() for lemma in own)
    inflected = {form: {x for x in own if sizes[x] >= FEWEST_FORMS} for form, own in lemmas.items()}
    stated = list(_examples(((t, tuple(words)) for t, words in patterns.items()), inflected))
    _add_homographs(inflected, {example.host for example in stated if example.is_stressed})
    seen = list(_examples((pair for pair in gold if len(pair[1]) > 1), inflected))

    def attested(keys_of: Callable[[_Example], Iterable[Key]], fewest: int) -> set[Key]:
        hosts = Counter(key for key, _ in {(k, e.host) for e in seen for k in keys_of(e)})
        common = {key for key, count in hosts.items() if count >= fewest}
        return common | {key for example in stated for key in keys_of(example)}

    endings = attested(lambda example: [example.ending], FEWEST_HOSTS)
    seen = [example for example in seen if example.ending in endings]
    lemma_endings = attested(lambda e: [lemma[-2:] for lemma in inflected[e.host]], FEWEST_HOSTS)
    tails = {tail: list(words) for tail, words in attested(lambda e: [(e.tail, e.words)], 3)}
    plain, stressed = (tuple(e for e, is_stressed in endings if is_stressed == s) for s in (0, 1))
    verbs = [form for form, own in inflected.items() if any(x[-2:] in lemma_endings for x in own)]
    verbs = [form for form in verbs if form.endswith(plain + stressed)][:MOST_HOSTS]
    hosts = (frozenset(form for form in verbs if form.endswith(some)) for some in (plain, stressed))
    clitics = Clitics(dict(sorted(tails.items())), *hosts)
    joints = {(example.host[-1], example.tail) for example in (*stated, *seen)}

    def is_own_word(form: str) -> bool:
        """A listed form has clitics only if it has its host's lemma, and that joint is known."""
        if not (found := clitics.split(form)):
            return False
        host = found[0]
        is_known = (host[-1], form[len(host) :]) in joints or not form.startswith(host)
        return not (is_known and inflected[host] & lemmas[form])

    own_words = filter(is_own_word, (form for form in lemmas if form.endswith((*tails,))))
    clitics = replace(clitics, exceptions=frozenset(own_words))
    right, wrong = Counter(example.tail for example in stated for _ in range(20)), Counter[str]()
    for token, words in gold:
        if found := clitics.split(token):
            (right if tuple(found) == words else wrong)[token[len(found[0]) :]] += 1
    tails = {t: w for t, w in clitics.tails.items() if right[t] >= RELIABLE * (right[t] + wrong[t])}
    if not tails:
        return Clitics(), set()
    triggers = {(ending + tail)[-N_SUFFIXES:] for ending in plain for tail in tails}
    triggers |= {(e + tail)[-N_SUFFIXES:] for x in stressed for e in _accented(x) for tail in tails}
    return replace(clitics, tails=tails), triggers


def _add_homographs(lemmas: dict[str, set[str]], hosts: set[str]) -> None:
    """A list may give `ayuda` only as a noun, though it stands to `ayudar` as `deja` to `dejar`."""
    every = set().union(*lemmas.values())
    ends = {x[len(host) :] for host in hosts for x in lemmas[host] if x.startswith(host)}
    for form, own in lemmas.items():
        own |= every.intersection(form + end for end in ends)


def _without_reflexives(lemmas: Lemmas, clitics: set[str]) -> Lemmas:
    """A list may give some forms of a verb a lemma with a clitic: `sentarse` beside `sentar`."""
    every = {lemma for own in lemmas.values() for lemma in own}
    doubles = {
        c: {x: x[: -len(c)] for x in every if x.endswith(c) and x[: -len(c)] in every}
        for c in sorted(clitics)
    }
    plain = max(doubles.values(), key=len, default={})
    return (
        {form: {plain.get(x, x) for x in own} for form, own in lemmas.items()} if plain else lemmas
    )


def _examples(pairs: Iterable[tuple[str, Words]], lemmas: Lemmas) -> Iterator[_Example]:
    for token, (host, *words) in pairs:
        typed, tail = token[: len(host)], token[len(host) :]
        is_joined = tail.isalpha() and tail == "".join(words)
        if is_joined and host in (typed, unstressed(typed)) and lemmas.get(host):
            yield _Example(host, tail, tuple(words), typed != host)


def _accented(letter: str) -> tuple[str, str]:
    return letter, compose(letter + ACUTE)
