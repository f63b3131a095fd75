"""Reading and building a corpus, and a better model from it. No lower layer imports this."""

from udlite.corpus.rules import Change, Refuse, load_rules, rule

__all__ = ["Change", "Refuse", "load_rules", "rule"]
