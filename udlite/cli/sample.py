"""Made-up English for `udlite benchmark`, as costly to annotate as a real corpus.

Repeating a passage would flatter udlite, which reads each distinct word once per batch. So the
sentences are drawn from a small grammar whose open classes follow Zipf's law, with a long tail
of words that no model has seen.
"""

import random
from itertools import accumulate

_GRAMMAR = {
    "S": "CLAUSE.;CLAUSE.;CLAUSE, and CLAUSE.;When CLAUSE, CLAUSE.;PP, CLAUSE, but CLAUSE.;"
    '"CLAUSE," said NAME, VERBing PP.;CLAUSE, for CLAUSE, as CLAUSE.;Did NP VERB NP?',
    "CLAUSE": "NP VP;NP VP PP;PRONOUN VP;PRONOUN VP PP;PRONOUN ADJly VP",
    "VP": "VERBed NP;VERBed PP;had VERBed NP;was ADJ;will VERB NP;didn't VERB;VERBed to VERB NP;"
    "said that CLAUSE;VERBed NP and VERBed;must be VERBed",
    "NP": "the NOUN;the NOUN;a ADJ NOUN;his NOUNs;the NOUN of NP;NAME;ADJ NOUNs;all that;"
    "the NOUN which VP;our NOUN and NOUN;it;NAME's NOUN",
    "PP": "in NP;to NP;with NP;on NP;for NP;by NP;from NP;at NUMBER",
    "PRONOUN": "I;we;he;she;they;you;it",
}
_WORDS = {
    "NOUN": "year nation day world hand house thing word eye friend night way king road ship war"
    " letter question room father mother heart mind field town river power law plan worker"
    " market school garden window voice answer reason morning bird stone boat journey program",
    "VERB": "want look ask turn call seem work need help open walk start follow answer remain"
    " return offer support expect report reach listen wonder consider protect gather demand",
    "ADJ": "great new old strong quiet certain dark poor free full high deep bright sudden common"
    " natural fair cold warm proud plain calm swift bold",
    "NAME": "Anna John Congress Mary America London Thomas Europe Alice Peter Boston Ellen",
}
_SYLLABLES = "ba con der el fal gor hin is lan mer nor pel quar ros sten tur ven wil".split()
VOCABULARY = 20_000  # per open class
STEEPNESS = 1.12  # of Zipf's law


def sample_text(characters: int) -> str:
    rng = random.Random(0)
    rules = {
        name: [rule.split() for rule in options.split(";")] for name, options in _GRAMMAR.items()
    }
    weights = list(accumulate(rank**-STEEPNESS for rank in range(1, VOCABULARY + 1)))
    draws = {"NUMBER": iter(lambda: str(rng.randrange(2000)), None)}
    for name, listed in _WORDS.items():
        words = listed.split()
        while len(words) < VOCABULARY:
            coined = "".join(rng.choices(_SYLLABLES, k=rng.randint(2, 4)))
            words.append(coined.title() if name == "NAME" else coined)
        draws[name] = iter(rng.choices(words, cum_weights=weights, k=characters // 10 + 1000))

    def expand(item: str) -> str:
        name = item.lstrip('"').rstrip("abcdefghijklmnopqrstuvwxyz.,?'\"")
        if name in rules:
            return item.replace(name, " ".join(map(expand, rng.choice(rules[name]))))
        return item.replace(name, next(draws[name])) if name in draws else item

    paragraphs, size = [], 0
    while size < characters:
        sentences = (expand("S") for _ in range(rng.randint(1, 5)))
        paragraphs.append(" ".join(text[0].upper() + text[1:] for text in sentences) + "\n\n")
        size += len(paragraphs[-1])
    return "".join(paragraphs)
