"""Find the forms of a lemma list that are a word and its clitics."""

from collections.abc import Iterator, Sequence

from udlite.formats.dictionary import Dictionary

MOST_TOKENS, SHORTEST_HOST = 4000, 3


def listed_clitics(dictionary: Dictionary, tails: Sequence[str]) -> list[str]:
    """Lines for `--tokens`, the commonest first. A tail is its clitics, with spaces between."""
    lemmas, tags = dictionary.by_form(), dict[str, set[str]]()
    for form, _, own in dictionary.lemmas:
        tags.setdefault(form.lower(), set()).update({*own.split()} - {"_"})

    def splits(form: str) -> Iterator[str]:
        for tail in tails:
            host = form.removesuffix(ending := tail.replace(" ", ""))
            if host != form and len(host) >= SHORTEST_HOST:
                # Where the list has tags, each must name the clitics, or the form is ambiguous.
                is_tagged_so = all(tag.endswith(f"+{ending}") for tag in tags[form])
                if is_tagged_so and lemmas[form] <= lemmas.get(host, set()):
                    yield f"{form} {host} {tail}"

    return [line for form in tags if form in lemmas for line in splits(form)][:MOST_TOKENS]
